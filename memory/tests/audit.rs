//! The heap audit, with its own subscriber, and the helper for tests.

mod support;

use std::{
    hint::black_box,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
};

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::MultiThreadedExecutor};
use bevy_frame_memory::{
    AuditReport, Culprit, HeapAudit, HeapAuditPlugin, assert_warm_frames_do_not_allocate,
    audit_frames, prelude::*,
};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use support::panic_message;

fn waste<const TIMES: usize>() {
    (0..TIMES).for_each(|_| drop(black_box(Box::new([0_u8; 100]))));
}

fn allocations(report: &AuditReport, culprit: &str) -> Option<u64> {
    report.rows.iter().find(|row| row.culprit.to_string() == culprit).map(|row| row.allocations)
}

fn start_workers() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
}

#[test]
fn systems_are_ranked_exactly_and_a_nested_one_pays_for_itself() {
    fn spike(mut frame: Local<u32>) {
        *frame += 1;
        if *frame == 7 {
            waste::<25>();
        }
    }
    fn outer(world: &mut World) {
        waste::<1>();
        world.run_system_cached(waste::<4>).unwrap();
    }
    fn orders(mut commands: Commands) {
        commands.queue(|_: &mut World| waste::<3>());
    }

    let report = audit_frames(5, 10, |app| _ = app.add_systems(Update, (outer, spike, orders)));
    let rows = report.rows.iter().map(|row| {
        let name = row.culprit.to_string();
        (name.rsplit("::").next().unwrap().to_owned(), row.allocations, row.worst_frame)
    });
    let expected = [
        ("waste<4>", 40, 4),
        ("orders", 30, 3),
        ("spike", 25, 25),
        ("outer", 10, 1),
        ("(unattributed)", 0, 0),
    ];
    assert!(rows.eq(expected.map(|(name, all, worst)| (name.to_owned(), all, worst))), "{report}");
    assert!(matches!(report.rows[1].culprit, Culprit::Commands(_)));
    assert_eq!((report.frames, report.rows[0].bytes), (10, 4000));
    assert!(
        report.to_string().contains("4.00            4          400 B  audit::waste<4>"),
        "{report}"
    );
}

#[test]
fn parallel_queries_are_counted_on_every_thread() {
    #[derive(Component)]
    struct Unit;

    start_workers();
    let report = audit_frames(2, 10, |app| {
        app.world_mut().spawn_batch((0..1000).map(|_| Unit));
        app.add_systems(Update, |units: Query<&Unit>| units.par_iter().for_each(|_| waste::<1>()));
    });
    assert_eq!(allocations(&report, "par_iter over &Unit"), Some(10_000), "{report}");
}

#[test]
fn the_helper_fails_with_the_ranking() {
    let message = panic_message(|| {
        assert_warm_frames_do_not_allocate(|app| _ = app.add_systems(Update, waste::<2>));
    });
    assert!(
        message.starts_with("warm frames made 240 heap allocations in 120 frames"),
        "{message}"
    );
    assert!(message.contains("audit::waste<2>"));
}

#[test]
fn the_helper_passes_a_clean_game_whatever_other_threads_do() {
    let done = AtomicBool::new(false);
    thread::scope(|threads| {
        threads.spawn(|| {
            while !done.load(Relaxed) {
                waste::<1>();
                thread::yield_now();
            }
        });
        let outcome = std::panic::catch_unwind(|| {
            assert_warm_frames_do_not_allocate(|app| {
                app.add_plugins((FrameMemoryPlugin::default(), MemoryDiagnosticsPlugin::default()));
                app.add_systems(Update, |frame: Frame| frame.vec().extend(0..10_000));
            });
        });
        done.store(true, Relaxed);
        outcome.unwrap();
    });
}

#[test]
fn the_plugin_follows_systems_across_threads_and_has_a_row_for_the_rest() {
    start_workers();
    let mut app = App::new();
    app.add_plugins(HeapAuditPlugin { warm_up: 5, log_every: None })
        .add_systems(Update, (waste::<11>, waste::<12>, waste::<13>))
        .add_systems(PostUpdate, || thread::spawn(waste::<1000>).join().unwrap())
        .edit_schedule(Update, |schedule| _ = schedule.set_executor(MultiThreadedExecutor::new()));
    (0..26).for_each(|_| app.update());

    let report = app.world().resource::<HeapAudit>().report();
    assert_eq!(report.frames, 20);
    for times in [11, 12, 13] {
        assert_eq!(allocations(&report, &format!("audit::waste<{times}>")), Some(20 * times));
    }
    assert!(allocations(&report, "(unattributed)") >= Some(20_000), "{report}");

    app.world_mut().resource_mut::<HeapAudit>().restart();
    app.update();
    let report = app.world().resource::<HeapAudit>().report();
    assert_eq!(allocations(&report, "audit::waste<11>"), Some(11));
}
