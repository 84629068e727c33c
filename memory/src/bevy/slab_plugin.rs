//! Inserting a slab, and trimming it between frames.

use bevy_app::prelude::*;

use super::{meters::insert_measured, schedules::on_frame_reset};
use crate::{Slab, Trim};

/// Inserts a [`Slab`], and calls [`Slab::end_frame`] between frames. Systems allocate through
/// `Res<Slab>`, so they run in parallel.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_ecs::prelude::*;
/// use bevy_frame_memory::prelude::*;
///
/// #[derive(Component)]
/// struct Name(SlabBox<str>);
///
/// fn spawn(slab: Res<Slab>, mut commands: Commands) {
///     commands.spawn(Name(slab.boxed_str("ogre")));
/// }
///
/// App::new().add_plugins(SlabPlugin::default()).add_systems(Update, spawn).update();
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SlabPlugin {
    trim: Trim,
}

impl SlabPlugin {
    /// A slab whose empty pages go back to the system as `trim` says.
    pub fn new(trim: Trim) -> Self {
        Self { trim }
    }
}

impl Plugin for SlabPlugin {
    fn build(&self, app: &mut App) {
        on_frame_reset(insert_measured(app, Slab::with_trim(self.trim)), Slab::end_frame);
    }
}
