//! Inserting a slab, and trimming it between frames.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;

use super::Meters;
use crate::{Slab, Trim};

/// The system in `Last` that calls [`Slab::end_frame`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlabTrimSystems;

/// Inserts a [`Slab`], unless the app has one, and trims it once a frame. Systems allocate through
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
    /// When empty pages go back to the system.
    pub trim: Trim,
}

impl Plugin for SlabPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().get_resource_or_insert_with(|| Slab::with_trim(self.trim));
        Meters::add::<Slab>(app.world_mut());
        app.add_systems(Last, end_frame.in_set(SlabTrimSystems));
    }
}

fn end_frame(slab: Option<ResMut<Slab>>) {
    if let Some(mut slab) = slab {
        slab.bypass_change_detection().end_frame();
    }
}
