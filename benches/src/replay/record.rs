//! Recording the demo's scene, from the arena's `log_requests` lines.

use std::{collections::HashMap, fs, io, mem, path::Path, sync::Mutex};

use super::{
    demo::{SavedFrame, SavedTask},
    traces::{SCRIPTS, THREADS},
};
use crate::{crowd::built_in_scene, race::thread_pool};

const CHARACTERS: usize = 1000;
/// One frame in this many is kept, so that the scripts span ten seconds.
const STRIDE: usize = 6;

/// Each thread's lines.
struct Recorder(Mutex<[Vec<String>; THREADS]>);

static RECORDER: Recorder = Recorder(Mutex::new([const { Vec::new() }; THREADS]));

impl log::Log for Recorder {
    fn enabled(&self, line: &log::Metadata<'_>) -> bool {
        line.target() == "frame_memory::requests"
    }

    fn log(&self, line: &log::Record<'_>) {
        if self.enabled(line.metadata()) {
            let thread = rayon::current_thread_index().expect("the app runs inside the pool");
            self.0.lock().expect("no thread has panicked")[thread].push(line.args().to_string());
        }
    }

    fn flush(&self) {}
}

pub fn record(file: &Path) -> io::Result<()> {
    log::set_logger(&RECORDER).expect("nothing else logs");
    log::set_max_level(log::LevelFilter::Trace);
    let frames: Result<String, _> = thread_pool(THREADS).install(|| {
        let mut app = built_in_scene(CHARACTERS);
        let frames = std::iter::repeat_with(|| {
            app.update();
            mem::take(&mut *RECORDER.0.lock().expect("no thread has panicked"))
        });
        let line = |lines: [Vec<String>; THREADS]| {
            let frame: SavedFrame = lines.map(|lines| tasks(&lines));
            serde_json::to_string(&frame).map(|json| json + "\n")
        };
        frames.skip(STRIDE).step_by(STRIDE).take(SCRIPTS).map(line).collect()
    });
    fs::write(file, frames?)
}

/// A task is a run of requests by one user, in a lane or in a scope. A block that grows is a new
/// request, and frees the old one.
fn tasks(lines: &[String]) -> Vec<SavedTask> {
    let (mut tasks, mut current) = (Vec::<SavedTask>::new(), None);
    let mut live = HashMap::<&str, (usize, usize)>::new();
    for line in lines {
        let (event, place) = line.split_once(" in a ").expect("each line names its region");
        let mut words = event.split(' ');
        let (Some(kind), Some(address)) = (words.next(), words.next()) else {
            current = None;
            continue;
        };
        if let Some((task, request)) = live.remove(address) {
            tasks[task].requests[request].2 = 1;
        }
        let mut number = || words.next().and_then(|word| word.parse().ok());
        if let ("take", Some(size @ 1..), Some(align)) = (kind, number(), number()) {
            let scope = place.starts_with("scope");
            if current.replace(place) != Some(place) {
                tasks.push(SavedTask { scope, requests: Vec::new() });
            }
            let task = tasks.len() - 1;
            live.insert(address, (task, tasks[task].requests.len()));
            tasks[task].requests.push((size, align, scope.into()));
        }
    }
    tasks
}
