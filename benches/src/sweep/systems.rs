//! What the plugins and `Frame` add to an app's update.

use std::hint::black_box;

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor, system::IsFunctionSystem};
use bevy_frame_memory::{allocator_api2::vec::Vec as VecIn, prelude::*};

use crate::{
    heaps::{Adapter, FASTEST, Fastest},
    race::{Contender, Race, Row, Unit, timed},
};

/// Updates on one thread, since the other executor's own cost would hide ours.
fn updates(build: impl FnOnce(&mut App)) -> Contender<'static> {
    let mut app = App::new();
    build(&mut app);
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    timed(move || app.update())
}

/// Updates of an app that has `count` copies of `system`.
fn many<M: 'static>(
    count: usize,
    system: impl SystemParamFunction<M, In = (), Out = ()> + Copy,
) -> Contender<'static> {
    updates(|app| {
        app.add_plugins(FrameMemoryPlugin::default());
        for index in 0..count {
            // Names of their own, as in a game, since memory is attributed by name.
            let system = <_ as IntoSystem<(), (), (IsFunctionSystem, M)>>::into_system(system)
                .with_name(format!("system {index}"));
            app.add_systems(Update, system);
        }
    })
}

/// Each system makes a list for a later one, in place of its last.
pub fn keeping(count: usize) -> Race<'static> {
    fn with_frame(frame: Frame, mut list: Local<FrameRef<[u64]>>) {
        *black_box(&mut *list) = frame.keep_iter(0..black_box(8));
    }
    fn with_new_vec(mut list: Local<Option<VecIn<u64, Adapter<Fastest>>>>) {
        let mut new = VecIn::with_capacity_in(black_box(8), Adapter::default());
        new.extend(0..black_box(8));
        *black_box(&mut *list) = Some(new);
    }
    Race::new(Unit::each_of(count), many(count, with_frame)).against(
        FASTEST,
        None,
        many(count, with_new_vec),
    )
}

pub fn tiny(count: usize) -> Race<'static> {
    fn with_frame(frame: Frame) {
        let mut list = frame.vec();
        list.extend(0..black_box(8_u64));
        black_box(&list[..]);
    }
    fn with_local(mut list: Local<Vec<u64>>) {
        list.clear();
        list.extend(0..black_box(8));
        black_box(&list[..]);
    }
    fn with_resource(arena: Res<FrameArena>, list: Local<Vec<u64>>) {
        black_box(&*arena);
        with_local(list);
    }
    fn with_new_vec() {
        let mut list = VecIn::new_in(Adapter::<Fastest>::default());
        list.extend(0..black_box(8_u64));
        black_box(&list[..]);
    }
    Race::new(Unit::each_of(count), many(count, with_frame))
        .against("a reused Local<Vec>", None, many(count, with_local))
        .against("the same, with a resource to read", None, many(count, with_resource))
        .against(FASTEST, None, many(count, with_new_vec))
}

/// The microseconds that each plugin adds to an app with nothing in it, against the 2 that it may.
pub fn idle() -> Vec<Row> {
    fn with<M>(plugin: impl bevy_app::Plugins<M>) -> Contender<'static> {
        updates(|app| _ = app.add_plugins(plugin))
    }
    let rows = Race::new(Unit::MILLISECONDS, with(()))
        .against("2 µs: FrameMemoryPlugin", None, with(FrameMemoryPlugin::default()))
        .against("2 µs: PoolPlugin", None, with(PoolPlugin::<u64>::with_capacity(65_536)))
        .against(
            "2 µs: StreamingHeapPlugin",
            None,
            with(StreamingHeapPlugin::with_capacity(100 << 20)),
        )
        .against("2 µs: SlabPlugin", None, with(SlabPlugin::default()))
        .run();
    let added =
        |row: Row| Row::of(row.peer, (row.theirs - row.ours) * 1e3, 2.0, "µs").aiming_at(1.0);
    rows.into_iter().map(added).collect()
}
