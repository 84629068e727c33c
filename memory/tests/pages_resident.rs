//! What the system says of reserved memory. It is the whole process's, so this program has one test.

// A sanitizer has memory of its own, and holds on to what is freed.
#![cfg(all(target_os = "linux", not(any(miri, sanitizer))))]

use std::{thread::sleep, time::Duration};

use bevy_frame_memory::{
    PageSettings, ScratchStack, Shortage, StableVec, StreamSettings, prelude::*,
};

const MB: usize = 1 << 20;

fn status(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

#[test]
fn memory_follows_the_policy_and_a_refusal_is_an_error() {
    for trim in [Trim::AtOnce, Trim::After(Duration::from_millis(50)), Trim::Never] {
        an_unloaded_level_goes_back(trim);
    }
    a_refused_commit_leaves_each_allocator_usable();
}

fn an_unloaded_level_goes_back(trim: Trim) {
    let pages = PageSettings { trim, ..PageSettings::default() };
    let start = status("RssAnon:");
    let megabytes = || (status("RssAnon:") + MB / 2 - start) / MB;
    let mut heap =
        StreamingHeap::new(StreamSettings { pages, ..StreamSettings::with_capacity(500 * MB) })
            .unwrap();
    // The second is too large to move, so the first leaves a hole.
    let [level, _] = [32, 8].map(|size| heap.push_zeroed::<u8>(End::Level, size * MB).unwrap());
    assert_eq!(megabytes(), 40);
    heap.unload(level);
    _ = heap.update();
    assert_eq!(megabytes(), if trim == Trim::AtOnce { 8 } else { 40 });
    sleep(Duration::from_millis(100));
    (0..20).for_each(|_| _ = heap.update());
    assert_eq!(megabytes(), if trim == Trim::Never { 40 } else { 8 });
    heap.clear(End::Level);
    heap.trim();
    assert_eq!(megabytes(), 0);
}

fn a_refused_commit_leaves_each_allocator_usable() {
    let mut heap = StreamingHeap::with_capacity(1000 * MB).unwrap();
    let mut stack = ScratchStack::with_capacity(1000 * MB);
    let mut bytes = StableVec::<u8>::with_capacity(1000 * MB);
    let most = (status("VmData:") + 64 * MB) as libc::rlim_t;
    // SAFETY: the call only reads the struct, and limits this process alone.
    let limited = unsafe {
        libc::setrlimit(libc::RLIMIT_DATA, &libc::rlimit { rlim_cur: most, rlim_max: most })
    };
    assert_eq!(limited, 0);

    for (size, expected) in [(500 * MB, Err(Shortage::System)), (MB, Ok(()))] {
        let results = [
            heap.push_zeroed::<u8>(End::Character, size).map(drop),
            stack.scope(|scratch| scratch.try_alloc_filled(size, 1_u8).map(drop)),
            bytes.try_reserve(size),
        ];
        assert_eq!(results.map(|result| result.map_err(|error| error.shortage)), [expected; 3]);
    }
    assert_eq!(heap.stats().live(), MB);
}
