//! Owned buffers from the slab and from each peer, behind one interface.
//!
//! Invariant: a `HeapBox` is the only owner of memory that its heap gave for its length.

use std::{
    alloc::Layout,
    marker::PhantomData,
    mem::MaybeUninit,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

use bevy_frame_memory::prelude::*;

use crate::heaps::{self, Heap};

/// Buffers are not filled, which would hide the allocators behind the same stores.
pub type Bytes = [MaybeUninit<u8>];

pub trait Source: Sync + 'static {
    type Buffer: DerefMut<Target = Bytes> + Send;

    fn buffer(&self, len: usize) -> Self::Buffer;
}

impl Source for Slab {
    type Buffer = SlabBox<Bytes>;

    #[inline(always)]
    fn buffer(&self, len: usize) -> Self::Buffer {
        self.boxed_from_fn(len, |_| MaybeUninit::uninit())
    }
}

/// Gives what `Box` would with `H` as the global allocator.
pub struct Boxes<H>(H);

impl<H: Heap> Source for Boxes<H> {
    type Buffer = HeapBox<H>;

    #[inline(always)]
    fn buffer(&self, len: usize) -> HeapBox<H> {
        assert!(len > 0);
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { self.0.alloc(Layout::array::<u8>(len).unwrap()) });
        HeapBox(NonNull::slice_from_raw_parts(start.unwrap().cast(), len), PhantomData)
    }
}

pub struct HeapBox<H: Heap>(NonNull<Bytes>, PhantomData<H>);

// SAFETY: it owns plain bytes, which any thread may free.
unsafe impl<H: Heap> Send for HeapBox<H> {}

impl<H: Heap> Deref for HeapBox<H> {
    type Target = Bytes;

    fn deref(&self) -> &Bytes {
        // SAFETY: the invariant.
        unsafe { self.0.as_ref() }
    }
}

impl<H: Heap> DerefMut for HeapBox<H> {
    fn deref_mut(&mut self) -> &mut Bytes {
        // SAFETY: the invariant.
        unsafe { self.0.as_mut() }
    }
}

impl<H: Heap> Drop for HeapBox<H> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the invariant.
        unsafe { H::HEAP.dealloc(self.0.as_ptr().cast(), Layout::for_value::<Bytes>(self)) }
    }
}

/// Work that the slab and each heap can do.
pub trait Work {
    type Output;

    fn with(&self, source: impl Source) -> Self::Output;
}

/// [`Work`], for the heaps to do.
pub struct InBoxes<W>(pub W);

impl<W: Work> heaps::Work for InBoxes<W> {
    type Output = W::Output;

    fn on<H: Heap>(&self) -> W::Output {
        self.0.with(Boxes(H::HEAP))
    }
}
