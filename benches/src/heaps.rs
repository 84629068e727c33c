//! General allocators as peers.
//!
//! Invariant: each pointer is written once and freed once, with the layout that it was allocated with.

use std::{
    alloc::{GlobalAlloc, Layout},
    hint::black_box,
};

use crate::race::{Contender, timed};

/// What `std::alloc::System` is.
pub const SYSTEM: &str =
    if cfg!(all(target_os = "linux", target_env = "gnu")) { "glibc" } else { "system allocator" };

/// Allocates `count` values one by one, and then frees them all, as boxes would.
pub fn allocate_then_free<'a, T: Copy + 'a>(
    heap: impl GlobalAlloc + 'a,
    count: usize,
    value: impl Fn(usize) -> T + 'a,
) -> Contender<'a> {
    const { assert!(size_of::<T>() > 0) };
    let mut live: Vec<*mut T> = Vec::with_capacity(count);
    timed(move || {
        live.extend((0..count).map(|index| {
            // SAFETY: the size is not zero, and the memory is written only if it was granted.
            unsafe {
                let slot = heap.alloc(Layout::new::<T>()).cast::<T>();
                assert!(!slot.is_null());
                slot.write(value(index));
                slot
            }
        }));
        for slot in black_box(&mut live).drain(..) {
            // SAFETY: it came from this heap with this layout, and leaves the list.
            unsafe { heap.dealloc(slot.cast(), Layout::new::<T>()) }
        }
    })
}
