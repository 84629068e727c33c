//! The recorded requests of the demo's own scene: a line of JSON for each frame.

use std::alloc::Layout;

use serde::{Deserialize, Serialize};

use super::traces::{Life, Request, Script, THREADS, Task};

const RECORDING: &str = include_str!("../../traces/demo.jsonl");

pub type SavedFrame = [Vec<SavedTask>; THREADS];

#[derive(Serialize, Deserialize)]
pub struct SavedTask {
    pub scope: bool,
    /// Each has a size, an alignment, and 1 if it was freed before the frame ended.
    pub requests: Vec<(usize, usize, u8)>,
}

pub fn scripts() -> Vec<Script> {
    let request = |(size, align, freed)| {
        let layout = Layout::from_size_align(size, align).expect("the demo has allocated it");
        Request::new(layout, if freed == 1 { Life::Task } else { Life::Frame }, false)
    };
    let task = |SavedTask { scope, requests }| Task {
        scope,
        requests: requests.into_iter().map(request).collect(),
    };
    let script = |line| {
        let frame: SavedFrame = serde_json::from_str(line).expect("`--record` wrote it");
        frame.map(|tasks| tasks.into_iter().map(task).collect())
    };
    RECORDING.lines().map(script).collect()
}

#[cfg(test)]
mod tests {
    use super::{super::traces::SCRIPTS, *};

    #[test]
    fn the_recording_has_scratch_and_kept_data_on_both_threads() {
        let scripts = scripts();
        assert_eq!(scripts.len(), SCRIPTS);
        for (thread, life) in
            (0..THREADS).flat_map(|thread| [(thread, Life::Task), (thread, Life::Frame)])
        {
            let mut requests =
                scripts.iter().flat_map(|script| &script[thread]).flat_map(|task| &task.requests);
            assert!(requests.any(|request| request.life == life));
        }
    }
}
