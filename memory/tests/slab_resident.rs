//! The slab's memory as the system reports it. It is the whole process's, so this program has one test.

// A sanitizer has memory of its own, and holds on to what is freed.
#![cfg(all(target_os = "linux", not(any(miri, sanitizer))))]

use std::{thread::sleep, time::Duration};

use bevy_frame_memory::prelude::*;

const MB: usize = 1 << 20;

/// One of the figures in the process's status, in bytes.
fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

/// More than one segment's worth, in random order.
fn spike(slab: &Slab) -> Vec<SlabBox<[u8]>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut boxes: Vec<_> =
        (0..80_000).map(|_| slab.boxed_from_fn(random.usize(..2048), |_| 1)).collect();
    random.shuffle(&mut boxes);
    boxes
}

#[test]
fn memory_goes_back_after_a_spike_and_after_the_slab() {
    let idle = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let start = status("RssAnon:");
    let grown = || status("RssAnon:").saturating_sub(start);

    let delay = Duration::from_millis(50);
    for trim in [Trim::AtOnce, Trim::After(delay), Trim::Never] {
        let mut slab = Slab::with_trim(trim);
        let boxes = spike(&slab);
        idle.install(|| drop(boxes));
        slab.end_frame();
        assert!(grown() > 64 * MB, "{trim:?}");
        sleep(2 * delay);
        slab.end_frame();
        assert_eq!(grown() < 16 * MB, trim != Trim::Never, "{trim:?}");
    }
    assert!(grown() < 16 * MB);

    let address_space = status("VmSize:");
    for _ in 0..2 {
        let mut boxes = spike(&Slab::default());
        idle.install(|| boxes.truncate(10));
        assert!(grown() < 16 * MB);
    }
    assert!(status("VmSize:") < address_space + 64 * MB);
}
