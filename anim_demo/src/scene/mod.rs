//! The crowd as a Bevy schedule.
//!
//! Each frame, in `Update`: the camera moves, and tiles and the hero's forms stream in; characters
//! wander and fire, and bullets and sparks fly; the camera culls; every state machine advances; the
//! visible characters' trees are built in the frame arena, and evaluated into the [`SkinningBuffer`].
//! The systems spread their work over the current rayon pool.

mod animate;
mod camera;
mod gunfire;
mod hero;
mod journal;
mod level;
mod pack;
mod setup;
mod tasks;
mod usage;
mod wander;

use std::sync::Arc;

use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use glam::{Affine3A, Mat3A, Vec2, Vec3A};

use crate::{
    graph::{Graph, Habits},
    rig::Rig,
};
pub use animate::{BlendTrees, SkinningBuffer, Squad};
pub use camera::{Camera, Visible};
pub use gunfire::{Bullet, Spark};
pub use hero::{Hero, Orders};
pub use journal::Journal;
pub use level::{Level, LoadedTile};
pub use pack::Pack;
pub use setup::SceneError;
pub use usage::{PoolUse, StreamingUse};

/// The fixed step, in seconds.
pub const STEP: f32 = 1.0 / 60.0;

/// The characters in a task, when there is little to do for each.
const LIGHT_TASK: usize = 128;

/// Culls and poses the crowd again with no time passing, for a camera that has moved in a pause.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Repose;

/// A crowd to animate.
#[derive(Clone, Debug)]
pub struct Scene {
    /// What every character is and plays.
    pub cast: Cast,
    /// How characters behave. Without habits they stand in rows, all in view, and there is
    /// nothing else in the scene.
    pub habits: Option<Habits>,
    /// How many there are.
    pub characters: usize,
    /// Decides their phases, places and choices.
    pub seed: u64,
}

/// The crowd's rig, and the graph compiled for it.
#[derive(Resource, Clone, Debug)]
pub struct Cast {
    /// The model.
    pub rig: Arc<Rig>,
    /// Its states.
    pub graph: Arc<Graph>,
    /// The SIMD instructions to pose it with.
    pub simd: fearless_simd::Level,
}

impl Cast {
    /// A cast that uses the best instructions that this processor has.
    pub fn new(rig: Rig, graph: Graph) -> Self {
        Self { rig: Arc::new(rig), graph: Arc::new(graph), simd: fearless_simd::Level::new() }
    }
}

/// Where a character stands on the ground.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Its x and z.
    pub position: Vec2,
    /// The x and z of the way that it faces, of unit length.
    pub facing: Vec2,
}

impl Placement {
    /// From the model's space, in which it faces +Z, to the world's.
    #[inline]
    pub fn transform(&self) -> Affine3A {
        let Vec2 { x, y: z } = self.facing;
        Affine3A {
            matrix3: Mat3A::from_cols(Vec3A::new(z, 0.0, -x), Vec3A::Y, Vec3A::new(x, 0.0, z)),
            translation: Vec3A::new(self.position.x, 0.0, self.position.y),
        }
    }
}
