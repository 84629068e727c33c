//! The allocators, behind one interface.

use std::{alloc::Layout, marker::PhantomData, ptr::NonNull};

use bevy_frame_memory::{allocator_api2::alloc::Allocator, prelude::*};
use bumpalo::Bump;
use thread_local::ThreadLocal;

use super::traces::{Life, Request, Task};
use crate::heaps::Heap;

pub trait Memory: Send + Sync {
    /// Whether a request must be freed by itself.
    fn frees(request: &Request) -> bool;

    /// Makes one task's requests, and gives each block to `granted`.
    fn allocate(&self, task: &Task, granted: impl FnMut(&Request, NonNull<u8>));

    /// # Safety
    /// The block must have been granted with this layout, for a request that [`Self::frees`], and not be used again.
    unsafe fn free(&self, _start: NonNull<u8>, _layout: Layout) {}

    fn end_frame(&mut self) {}
}

/// The frame arena, and a slab for what outlives its frame.
#[derive(Default)]
pub struct Ours<const HAS_LASTING_DATA: bool> {
    arena: FrameArena,
    slab: Slab,
}

impl<const HAS_LASTING_DATA: bool> Ours<HAS_LASTING_DATA> {
    #[inline(always)]
    fn allocate_in(
        &self,
        region: &Region<'_>,
        task: &Task,
        mut granted: impl FnMut(&Request, NonNull<u8>),
    ) {
        for request in &task.requests {
            let block = if Self::frees(request) {
                self.slab.allocate(request.layout)
            } else {
                region.allocator().allocate(request.layout)
            };
            granted(request, block.expect("there is no limit").cast());
        }
    }
}

impl<const HAS_LASTING_DATA: bool> Memory for Ours<HAS_LASTING_DATA> {
    #[inline(always)]
    fn frees(request: &Request) -> bool {
        HAS_LASTING_DATA && matches!(request.life, Life::Lasting(_))
    }

    #[inline(always)]
    fn allocate(&self, task: &Task, granted: impl FnMut(&Request, NonNull<u8>)) {
        let lane = self.arena.lane();
        if task.scope {
            lane.scope(|scratch| self.allocate_in(scratch, task, granted));
        } else {
            self.allocate_in(&lane, task, granted);
        }
    }

    #[inline(always)]
    unsafe fn free(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.slab.deallocate(start, layout) }
    }

    fn end_frame(&mut self) {
        self.arena.reset();
        if HAS_LASTING_DATA {
            self.slab.end_frame();
        }
    }
}

#[derive(Default)]
pub struct Bumps(ThreadLocal<Bump>);

impl Memory for Bumps {
    #[inline(always)]
    fn frees(_: &Request) -> bool {
        false
    }

    #[inline(always)]
    fn allocate(&self, task: &Task, mut granted: impl FnMut(&Request, NonNull<u8>)) {
        let bump = self.0.get_or_default();
        task.requests
            .iter()
            .for_each(|request| granted(request, bump.alloc_layout(request.layout)));
    }

    fn end_frame(&mut self) {
        self.0.iter_mut().for_each(Bump::reset);
    }
}

pub struct General<H>(pub PhantomData<fn() -> H>);

impl<H: Heap> Memory for General<H> {
    #[inline(always)]
    fn frees(_: &Request) -> bool {
        true
    }

    #[inline(always)]
    fn allocate(&self, task: &Task, mut granted: impl FnMut(&Request, NonNull<u8>)) {
        for request in &task.requests {
            // SAFETY: a request's size is not zero.
            granted(
                request,
                NonNull::new(unsafe { H::HEAP.alloc(request.layout) }).expect("there is no limit"),
            );
        }
    }

    #[inline(always)]
    unsafe fn free(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { H::HEAP.dealloc(start.as_ptr(), layout) }
    }
}
