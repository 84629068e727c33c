//! The entities that draw characters. The nth figure draws whichever character is nth in the
//! skinning buffer, so there are only as many as have been in view at once.

use std::ops::Range;

use anim_demo_assets::BUILT_IN;
use bevy::{
    camera::{primitives::Aabb, visibility::NoAutoAabb},
    light::NotShadowCaster,
    mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    prelude::*,
};
use bevy_frame_memory::FrameArena;

use super::{
    Looks, Phase, built_in,
    looks::Part,
    stage::{CHARACTER_SIZE, Stage},
};
use crate::scene::{BlendTrees, Hero};

/// No vertex of either of the hero's forms gets further than this from it, in metres.
const HERO_REACH: f32 = 3.0 * CHARACTER_SIZE;

#[derive(Resource)]
pub struct Crowd {
    extras: Troupe,
    hero_forms: Vec<(&'static str, Troupe)>,
}

/// The figures of one model.
struct Troupe {
    parts: Vec<Part>,
    /// It is empty, so Bevy sets room aside for each skin and computes nothing.
    bind_poses: Handle<SkinnedMeshInverseBindposes>,
    /// One for each part of each figure.
    entities: Vec<Entity>,
}

/// The part of the skinning buffer that skins an entity in this frame. It is empty while the entity is hidden.
#[derive(Component, Clone)]
pub struct SkinnedBy(pub Range<usize>);

/// On the ground under the hero, who may look like anyone else.
#[derive(Component)]
struct Ring;

type Figures<'w, 's> =
    Query<'w, 's, (&'static mut SkinnedBy, &'static mut Transform, &'static mut Visibility)>;

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let glow =
        StandardMaterial { base_color: Color::srgb(1.0, 0.8, 0.25), unlit: true, ..default() };
    let flat = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let ring = Annulus::new(1.0, 1.08).mesh().resolution(64).build().rotated_by(flat);
    let ring =
        (Mesh3d(world.add_asset(ring)), MeshMaterial3d::<StandardMaterial>(world.add_asset(glow)));
    world.spawn((Ring, ring, NotShadowCaster));
    app.add_systems(Update, (cast_figures, place_ring).in_set(Phase::Draw));
}

impl Crowd {
    pub fn new(looks: Looks, world: &mut World) -> Self {
        let mut troupe = |looks: Looks| Troupe {
            parts: looks.into_parts(world),
            bind_poses: world.add_asset(Vec::<Mat4>::new()),
            entities: Vec::new(),
        };
        let forms = BUILT_IN.into_iter().map(|rig| (rig.name, troupe(built_in(rig))));
        Self { hero_forms: forms.collect(), extras: troupe(looks) }
    }
}

impl Troupe {
    /// Draws a figure for each of `characters`, given as its place and its first matrix, and hides the rest.
    fn show(
        &mut self,
        characters: impl IntoIterator<Item = (Vec3, usize)>,
        reach: f32,
        figures: &mut Figures,
        commands: &mut Commands,
    ) {
        let mut used = 0;
        for (place, first) in characters {
            for part in &self.parts {
                // Bevy culls and sorts by the transform, and takes vertices from the matrices alone.
                let transform = Transform::from_translation(place);
                let skinned_by = SkinnedBy(first + part.matrices.start..first + part.matrices.end);
                if let Some(mut figure) =
                    self.entities.get(used).and_then(|&e| figures.get_mut(e).ok())
                {
                    *figure.0 = skinned_by;
                    figure.1.set_if_neq(transform);
                    figure.2.set_if_neq(Visibility::Visible);
                } else {
                    let joints = vec![Entity::PLACEHOLDER; part.matrices.len()];
                    let figure = commands.spawn((
                        (Mesh3d(part.mesh.clone()), MeshMaterial3d(part.material.clone())),
                        SkinnedMesh { inverse_bindposes: self.bind_poses.clone(), joints },
                        (Aabb::from_min_max(Vec3::splat(-reach), Vec3::splat(reach)), NoAutoAabb),
                        (skinned_by, transform, Visibility::Visible),
                    ));
                    self.entities.push(figure.id());
                }
                used += 1;
            }
        }
        let mut spare = figures.iter_many_mut(&self.entities[used..]);
        while let Some(figure) = spare.fetch_next() {
            let Ok((mut skinned_by, _, mut visibility)) = figure else { continue };
            skinned_by.0 = 0..0;
            visibility.set_if_neq(Visibility::Hidden);
        }
    }
}

fn cast_figures(
    stage: Res<Stage>,
    mut crowd: ResMut<Crowd>,
    mut figures: Figures,
    mut commands: Commands,
) {
    let (world, joints) = (&stage.world, stage.scene.cast.rig.skeleton.joint_count());
    let mut next = 0;
    let posed = world.resource::<BlendTrees>().characters(world.resource::<FrameArena>());
    let characters = posed.map(|character| {
        next += joints;
        let place = Vec3::from(character.transform.translation) + Vec3::Y * stage.lift;
        (place * stage.scale, next - joints)
    });
    crowd.extras.show(characters, stage.reach() * stage.scale, &mut figures, &mut commands);

    let form = world.get_resource().and_then(Hero::form);
    for (name, troupe) in &mut crowd.hero_forms {
        let hero = stage.hero_position().filter(|_| form == Some(*name));
        troupe.show(hero.map(|place| (place, next)), HERO_REACH, &mut figures, &mut commands);
    }
}

fn place_ring(stage: Res<Stage>, ring: Single<(&mut Transform, &mut Visibility), With<Ring>>) {
    let ((mut transform, mut visibility), hero) = (ring.into_inner(), stage.hero_position());
    transform.translation = hero.unwrap_or_default().with_y(0.02);
    visibility.set_if_neq(if hero.is_some() { Visibility::Visible } else { Visibility::Hidden });
}
