//! The plugin. Allocations are counted on all threads, and the task pools are global, so this program
//! has one test.

#[path = "../stream/sources.rs"]
mod sources;
#[path = "../support/mod.rs"]
mod support;

use std::{sync::mpsc, thread, time::Duration};

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_frame_memory::prelude::*;
use bevy_tasks::{IoTaskPool, TaskPoolBuilder};

use sources::{Reader, TempFile, eventually, gated, noise};
use support::{HEAP, MB};

#[derive(Resource, Default)]
struct Arrivals(usize);

fn count(mut finished: MessageReader<LoadFinished>, mut arrivals: ResMut<Arrivals>) {
    arrivals.0 += finished.read().filter(|load| load.result.is_ok()).count();
}

fn app() -> App {
    let pages = PageSettings { trim: Trim::AtOnce, ..PageSettings::default() };
    let settings = StreamSettings { pages, ..StreamSettings::with_capacity(100 * MB) };
    let mut app = App::new();
    app.add_plugins(StreamingHeapPlugin::new(settings))
        .init_resource::<Arrivals>()
        .add_systems(Update, count);
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    (0..3).for_each(|_| app.update());
    app
}

fn heap(app: &mut App) -> Mut<'_, StreamingHeap> {
    app.world_mut().resource_mut()
}

#[test]
fn loads_run_beside_the_frame_with_or_without_a_pool() {
    check_on_threads_named("streaming heap");
    IoTaskPool::get_or_init(|| {
        TaskPoolBuilder::new().num_threads(1).thread_name("io".into()).build()
    });
    // A pool's thread allocates when it first sleeps and is first woken, which the first load must cover.
    thread::sleep(Duration::from_millis(300));
    check_on_threads_named("io");
}

fn check_on_threads_named(name: &str) {
    let (mut app, (sender, names)) = (app(), mpsc::channel());
    let reader = Reader(move |_| Ok(sender.send(thread::current()).map_or(1, |()| 0)));
    heap(&mut app).load_reader::<u8>(End::Level, reader, 0).unwrap();
    assert!(names.recv().unwrap().name().unwrap().starts_with(name));
    thread::sleep(Duration::from_millis(50));

    only_starting_a_load_allocates();

    let (gate, reader) = gated();
    let stalled = heap(&mut app).load_reader::<u8>(End::Level, reader, 10).unwrap();
    (0..10).for_each(|_| app.update());
    assert!(matches!(heap(&mut app).state(stalled), SegmentState::Loading(_)));
    drop(app);
    drop(gate);
}

fn only_starting_a_load_allocates() {
    let bytes = noise(2, 40 * MB);
    let (mut app, file) = (app(), TempFile::new(&bytes));
    let tiles =
        [1, 2, 3].map(|size| heap(&mut app).push_zeroed::<u8>(End::Level, size * MB).unwrap());
    let loads =
        [End::Level, End::Character].map(|end| heap(&mut app).load::<u8>(end, &file).unwrap());

    let before = HEAP.calls().allocations;
    heap(&mut app).unload(tiles[0]);
    eventually(|| {
        app.update();
        app.world().resource::<Arrivals>().0 == 2 && heap(&mut app).stats().moved > 0
    });
    assert!(loads.iter().all(|&load| heap(&mut app).get(load).unwrap() == bytes));
    assert_eq!(heap(&mut app).clear(End::Level) + heap(&mut app).clear(End::Character), 4);
    app.update();
    assert_eq!(heap(&mut app).stats().retained, 0);
    // On Windows, the thread that opens a file first copies its path as UTF-16.
    let copied_paths = if cfg!(windows) { 2 } else { 0 };
    let made = HEAP.calls().allocations - before;
    assert!(made <= copied_paths, "{made} allocations");
}
