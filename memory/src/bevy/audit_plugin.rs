//! Auditing a running game's heap allocations.

use std::{num::NonZero, sync::OnceLock};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use tracing_subscriber::{Layer, Registry};

use super::schedules::before_frame_reset;
use crate::{
    AuditReport,
    stats::audit::{Accounts, AuditLayer, AuditSubscriber, Window, is_counting, unaudited},
};

pub(super) const NOT_COUNTING: &str =
    "the heap audit sees nothing: make a `CountingAllocator` the `#[global_allocator]`";

/// Ranks systems by their heap allocations, in the [`HeapAudit`] resource and in the log.
///
/// It needs a [`CountingAllocator`](crate::CountingAllocator) as the global allocator, and follows Bevy's
/// tracing spans. With `LogPlugin`, give that [`Self::layer`], and add this after it. Without, add this
/// before any system, and it is the process's subscriber.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::{CountingAllocator, HeapAudit, HeapAuditPlugin};
///
/// #[global_allocator]
/// static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);
///
/// fn wasteful() {
///     std::hint::black_box(vec![0; 100]);
/// }
///
/// let mut app = App::new();
/// app.add_plugins(HeapAuditPlugin::default()).add_systems(Update, wasteful);
/// (0..100).for_each(|_| app.update());
/// assert!(app.world().resource::<HeapAudit>().report().to_string().contains("wasteful"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct HeapAuditPlugin {
    /// The first frames are left out, since buffers grow in them: 60 by default.
    pub warm_up: u64,
    /// The ranking is logged, and begun again, after this many frames: 600 by default.
    pub log_every: Option<NonZero<u64>>,
}

impl Default for HeapAuditPlugin {
    fn default() -> Self {
        Self { warm_up: 60, log_every: NonZero::new(600) }
    }
}

/// Says that the app's subscriber has our layer.
#[derive(Resource)]
struct HasLayer;

impl HeapAuditPlugin {
    /// The audit's part of `LogPlugin`'s subscriber: `LogPlugin { custom_layer: HeapAuditPlugin::layer, ..default() }`.
    ///
    /// Bevy's spans are at the `info` level, so the filter must let that through for `bevy_ecs`.
    pub fn layer(app: &mut App) -> Option<Box<dyn Layer<Registry> + Send + Sync>> {
        app.insert_resource(HasLayer);
        Some(Box::new(AuditLayer(Accounts::global())))
    }
}

impl Plugin for HeapAuditPlugin {
    fn build(&self, app: &mut App) {
        static IS_SUBSCRIBER: OnceLock<bool> = OnceLock::new();
        let subscribe =
            || tracing::subscriber::set_global_default(AuditSubscriber(Accounts::global())).is_ok();
        if !app.world().contains_resource::<HasLayer>() && !IS_SUBSCRIBER.get_or_init(subscribe) {
            log::error!(
                "the heap audit cannot name systems: set `LogPlugin::custom_layer` to `HeapAuditPlugin::layer`"
            );
        }
        if !is_counting() {
            log::error!("{NOT_COUNTING}");
        }

        // The first call ends no frame, but only start-up.
        let (mut left_out, log_every) = (self.warm_up.saturating_add(1), self.log_every);
        app.insert_resource(HeapAudit(Window::new(Accounts::global())));
        before_frame_reset(app, move |world| {
            let Some(mut audit) = world.get_resource_mut::<HeapAudit>() else { return };
            audit.0.end_frame();
            if left_out > 0 {
                left_out -= 1;
                audit.restart();
            } else if log_every.is_some_and(|frames| audit.0.frames() >= frames.get()) {
                unaudited(|| log::info!("{}", audit.report()));
                audit.restart();
            }
        });
    }
}

/// The heap allocations of the whole process, on all threads, since the warm-up or the last restart.
#[derive(Resource, Debug)]
pub struct HeapAudit(Window);

impl HeapAudit {
    /// The ranking so far. A frame is in it once the next has begun.
    pub fn report(&self) -> AuditReport {
        unaudited(|| self.0.report())
    }

    /// Forgets the frames so far, as when a level has loaded.
    pub fn restart(&mut self) {
        self.0.clear();
    }
}
