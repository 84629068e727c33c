//! Resident memory as the system reports it. It is the whole process's, so this program has one test.

// A sanitizer has memory of its own, and holds on to what is freed.
#![cfg(all(target_os = "linux", not(any(miri, sanitizer))))]

use std::{thread::sleep, time::Duration};

use bevy_frame_memory::prelude::*;

const MB: usize = 1 << 20;

fn resident() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

/// A frame of `bytes`, in pieces small enough for a general allocator to keep resident.
fn frame(arena: &mut FrameArena, bytes: usize) {
    let lane = arena.lane();
    (0..bytes / 4096).for_each(|_| _ = std::hint::black_box(lane.alloc([1_u8; 4096])));
    drop(lane);
    arena.reset();
}

#[test]
fn resident_memory_falls_after_every_spike_as_the_policy_says() {
    let delay = Duration::from_millis(100);
    for limit in [Limit::None, Limit::Hard(200 * MB)] {
        for trim in [Trim::AtOnce, Trim::After(delay), Trim::Never] {
            let mut arena =
                FrameArena::new(FrameSettings { limit, trim, ..FrameSettings::default() });
            let start = resident();
            for spike in [96 * MB, 24 * MB, 48 * MB] {
                (0..2).for_each(|_| frame(&mut arena, spike));
                assert!(resident() > start + spike * 3 / 4, "{limit:?} {trim:?}");
                if trim != Trim::AtOnce {
                    sleep(2 * delay);
                }
                frame(&mut arena, MB);
                assert_eq!(
                    resident() < start + 8 * MB,
                    trim != Trim::Never,
                    "{limit:?} {trim:?} {spike}"
                );
            }
        }
    }
}
