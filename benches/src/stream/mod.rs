//! The streaming heap, on traces of loads and unloads.

mod frames;
mod refusals;
mod replace;
#[cfg(target_os = "linux")]
mod resident;
mod trace;

use std::{fs, path::PathBuf};

use crate::{Case, race::Row};
use trace::Order;

#[cfg(target_os = "linux")]
pub use resident::run_as_child;

const MB: usize = 1 << 20;

pub fn cases() -> Vec<Case> {
    let mut cases = vec![Case::new("stream/replace_level", replace::run)];
    for order in Order::BOTH {
        let name = |measure| format!("stream/{measure}/{}", order.name());
        cases.push(Case::new(name("refusals"), move || refusals::run(order)));
        cases.push(Case::new(name("worst_frame"), move || frames::run(order)));
        #[cfg(target_os = "linux")]
        cases.push(Case::new(name("resident"), move || resident::run(order)));
    }
    cases
}

/// A row for a measure of which less is better.
fn row(peer: &'static str, ours: f64, theirs: f64, unit: &'static str) -> Row {
    Row { peer, ours, theirs, unit, ratio: theirs / ours, target: None }
}

/// A [`row`] for a measure that can be zero. One is added to both sides of its ratio.
fn count_row(peer: &'static str, ours: f64, theirs: f64, unit: &'static str) -> Row {
    Row { ratio: (theirs + 1.0) / (ours + 1.0), ..row(peer, ours, theirs, unit) }
}

/// Makes a row's peer the bound that we must stay within.
fn bound(row: Row) -> Row {
    Row { target: Some(1.0), ..row }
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
