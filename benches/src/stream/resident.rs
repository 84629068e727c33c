//! Resident memory at the peak of a trace and after it. Each contender has a process of its own.
//!
//! Invariant: each pointer is written within its size and freed once, with the layout that it was
//! allocated with.

use std::alloc::{GlobalAlloc, Layout};

use bevy_frame_memory::prelude::*;

use super::trace::{CAPACITY, Order, STEPS, Step, Trace};
use crate::{
    child,
    heaps::{self, Heap},
    race::Row,
    usage::{self, MB},
};

struct Peer {
    /// Its rows: at the peak, and afterwards.
    names: [&'static str; 2],
    heap: &'static str,
    setting: Option<(&'static str, &'static str)>,
}

/// Each allocator with its defaults, and set to give memory back as soon as it can.
const PEERS: &[Peer] = &[
    Peer { names: ["peak: glibc", "after: glibc"], heap: heaps::SYSTEM, setting: None },
    Peer {
        names: ["peak: glibc, mapping each", "after: glibc, mapping each"],
        heap: heaps::SYSTEM,
        setting: Some(("MALLOC_MMAP_THRESHOLD_", "65536")),
    },
    #[cfg(feature = "peers")]
    Peer { names: ["peak: mimalloc", "after: mimalloc"], heap: "mimalloc", setting: None },
    #[cfg(feature = "peers")]
    Peer {
        names: ["peak: mimalloc, no delay", "after: mimalloc, no delay"],
        heap: "mimalloc",
        setting: Some(("MIMALLOC_PURGE_DELAY", "0")),
    },
    #[cfg(feature = "peers")]
    Peer { names: ["peak: jemalloc", "after: jemalloc"], heap: "jemalloc", setting: None },
    #[cfg(feature = "peers")]
    Peer {
        names: ["peak: jemalloc, no delay", "after: jemalloc, no delay"],
        heap: "jemalloc",
        setting: Some(("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")),
    },
];

pub fn run(order: Order) -> Vec<Row> {
    let measure = |heap: &str, setting: Option<(&str, &str)>| -> [f64; 2] {
        child::Job::Stream(Job { contender: heap.into(), order }).in_child(setting)
    };
    let [peak, after] = measure("ours", None);
    let mut peaks =
        vec![Row::of("peak: 1.05 times the live bytes", peak, 1.05, "x live").aiming_at(1.0)];
    let mut afters =
        vec![Row::of_counts("after: 1 MB over the start", after, 1.0, "MB").aiming_at(1.0)];
    for Peer { names, heap, setting } in PEERS {
        let theirs = measure(heap, *setting);
        peaks.push(Row::of(names[0], peak, theirs[0], "x live"));
        afters.push(Row::of_counts(names[1], after, theirs[1], "MB"));
    }
    [peaks, afters].concat()
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Job {
    contender: String,
    order: Order,
}

impl Job {
    /// The peak over the live bytes, and the megabytes that are left afterwards.
    pub fn run(self) -> [f64; 2] {
        let trace = Trace::new(self.order);
        // Loading a heap's library takes memory, which is no contender's.
        _ = heaps::all::<Trace>();
        let (start, peak_at_start) = (usage::resident(), usage::restart_peak());
        let after =
            heaps::on_named(&self.contender, &trace).unwrap_or_else(|| on_streaming_heap(&trace));
        [
            (usage::peak_with_files() - peak_at_start) / trace.peak_live as f64,
            (after - start).max(0.0) / MB,
        ]
    }
}

impl heaps::Work for Trace {
    type Output = f64;

    fn on<H: Heap>(&self) -> f64 {
        on_allocator(self, H::HEAP)
    }
}

/// Returns what is resident once everything has been unloaded and trimmed.
fn on_streaming_heap(trace: &Trace) -> f64 {
    let mut heap = StreamingHeap::with_capacity(CAPACITY).unwrap();
    assert_eq!(trace.replay(&mut heap), 0, "a refusal would lower the peak");
    heap.clear(End::Level);
    heap.clear(End::Character);
    heap.trim();
    usage::resident()
}

/// Returns what is resident once everything has been freed.
fn on_allocator(trace: &Trace, heap: impl GlobalAlloc) -> f64 {
    let mut live = vec![None; STEPS];
    let free = |allocation: Option<(*mut u8, Layout)>| {
        if let Some((start, layout)) = allocation {
            // SAFETY: it came from this heap with this layout, and has left the list.
            unsafe { heap.dealloc(start, layout) }
        }
    };
    for &step in &trace.steps {
        match step {
            Step::Unload { id } => free(live[id].take()),
            Step::Load { id, bytes, .. } => {
                let layout = Layout::array::<u8>(bytes).unwrap();
                // SAFETY: the size is not zero, and the memory is written only if it was granted.
                unsafe {
                    let start = heap.alloc(layout);
                    assert!(!start.is_null());
                    (0..bytes).step_by(4096).for_each(|offset| start.add(offset).write_volatile(1));
                    live[id] = Some((start, layout));
                }
            }
        }
    }
    live.into_iter().for_each(free);
    #[cfg(target_env = "gnu")]
    // SAFETY: it only gives back memory that is free.
    unsafe {
        libc::malloc_trim(0)
    };
    usage::resident()
}
