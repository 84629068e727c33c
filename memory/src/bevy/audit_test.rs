//! Auditing an app from a test.

use std::sync::Arc;

use bevy_app::{PluginsState, prelude::*};
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use tracing::{Dispatch, subscriber::NoSubscriber};

use super::audit_plugin::NOT_COUNTING;
use crate::{
    AuditReport,
    stats::audit::{Accounts, AuditSubscriber, Window, is_counting},
};

/// Two seconds of a 60 Hz game.
const FRAMES: u64 = 120;

/// Builds an app, warms it up for 120 frames, and asserts that the next 120 make no heap allocation.
/// [`audit_frames`] says what is counted, and takes other numbers of frames.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::{CountingAllocator, assert_warm_frames_do_not_allocate, prelude::*};
///
/// #[global_allocator]
/// static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);
///
/// assert_warm_frames_do_not_allocate(|app| {
///     app.add_plugins(FrameMemoryPlugin::default());
///     app.add_systems(Update, |frame: Frame| frame.vec().extend(0..1000));
/// });
/// ```
///
/// # Panics
/// With the ranking, if they do. Also as [`audit_frames`] does.
#[track_caller]
pub fn assert_warm_frames_do_not_allocate(build: impl FnOnce(&mut App)) {
    let report = audit_frames(FRAMES, FRAMES, build);
    assert!(report.allocations() == 0, "warm frames made {report}");
}

/// Builds an app, runs `warm_up` frames, and ranks the heap allocations of the next `frames`.
///
/// It counts this thread, and the app's `par_iter` tasks on any thread, so other tests may run beside it.
/// For the same reason it cannot count other threads, such as rayon's: `HeapAuditPlugin` does. Schedules
/// are given the single-threaded executor, since the other makes allocations of its own.
///
/// # Panics
/// Unless a [`CountingAllocator`](crate::CountingAllocator) is the global allocator.
#[track_caller]
pub fn audit_frames(warm_up: u64, frames: u64, build: impl FnOnce(&mut App)) -> AuditReport {
    assert!(is_counting(), "{NOT_COUNTING}");
    // While tracing knows of just one subscriber, a thread that has none can turn a span off for all.
    let _second = Dispatch::new(NoSubscriber::default());
    let accounts = Accounts::private();
    let _subscribed = tracing::subscriber::set_default(AuditSubscriber(Arc::clone(&accounts)));

    let mut app = App::new();
    build(&mut app);
    if app.plugins_state() == PluginsState::Ready {
        app.finish();
        app.cleanup();
    }
    for sub_app in app.sub_apps_mut().iter_mut() {
        for (_, schedule) in sub_app.world_mut().get_resource_or_init::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }

    (0..warm_up).for_each(|_| app.update());
    let mut window = Window::new(Arc::clone(&accounts));
    for _ in 0..frames {
        accounts.watch(|| app.update());
        window.end_frame();
    }
    window.report()
}
