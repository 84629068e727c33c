//! A general allocator behind a collection, as it would be if it were the global one.

use std::{alloc::Layout, marker::PhantomData, ptr::NonNull};

use bevy_frame_memory::allocator_api2::alloc::{AllocError, Allocator};

use super::Heap;

pub struct Adapter<H>(PhantomData<H>);

impl<H> Default for Adapter<H> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

#[inline(always)]
fn granted(start: *mut u8, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
    Ok(NonNull::slice_from_raw_parts(NonNull::new(start).ok_or(AllocError)?, layout.size()))
}

// SAFETY: each call is passed to the one heap, once the layouts that it does not take are ruled out.
unsafe impl<H: Heap> Allocator for Adapter<H> {
    #[inline(always)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        assert!(layout.size() > 0);
        // SAFETY: the size is not zero.
        granted(unsafe { H::HEAP.alloc(layout) }, layout)
    }

    #[inline(always)]
    unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { H::HEAP.dealloc(start.as_ptr(), layout) }
    }

    #[inline(always)]
    unsafe fn grow(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<[u8]>, AllocError> {
        assert_eq!(old.align(), new.align());
        // SAFETY: the caller's promise, and the alignment stays as it was.
        granted(unsafe { H::HEAP.realloc(start.as_ptr(), old, new.size()) }, new)
    }
}
