//! The main thread's time in whole frames, while a trace streams from a file and is compacted.

use std::{
    fs::File,
    io::Read,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_frame_memory::prelude::*;

use super::{
    LevelFile,
    trace::{CAPACITY, LARGEST, Order, STEPS, Step, Trace},
};
use crate::race::Row;

/// Stands in for the rest of a frame, in which loads go on.
const PAUSE: Duration = Duration::from_micros(500);
/// A refused load is tried again for this many frames, and then given up.
const PATIENCE: usize = 60;

#[derive(Resource)]
struct Replay {
    steps: Vec<Step>,
    next: usize,
    segments: Vec<Segment<[u8]>>,
    file: Arc<Path>,
    waited: usize,
    given_up: usize,
}

pub fn run(order: Order) -> Vec<Row> {
    let (mut elapsed, mut worst_work) = (Vec::new(), Duration::ZERO);
    let given_up = replay(order, |app| {
        let (start, worked) = (Instant::now(), thread_time());
        app.update();
        let frame = start.elapsed();
        worst_work =
            worst_work.max(thread_time().zip(worked).map_or(frame, |(now, then)| now - then));
        elapsed.push(frame);
    });
    elapsed.sort_unstable();
    let mean = elapsed.iter().sum::<Duration>() / elapsed.len() as u32;
    let within = |name, time: Duration| Row::of(name, time.as_secs_f64() * 1e3, 1.0, "ms");
    vec![
        within("1 ms: the worst frame", elapsed[elapsed.len() - 1]).aiming_at(1.0),
        within("1 ms: the worst frame's processor time", worst_work),
        within("1 ms: the worst of a control that spins", worst_spin(order, mean)),
        within("1 ms: the 99th percentile", elapsed[elapsed.len() * 99 / 100]),
        Row::of_counts("no load given up", given_up as f64, 0.0, "loads"),
    ]
}

/// What the machine does to a frame that only watches the clock for `length`, beside the same loads.
fn worst_spin(order: Order, length: Duration) -> Duration {
    let mut worst = Duration::ZERO;
    replay(order, |app| {
        app.update();
        let start = Instant::now();
        while start.elapsed() < length {}
        worst = worst.max(start.elapsed());
    });
    worst
}

/// Has `frame` update the app until the trace ends. Returns how many loads were given up.
fn replay(order: Order, mut frame: impl FnMut(&mut App)) -> usize {
    let file = LevelFile::new(LARGEST);
    let mut app = App::new();
    app.add_plugins(StreamingHeapPlugin::new(StreamSettings::with_capacity(CAPACITY)))
        .insert_resource(Replay {
            steps: Trace::new(order).steps,
            next: 0,
            segments: vec![Segment::default(); STEPS],
            file: file.0.as_path().into(),
            waited: 0,
            given_up: 0,
        })
        .add_systems(Update, advance);
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    // Bevy builds its schedules in the first frame.
    app.update();

    while app.world().resource::<Replay>().next < STEPS {
        thread::sleep(PAUSE);
        frame(&mut app);
    }
    app.world().resource::<Replay>().given_up
}

/// Takes the trace up to and including its next load.
fn advance(mut heap: ResMut<StreamingHeap>, mut replay: ResMut<Replay>) {
    while let Some(&Step::Unload { id }) = replay.steps.get(replay.next) {
        heap.unload(replay.segments[id]);
        replay.next += 1;
    }
    let Some(&Step::Load { id, end, bytes }) = replay.steps.get(replay.next) else { return };
    let file = Arc::clone(&replay.file);
    let started = heap.load_with(end, bytes, async move |mut sink| {
        sink.read(File::open(file)?.take(bytes as u64)).await
    });
    match started {
        Ok(segment) => replay.segments[id] = segment,
        Err(_) if replay.waited < PATIENCE => return replay.waited += 1,
        Err(_) => replay.given_up += 1,
    }
    replay.waited = 0;
    replay.next += 1;
}

/// The time for which this thread has had a core.
#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes the struct.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(unix))]
fn thread_time() -> Option<Duration> {
    None
}
