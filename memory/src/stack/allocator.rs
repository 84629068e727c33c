//! What turns a stack over one fixed block into an `allocator-api2` allocator.
//!
//! Invariant: a request for no bytes never reaches a [`Stack`], so each of its blocks has an address
//! that no other live block has.

use std::{alloc::Layout, mem::ManuallyDrop, ptr::NonNull};

use allocator_api2::{alloc::Allocator, vec::Vec};

use super::padding;
use crate::{OutOfMemory, Shortage};

/// An allocator that can resize and reclaim its newest block. The required methods see no size of zero.
///
/// # Safety
/// Blocks must fit their layouts, be disjoint, and stay valid until they are given back or the
/// borrow of the stack ends.
pub(crate) unsafe trait Stack {
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, Shortage>;

    /// # Safety
    /// The block must be a live one of this stack, with this layout, and must not be used again.
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout);

    /// A pointer to the same address that is good for `new` bytes, if the block need not move.
    ///
    /// # Safety
    /// The block must be a live one of this stack, of `old` bytes. Those past `new` are given up.
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: usize,
        new: usize,
    ) -> Option<NonNull<u8>>;

    /// Counts a refusal, and describes it.
    fn refuse(&self, requested: usize, shortage: Shortage) -> OutOfMemory;

    #[inline]
    fn try_allocate(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if layout.size() == 0 {
            return Ok(layout.dangling_ptr());
        }
        self.take(layout).map_err(|shortage| self.refuse(layout.size(), shortage))
    }

    #[inline]
    fn array_layout<T>(&self, len: usize) -> Result<Layout, OutOfMemory> {
        Layout::array::<T>(len)
            .map_err(|_| self.refuse(len.saturating_mul(size_of::<T>()), Shortage::Overflow))
    }

    /// A new block that holds a copy of `values`.
    #[inline]
    fn place_slice<T: Copy>(&self, values: &[T]) -> Result<NonNull<[T]>, OutOfMemory> {
        let slots = self.try_allocate(Layout::for_value(values))?.cast::<T>();
        // SAFETY: the block is fresh, and fits that many values.
        unsafe { slots.as_ptr().copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        Ok(NonNull::slice_from_raw_parts(slots, values.len()))
    }

    /// A new block that holds `len` copies of `value`.
    #[inline]
    fn place_filled<T: Copy>(&self, len: usize, value: T) -> Result<NonNull<[T]>, OutOfMemory> {
        let slots = self.try_allocate(self.array_layout::<T>(len)?)?.cast::<T>();
        if size_of::<T>() > 0 {
            // SAFETY: the block is fresh, and has `len` slots.
            (0..len).for_each(|index| unsafe { slots.add(index).write(value) });
        }
        Ok(NonNull::slice_from_raw_parts(slots, len))
    }

    /// # Safety
    /// As for [`Allocator::deallocate`].
    #[inline]
    unsafe fn free(&self, start: NonNull<u8>, layout: Layout) {
        if layout.size() > 0 {
            // SAFETY: it has bytes, so it came from `take`, and the caller gives it up.
            unsafe { self.give_back(start, layout) }
        }
    }

    /// # Safety
    /// As for [`Allocator::grow`], without the condition on the sizes.
    #[inline]
    unsafe fn resize(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Result<NonNull<u8>, OutOfMemory> {
        let kept = old.size().min(new.size());
        // SAFETY: the caller owns the old block, and gives it up. The new one is fresh.
        unsafe {
            if kept > 0
                && padding(start.addr().get(), new.align()) == 0
                && let Some(start) = self.resize_in_place(start, old.size(), new.size())
            {
                return Ok(start);
            }
            let moved = self.try_allocate(new)?;
            start.copy_to_nonoverlapping(moved, kept);
            self.free(start, old);
            Ok(moved)
        }
    }

    /// The vector's own `try_reserve_exact` cannot report why it failed, so this grows it from outside.
    fn grow_vec<'s, T>(vec: &mut Vec<T, &'s Self>, additional: usize) -> Result<(), OutOfMemory>
    where
        &'s Self: Allocator,
    {
        let (stack, len) = (*vec.allocator(), vec.len());
        if additional <= vec.capacity() - len {
            return Ok(());
        }
        let capacity = len
            .checked_add(additional)
            .ok_or_else(|| stack.refuse(usize::MAX, Shortage::Overflow))?;
        let old = stack.array_layout::<T>(vec.capacity())?;
        let new = stack.array_layout::<T>(capacity)?;
        // SAFETY: the vector's block is this stack's, with the old layout. Once its values have
        // moved, the old vector is replaced without being dropped, and nothing between can panic.
        unsafe {
            let start = stack.resize(NonNull::new_unchecked(vec.as_mut_ptr()).cast(), old, new)?;
            let grown = Vec::from_raw_parts_in(start.cast().as_ptr(), len, capacity, stack);
            _ = ManuallyDrop::new(std::mem::replace(vec, grown));
        }
        Ok(())
    }
}

/// Makes a reference to a [`Stack`] an allocator. Collections abort the process when an allocation
/// fails, so it panics first.
macro_rules! impl_allocator {
    ($stack:ty) => {
        const _: () = {
            use std::{alloc::Layout, ptr::NonNull};

            use allocator_api2::alloc::{AllocError, Allocator};
            use $crate::{error::OrPanic, stack::Stack};

            type Block = Result<NonNull<[u8]>, AllocError>;

            // SAFETY: a `Stack`'s blocks are disjoint, and valid while it is borrowed.
            unsafe impl Allocator for &$stack {
                #[inline]
                fn allocate(&self, layout: Layout) -> Block {
                    let start = self.try_allocate(layout).or_panic();
                    Ok(NonNull::slice_from_raw_parts(start, layout.size()))
                }

                #[inline]
                unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
                    // SAFETY: the caller's contract is the same.
                    unsafe { self.free(start, layout) }
                }

                #[inline]
                unsafe fn grow(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Block {
                    // SAFETY: the caller's contract is stricter.
                    let start = unsafe { self.resize(start, old, new) }.or_panic();
                    Ok(NonNull::slice_from_raw_parts(start, new.size()))
                }

                #[inline]
                unsafe fn shrink(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Block {
                    // SAFETY: the caller's contract is stricter.
                    let start = unsafe { self.resize(start, old, new) }.or_panic();
                    Ok(NonNull::slice_from_raw_parts(start, new.size()))
                }
            }
        };
    };
}
pub(crate) use impl_allocator;
