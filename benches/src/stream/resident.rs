//! Resident memory at the peak of a trace and after it. Each contender has a process of its own.
//!
//! Invariant: each pointer is written within its size and freed once, with the layout that it was
//! allocated with.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    env, fs,
    process::Command,
};

use bevy_frame_memory::prelude::*;

use super::{
    MB, bound, count_row, row,
    trace::{CAPACITY, Order, STEPS, Step, Trace},
};
use crate::race::Row;

/// Set in a child, to its contender and its order.
const CHILD: &str = "FRAME_MEMORY_STREAM_CHILD";

struct Peer {
    /// Its rows: at the peak, and afterwards.
    names: [&'static str; 2],
    heap: &'static str,
    setting: Option<(&'static str, &'static str)>,
}

/// Each allocator with its defaults, and set to give memory back as soon as it can.
const PEERS: &[Peer] = &[
    Peer { names: ["peak: glibc", "after: glibc"], heap: "system", setting: None },
    Peer {
        names: ["peak: glibc, mapping each", "after: glibc, mapping each"],
        heap: "system",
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
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.env(CHILD, format!("{heap} {}", order.name())).envs(setting).output();
        serde_json::from_slice(&output.unwrap().stdout).expect("the child prints its figures")
    };
    let [peak, after] = measure("ours", None);
    let mut peaks = vec![bound(row("peak: 1.05 times the live bytes", peak, 1.05, "x live"))];
    let mut afters = vec![bound(count_row("after: 1 MB over the start", after, 1.0, "MB"))];
    for Peer { names, heap, setting } in PEERS {
        let theirs = measure(heap, *setting);
        peaks.push(row(names[0], peak, theirs[0], "x live"));
        afters.push(count_row(names[1], after, theirs[1], "MB"));
    }
    [peaks, afters].concat()
}

/// If this process is one of [`run`]'s children, does that work and returns `true`.
pub fn run_as_child() -> bool {
    let Ok(job) = env::var(CHILD) else { return false };
    let (heap, order) = job.split_once(' ').expect("a contender and an order");
    let trace = Trace::new(Order::BOTH.into_iter().find(|known| known.name() == order).unwrap());
    let (start, start_with_files) = (status("RssAnon:"), status("VmRSS:"));
    let after = match heap {
        "ours" => on_streaming_heap(&trace),
        "system" => on_allocator(&trace, System),
        #[cfg(feature = "peers")]
        "mimalloc" => on_allocator(&trace, mimalloc::MiMalloc),
        #[cfg(feature = "peers")]
        "jemalloc" => on_allocator(&trace, tikv_jemallocator::Jemalloc),
        _ => panic!("there is no contender {heap}"),
    };
    let peak = (status("VmHWM:") - start_with_files) / trace.peak_live as f64;
    println!("[{peak}, {}]", (after - start).max(0.0) / MB as f64);
    true
}

/// Returns what is resident once everything has been unloaded and trimmed.
fn on_streaming_heap(trace: &Trace) -> f64 {
    let mut heap = StreamingHeap::with_capacity(CAPACITY).unwrap();
    assert_eq!(trace.replay(&mut heap), 0, "a refusal would lower the peak");
    heap.clear(End::Level);
    heap.clear(End::Character);
    heap.trim();
    status("RssAnon:")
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
    status("RssAnon:")
}

/// In bytes.
fn status(field: &str) -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() * 1024.0
}
