//! The counters as Bevy diagnostics.

use bevy_app::{AppLabel, prelude::*};
use bevy_diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy_ecs::{
    prelude::*,
    schedule::{ScheduleLabel, SingleThreadedExecutor},
};
use bevy_frame_memory::{HeapCalls, Meters, prelude::*};

use crate::support::{MB, heap_calls};

struct Bullet;

fn value(app: &App, path: &'static str) -> Option<usize> {
    let path = DiagnosticPath::new(format!("frame_memory/{path}"));
    Some(app.world().resource::<DiagnosticsStore>().get(&path)?.value()? as usize)
}

/// The diagnostics come first, before any allocator is known.
fn game(diagnostics: MemoryDiagnosticsPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((
        diagnostics,
        FrameMemoryPlugin::default(),
        PoolPlugin::<Bullet>::with_capacity(1),
        StreamingHeapPlugin::with_capacity(MB),
        SlabPlugin::default(),
    ));
    app.add_systems(Startup, |mut heap: ResMut<StreamingHeap>| {
        heap.push_zeroed::<u8>(End::Character, 1000).unwrap();
    });
    app.add_systems(Last, |frame: Frame, slab: Res<Slab>, mut bullets: ResMut<Pool<Bullet>>| {
        frame.scope(|scratch| _ = scratch.alloc_filled(MB, 0_u8));
        _ = (slab.boxed(0_u8), bullets.insert(Bullet));
    });
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    (0..5).for_each(|_| app.update());
    app
}

#[test]
fn every_counter_is_under_its_stable_path_and_tells_of_the_whole_last_frame() {
    let app = game(MemoryDiagnosticsPlugin::default());
    for (path, expected) in [
        ("arena/MainFrame/used", Some(MB)),
        ("arena/MainFrame/peak", Some(MB)),
        ("arena/MainFrame/limit", None),
        ("arena/MainFrame/fallbacks", Some(1)),
        ("pool/Bullet/refusals", Some(3)),
        ("stream/limit", Some(MB)),
        ("stream/level/used", Some(0)),
        ("stream/character/used", Some(1000)),
        ("slab/retained", Some(64 << 10)),
        ("slab/large/fallbacks", Some(0)),
        ("slab/16/growths", None),
    ] {
        assert_eq!(value(&app, path), expected, "{path}");
    }
    let app = game(MemoryDiagnosticsPlugin { slab_classes: true });
    assert_eq!(value(&app, "slab/16/growths"), Some(1));
}

#[test]
fn warm_frames_make_no_heap_allocation_with_every_diagnostic_on() {
    let mut app = game(MemoryDiagnosticsPlugin { slab_classes: true });
    assert_eq!(heap_calls(|| (0..300).for_each(|_| app.update())), HeapCalls::NONE);
}

#[test]
fn a_diagnostic_that_is_switched_off_or_whose_allocator_has_gone_stands_still() {
    let mut app = game(MemoryDiagnosticsPlugin::default());
    let path = DiagnosticPath::new("frame_memory/pool/Bullet/refusals");
    app.world_mut().resource_mut::<DiagnosticsStore>().get_mut(&path).unwrap().is_enabled = false;
    app.world_mut().remove_resource::<StreamingHeap>();
    app.update();
    assert_eq!(value(&app, "pool/Bullet/refusals"), Some(3));
    assert_eq!(value(&app, "stream/used"), Some(1000));
}

#[test]
fn a_sub_apps_arena_is_seen_from_the_main_world() {
    #[derive(AppLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
    struct Render;

    fn draw(frame: Frame<RenderFrame>) {
        frame.alloc_filled(MB, 0_u8);
    }

    let (mut app, mut render) = (App::new(), SubApp::new());
    render.update_schedule = Some(Update.intern());
    render.add_systems(Update, draw);
    app.insert_sub_app(Render, render);
    app.add_plugins((FrameMemoryPlugin::sub_app(Render), MemoryDiagnosticsPlugin::default()));
    (0..3).for_each(|_| app.update());

    assert_eq!(value(&app, "arena/RenderFrame/used"), Some(MB));
    let users = &Meters::report(app.world()).allocators[0].users;
    assert!(users[0].user.to_string().ends_with("::draw"), "{users:?}");
}
