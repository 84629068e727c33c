//! The slab against general allocators.

mod bulk;
mod contenders;
mod handover;
mod mixed;
mod resident;

pub use resident::Job;

use crate::Case;

pub fn cases() -> Vec<Case> {
    let mut cases = vec![Case::new("slab/500000x16B", bulk::run)];
    for (name, live) in mixed::POPULATIONS {
        cases.push(Case::new(format!("slab/mixed/{name}"), move || mixed::run(live)));
        if cfg!(target_os = "linux") {
            cases.push(Case::new(format!("slab/resident/{name}"), move || resident::run(live)));
        }
    }
    cases.push(Case::new("slab/across-threads", handover::run));
    cases
}
