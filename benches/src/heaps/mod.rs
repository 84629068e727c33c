//! General allocators as peers.
//!
//! Invariant: each pointer is written once and freed once, with the layout that it was allocated with.

mod adapter;
#[cfg(feature = "peers")]
mod tcmalloc;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    hint::black_box,
};

use crate::race::{Contender, timed};
pub use adapter::Adapter;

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

/// A general allocator, whose value holds no state.
pub trait Heap: GlobalAlloc + Sync + 'static {
    const HEAP: Self;
}

impl Heap for System {
    const HEAP: Self = Self;
}

#[cfg(feature = "peers")]
impl Heap for mimalloc::MiMalloc {
    const HEAP: Self = Self;
}

#[cfg(all(feature = "peers", not(target_env = "msvc")))]
impl Heap for tikv_jemallocator::Jemalloc {
    const HEAP: Self = Self;
}

#[cfg(feature = "peers")]
impl Heap for tcmalloc::TcMalloc {
    const HEAP: Self = Self;
}

/// The general allocator that is fastest on small requests, of those in this build.
#[cfg(feature = "peers")]
pub type Fastest = mimalloc::MiMalloc;
#[cfg(not(feature = "peers"))]
pub type Fastest = System;

pub const FASTEST: &str = if cfg!(feature = "peers") { "mimalloc" } else { SYSTEM };

/// Something that is compiled anew for each heap, so that no call to it is indirect.
pub trait Work {
    type Output;

    fn on<H: Heap>(&self) -> Self::Output;
}

pub type Start<W> = fn(&W) -> <W as Work>::Output;

/// The name of each heap that this build and machine have, and a call that gives it the work.
pub fn all<W: Work>() -> Vec<(&'static str, Start<W>)> {
    let heaps: [Option<(_, Start<W>)>; _] = [
        Some((SYSTEM, W::on::<System>)),
        #[cfg(feature = "peers")]
        Some(("mimalloc", W::on::<mimalloc::MiMalloc>)),
        #[cfg(all(feature = "peers", not(target_env = "msvc")))]
        Some(("jemalloc", W::on::<tikv_jemallocator::Jemalloc>)),
        #[cfg(feature = "peers")]
        tcmalloc::load().then_some(("tcmalloc", W::on::<tcmalloc::TcMalloc>)),
    ];
    heaps.into_iter().flatten().collect()
}

/// Does `work` on the heap of this name, if it is one of [`all`].
pub fn on_named<W: Work>(name: &str, work: &W) -> Option<W::Output> {
    all().into_iter().find(|&(known, _)| known == name).map(|(_, start)| start(work))
}
