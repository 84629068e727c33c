//! The camera, which circles the hero or the middle of the crowd.

use bevy::{prelude::*, render::view::Tonemapping};

use super::{
    Phase,
    stage::{CHARACTER_SIZE, Stage},
};

/// The height that it looks at, in metres.
const TARGET_HEIGHT: f32 = 0.55 * CHARACTER_SIZE;
/// In a smaller crowd, the hero's circle lies outside the crowd.
const CROWD_AROUND_HERO: usize = 25;
/// The share of the way to its subject that it moves in a step.
const EASING: f32 = 0.12;

/// Distances are in metres, and angles in radians.
#[derive(Resource)]
pub struct Orbit {
    pub target: Vec3,
    pub follows_hero: bool,
    /// Round the vertical, and then down from level.
    angles: Vec2,
    distance: f32,
}

pub fn plugin(app: &mut App) {
    let projection = PerspectiveProjection { fov: Orbit::FIELD_OF_VIEW, ..default() };
    app.world_mut().spawn((
        Camera3d::default(),
        Projection::from(projection),
        // Any curve would part the haze from the clear colour that it fades into.
        Tonemapping::Linear,
        DistanceFog::default(),
    ));
    app.add_systems(Update, place.in_set(Phase::Draw));
}

impl Orbit {
    /// From the top of the window to the bottom.
    pub const FIELD_OF_VIEW: f32 = 0.7;

    pub fn framing(stage: &Stage) -> Self {
        let characters = stage.scene.characters;
        Self {
            target: Vec3::Y * TARGET_HEIGHT,
            follows_hero: characters >= CROWD_AROUND_HERO,
            angles: Vec2::new(0.5, 0.3),
            distance: (CHARACTER_SIZE * (2.5 + (characters as f32).sqrt())).min(11.0),
        }
    }

    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// It stays above the ground, and short of straight down.
    pub fn turn(&mut self, by: Vec2) {
        self.angles += by;
        self.angles.y = self.angles.y.clamp(0.0, 1.5);
    }

    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.87_f32.powf(notches)).clamp(CHARACTER_SIZE, 400.0);
    }

    /// Moves on by one step of the scene.
    pub fn follow(&mut self, stage: &Stage) {
        let subject = stage.hero_position().filter(|_| self.follows_hero).unwrap_or(Vec3::ZERO);
        let share = if stage.steps == 0 { 1.0 } else { EASING };
        self.target = self.target.lerp(subject.with_y(TARGET_HEIGHT), share);
    }

    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_rotation_y(self.angles.x) * Quat::from_rotation_x(-self.angles.y);
        Transform::from_translation(self.target + rotation * Vec3::Z * self.distance)
            .with_rotation(rotation)
    }
}

fn place(orbit: Res<Orbit>, mut camera: Single<&mut Transform, With<Camera3d>>) {
    **camera = orbit.transform();
}
