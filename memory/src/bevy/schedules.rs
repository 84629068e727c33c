//! The schedules in which a frame's memory is let go.

use bevy_app::{FixedMainScheduleOrder, MainScheduleOrder, prelude::*};
use bevy_ecs::{
    component::Mutable,
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor},
};

/// Runs before `First`, and ends the last frame for arenas and pools. Render extraction follows
/// `Last`, so it can still read the frame's data.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameReset;

/// Runs before `FixedFirst`, and resets the arenas that follow the fixed step.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedFrameReset;

/// The systems that end a frame. One that runs before them sees the whole of the frame that has ended.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameResetSystems;

/// Calls `end` on the resource as each frame but the first begins, so that `Startup` is part of the first.
pub(super) fn on_frame_reset<R: Resource<Mutability = Mutable>>(app: &mut App, end: fn(&mut R)) {
    add_frame_reset(app);
    add_reset(app, FrameReset, end);
}

/// Calls `look` as each frame begins, while all of the last frame's memory is still there.
pub(super) fn before_frame_reset(
    app: &mut App,
    look: impl FnMut(&mut World) + Send + Sync + 'static,
) {
    add_frame_reset(app);
    app.add_systems(FrameReset, look.before(FrameResetSystems).ambiguous_with_all());
}

fn add_frame_reset(app: &mut App) {
    run_first(&mut app.world_mut().get_resource_or_init::<MainScheduleOrder>().labels, FrameReset);
    run_on_one_thread(app, FrameReset);
}

/// As [`on_frame_reset`], for fixed-step ticks.
pub(super) fn on_fixed_reset<R: Resource<Mutability = Mutable>>(app: &mut App, end: fn(&mut R)) {
    run_first(
        &mut app.world_mut().get_resource_or_init::<FixedMainScheduleOrder>().labels,
        FixedFrameReset,
    );
    run_on_one_thread(app, FixedFrameReset);
    add_reset(app, FixedFrameReset, end);
}

fn run_first(order: &mut Vec<InternedScheduleLabel>, schedule: impl ScheduleLabel) {
    if !order.contains(&schedule.intern()) {
        order.insert(0, schedule.intern());
    }
}

fn add_reset<R: Resource<Mutability = Mutable>>(
    app: &mut App,
    schedule: impl ScheduleLabel,
    end: fn(&mut R),
) {
    let reset = move |resource: Option<ResMut<R>>, mut started: Local<bool>| {
        if std::mem::replace(&mut *started, true)
            && let Some(mut resource) = resource
        {
            end(&mut resource);
        }
    };
    app.add_systems(schedule, reset.in_set(FrameResetSystems));
}

/// The multi-threaded executor would cost more than the resets, and allocates.
fn run_on_one_thread(app: &mut App, schedule: impl ScheduleLabel) {
    app.edit_schedule(schedule, |schedule| {
        schedule.set_executor(SingleThreadedExecutor::new());
    });
}
