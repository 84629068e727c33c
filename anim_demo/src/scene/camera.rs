//! The travelling camera, and which characters it sees.

use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{Cast, Placement, STEP};

/// The seconds that the camera takes to circle the crowd.
const LAP: f64 = 40.0;
/// The tangents of half the field of view: 45° high, on a 16:9 screen.
const HALF_VIEW: Vec2 = Vec2::new(0.736, 0.414);

/// Circles within the crowd's edge, and pans from side to side. Without one, every character is visible.
#[derive(Resource, Clone, Debug)]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// The way that it looks, of unit length and never straight up or down.
    pub forward: Vec3,
    /// The tangents of half its width and half its height.
    pub half_view: Vec2,
    /// The x and z that tiles stream in around.
    pub focus: Vec2,
    /// From the highest that a character can reach to its shadow on the ground. A character whose
    /// shadow may be in view counts as visible.
    pub shadow: Vec3,
    /// Without one, it stays where it is put.
    tour: Option<Tour>,
}

#[derive(Clone, Debug)]
struct Tour {
    radius: f32,
    height: f32,
    seconds: f64,
}

/// The characters to pose this frame, in a stable order, which is that of the skinning buffer.
#[derive(Resource, Debug, Default)]
pub struct Visible(pub FrameRef<[Entity]>);

impl Camera {
    pub(super) fn new(crowd_half_width: f32, character_size: f32) -> Self {
        let (radius, height) = (0.8 * crowd_half_width + character_size, 2.0 * character_size);
        Self {
            tour: Some(Tour { radius, height, seconds: 0.0 }),
            ..Self::still(Vec3::ZERO, Vec3::Z)
        }
    }

    /// A camera that does not travel, so that its owner can move it.
    pub fn still(eye: Vec3, forward: Vec3) -> Self {
        Self { eye, forward, half_view: HALF_VIEW, focus: eye.xz(), shadow: Vec3::ZERO, tour: None }
    }

    /// Its four sides, as planes whose unit normals point inwards.
    pub fn sides(&self) -> [Vec4; 4] {
        let right = self.forward.cross(Vec3::Y).normalize();
        let up = right.cross(self.forward);
        let Vec2 { x, y } = self.half_view;
        [(right, x), (-right, x), (up, y), (-up, y)].map(|(inwards, slope)| {
            let normal = (inwards + self.forward * slope).normalize();
            normal.extend(-normal.dot(self.eye))
        })
    }
}

pub(super) fn travel(camera: ResMut<Camera>) {
    let camera = camera.into_inner();
    let Some(tour) = &mut camera.tour else { return };
    tour.seconds += f64::from(STEP);
    let angle = ((tour.seconds / LAP).fract() * std::f64::consts::TAU) as f32;
    let outwards = Vec2::from_angle(angle);
    let (place, look) =
        (outwards * tour.radius, Vec2::from_angle(0.9 * (5.0 * angle).sin()).rotate(-outwards));
    camera.eye = Vec3::new(place.x, tour.height, place.y);
    camera.focus = place;
    camera.forward = Vec3::new(look.x, -0.25, look.y).normalize();
}

pub(super) fn cull(
    frame: Frame,
    cast: Res<Cast>,
    camera: Option<Res<Camera>>,
    characters: Query<(Entity, &Placement)>,
    mut visible: ResMut<Visible>,
) {
    zone!("cull");
    let tables = || characters.contiguous_iter().expect("these components are stored in tables");
    let mut seen = frame.vec_with_capacity(tables().map(|(entities, _)| entities.len()).sum());
    for (entities, placements) in tables() {
        let Some(camera) = &camera else {
            seen.extend(entities);
            continue;
        };
        // The sphere holds every pose, so a character that leaves its bind pose is not lost.
        let sides = glam::Mat4::from_cols_array_2d(&camera.sides().map(Vec4::into)).transpose();
        let margin = cast.graph.reach() + (sides * camera.shadow.extend(0.0)).max(Vec4::ZERO);
        let (x, z, offset) = (sides.x_axis, sides.z_axis, sides.w_axis + margin);
        let in_view = |Placement { position, .. }: &Placement| {
            (x * position.x + z * position.y + offset).cmpge(Vec4::ZERO).all()
        };
        seen.extend(
            entities
                .iter()
                .zip(placements)
                .filter(|(_, placement)| in_view(placement))
                .map(|(entity, _)| entity),
        );
    }
    visible.0 = frame.keep_vec(seen);
}
