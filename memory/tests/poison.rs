//! What becomes of a pointer that unsafe code keeps for too long. Each test reads freed memory on purpose.

#![cfg(not(miri))]

use std::{hint::black_box, mem::MaybeUninit, ptr};

use bevy_frame_memory::{InlineArena, ScratchStack, SharedStack, StableVec, prelude::*};

const VALUE: u64 = 7;
const FREED: u64 = if cfg!(debug_assertions) { 0xDDDD_DDDD_DDDD_DDDD } else { VALUE };

fn read(stale: *const u64) -> u64 {
    // SAFETY: this is the mistake under test. The allocator still has the memory, so it is only stale.
    unsafe { stale.read_volatile() }
}

/// The read gives the pattern in a debug build, and in a release build finds that nothing was written.
#[cfg(not(address_sanitizer))]
fn assert_caught(stale: *const u64) {
    assert_eq!(read(stale), FREED);
}

/// A report ends the process, so the test runs again in another, which makes the read.
#[cfg(address_sanitizer)]
fn assert_caught(stale: *const u64) {
    use std::{env, process::Command, thread};

    const IS_CHILD: &str = "READ_FREED_MEMORY";
    if env::var_os(IS_CHILD).is_some() {
        eprintln!("reading {stale:p}");
        read(stale);
        return;
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .envs([(IS_CHILD, "1"), ("ASAN_OPTIONS", "symbolize=0")])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stderr);
    assert!(report.contains("reading 0x"), "{report}");
    assert!(report.contains("AddressSanitizer: use-after-poison"), "{report}");
}

#[test]
fn a_use_after_a_frames_reset_is_caught() {
    let mut arena = FrameArena::default();
    let value: *const u64 = arena.lane().alloc(VALUE);
    assert_eq!(read(value), VALUE);
    arena.reset();
    assert_caught(value);
}

#[test]
fn a_use_after_a_scope_is_caught() {
    let arena = FrameArena::default();
    assert_caught(arena.lane().scope(|scratch| scratch.alloc(VALUE) as *const u64));
}

#[test]
fn a_use_after_a_scope_that_outgrew_its_block_is_caught() {
    let arena = FrameArena::default();
    assert_caught(arena.lane().scope(|scratch| {
        let value: *const u64 = scratch.alloc(VALUE);
        scratch.alloc_filled(1 << 20, 0_u8);
        value
    }));
}

#[test]
fn a_use_after_a_vector_has_moved_is_caught() {
    let arena = FrameArena::default();
    let lane = arena.lane();
    let mut vec = lane.vec();
    vec.push(VALUE);
    let value = vec.as_ptr();
    lane.alloc(0_u8);
    vec.reserve(100);
    assert_caught(value);
}

#[test]
fn a_use_after_a_scratch_stacks_scope_is_caught() {
    let mut stack = ScratchStack::with_capacity(1 << 20);
    assert_caught(stack.scope(|scratch| scratch.alloc(VALUE) as *const u64));
}

#[test]
fn a_use_after_a_shared_stacks_reset_is_caught() {
    let mut stack = SharedStack::with_capacity(64);
    let value: *const u64 = stack.alloc(VALUE);
    stack.reset();
    assert_caught(value);
}

#[test]
fn a_use_after_a_shared_vector_is_dropped_is_caught() {
    let stack = SharedStack::with_capacity(64);
    let mut vec = stack.vec();
    vec.push(VALUE);
    let value = vec.as_ptr();
    drop(vec);
    assert_caught(value);
}

#[test]
fn a_use_after_a_slab_box_is_dropped_is_caught() {
    let slab = Slab::default();
    let value = ptr::from_ref(&*slab.boxed(VALUE));
    assert_caught(value);
}

#[test]
fn a_use_after_an_unload_is_caught() {
    let mut heap = StreamingHeap::with_capacity(1 << 20).unwrap();
    let segment = heap.push(End::Level, &VALUE).unwrap();
    let value: *const u64 = heap.get(segment).unwrap();
    heap.unload(segment);
    assert_caught(value);
}

#[test]
fn a_use_after_compaction_is_caught() {
    let mut heap = StreamingHeap::with_capacity(1 << 20).unwrap();
    let [hole, moved] = [(); 2].map(|()| heap.push(End::Character, &VALUE).unwrap());
    let value: *const u64 = heap.get(moved).unwrap();
    heap.unload(hole);
    heap.compact();
    assert_eq!(heap.get(moved), Some(&VALUE));
    assert_caught(value);
}

#[test]
fn a_use_after_a_stable_vector_is_cleared_is_caught() {
    let mut vec = StableVec::with_capacity(1);
    let value: *const u64 = vec.push(VALUE);
    vec.clear();
    assert_caught(value);
}

#[test]
fn an_inline_arenas_freed_blocks_are_filled_but_its_buffer_stays_open() {
    let mut buffer = [MaybeUninit::uninit(); 64];
    let arena = InlineArena::new(&mut buffer);
    let boxed = arena.boxed(VALUE);
    let value = black_box(ptr::from_ref(&*boxed));
    drop(boxed);
    assert_eq!(read(value), FREED);
}

#[test]
#[cfg(address_sanitizer)]
fn a_read_past_the_newest_value_is_caught() {
    let arena = FrameArena::default();
    let value: *const u64 = arena.lane().alloc(VALUE);
    assert_caught(value.wrapping_add(1));
}

#[test]
#[cfg(address_sanitizer)]
fn pages_that_go_back_to_the_system_are_open_for_their_next_owner() {
    unsafe extern "C" {
        safe fn __asan_address_is_poisoned(address: *const u64) -> std::ffi::c_int;
    }
    for is_dropped in [false, true] {
        // Should another test get these pages meanwhile, it closes only their first bytes.
        let mut vec = StableVec::with_capacity(1000);
        vec.extend([VALUE; 999]);
        let value: *const u64 = vec.push(VALUE);
        vec.clear();
        assert_eq!(__asan_address_is_poisoned(value), 1);
        if is_dropped {
            drop(vec);
        } else {
            vec.trim();
        }
        assert_eq!(__asan_address_is_poisoned(value), 0);
    }
}
