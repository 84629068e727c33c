//! The streaming heap, on traces of loads and unloads.

mod frames;
mod refusals;
mod replace;
mod resident;
mod trace;

use std::{fs, path::PathBuf};

use crate::Case;
use trace::Order;

pub use replace::measure as replace_level;
pub use resident::Job;

const MB: usize = 1 << 20;

pub fn cases() -> Vec<Case> {
    let mut cases = vec![Case::new("stream/replace_level", replace::run)];
    for order in Order::BOTH {
        let name = |measure| format!("stream/{measure}/{}", order.name());
        cases.push(Case::new(name("refusals"), move || refusals::run(order)));
        cases.push(Case::new(name("worst_frame"), move || frames::run(order)));
        if cfg!(target_os = "linux") {
            cases.push(Case::new(name("resident"), move || resident::run(order)));
        }
    }
    cases
}

/// A file in the page cache, which is removed afterwards.
struct LevelFile(PathBuf);

impl LevelFile {
    fn new(len: usize) -> Self {
        let path = std::env::temp_dir().join(format!("level-{}-{len}", std::process::id()));
        let mut bytes = vec![0; len];
        fastrand::Rng::with_seed(1).fill(&mut bytes);
        fs::write(&path, bytes).expect("the temporary folder takes a level");
        Self(path)
    }
}

impl Drop for LevelFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}
