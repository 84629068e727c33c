//! Allocating, resizing and freeing, from the few calls that differ between allocators.
//!
//! Invariant: a request for no bytes never reaches an allocator's own calls, so each of its blocks
//! has an address that no other live block has.

use std::{alloc::Layout, ptr::NonNull};

use allocator_api2::alloc::Allocator;

use crate::{OutOfMemory, Shortage, stack::padding};

/// One of this crate's allocators. It cannot be named outside the crate. The required methods see no
/// size of zero, and count no refusal: a caller may go on to ask for less.
///
/// # Safety
/// Blocks must fit their layouts, be disjoint, and stay valid until they are given back or the
/// borrow of the allocator ends. [`Allocator::deallocate`] must be [`Self::free`].
pub unsafe trait Backing: Allocator {
    fn take(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory>;

    /// # Safety
    /// The block must be a live one of this allocator, with this layout, and must not be used again.
    unsafe fn give_back(&self, start: NonNull<u8>, layout: Layout);

    /// A pointer to the same address that is good for `new` bytes, if the block need not move.
    ///
    /// # Safety
    /// The block must be a live one of this allocator, with the layout `old`, and be aligned for
    /// `new`. If it stays, its bytes past `new` are given up.
    unsafe fn resize_in_place(
        &self,
        start: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>>;

    /// [`Self::resize`] to a larger layout of the same alignment, if that takes only a few instructions.
    /// The old size may be zero.
    ///
    /// # Safety
    /// As for [`Allocator::grow`].
    #[inline(always)]
    unsafe fn grow_at_once(
        &self,
        _start: NonNull<u8>,
        _old_size: usize,
        _new: Layout,
    ) -> Option<NonNull<u8>> {
        None
    }

    /// Describes a request that cannot be met.
    fn shortage(&self, requested: usize, shortage: Shortage) -> OutOfMemory;

    /// Notes that `error` goes to the user.
    fn count_refusal(&self, error: OutOfMemory) -> OutOfMemory;

    #[inline(always)]
    fn take_any(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if layout.size() == 0 { Ok(layout.dangling_ptr()) } else { self.take(layout) }
    }

    /// A failure is counted.
    #[inline(always)]
    fn try_allocate(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        self.take_any(layout).map_err(|error| self.count_refusal(error))
    }

    /// A failure is not counted.
    #[inline(always)]
    fn array_layout<T>(&self, len: usize) -> Result<Layout, OutOfMemory> {
        Layout::array::<T>(len)
            .map_err(|_| self.shortage(len.saturating_mul(size_of::<T>()), Shortage::Overflow))
    }

    /// A new block for `len` values. A failure is counted.
    #[inline(always)]
    fn allocate_array<T>(&self, len: usize) -> Result<NonNull<[T]>, OutOfMemory> {
        let layout = self.array_layout::<T>(len).map_err(|error| self.count_refusal(error))?;
        Ok(NonNull::slice_from_raw_parts(self.try_allocate(layout)?.cast(), len))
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
    #[inline(always)]
    fn place_filled<T: Copy>(&self, len: usize, value: T) -> Result<NonNull<[T]>, OutOfMemory> {
        let slots = self.allocate_array::<T>(len)?.cast::<T>();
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

    /// A failure is not counted.
    ///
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
                && let Some(start) = self.resize_in_place(start, old, new)
            {
                return Ok(start);
            }
            let moved = self.take_any(new)?;
            // Copying no bytes from a dangling address takes several nanoseconds.
            if kept > 0 {
                start.copy_to_nonoverlapping(moved, kept);
            }
            self.free(start, old);
            Ok(moved)
        }
    }

    /// Has `reserve` make room for `wanted` items or, if memory is short, for fewer, down to `needed`.
    /// Only the last failure is counted.
    #[inline]
    fn make_room<R>(
        &self,
        needed: usize,
        mut wanted: usize,
        mut reserve: impl FnMut(usize) -> Result<R, OutOfMemory>,
    ) -> Result<R, OutOfMemory> {
        loop {
            match reserve(wanted.max(needed)) {
                Ok(room) => return Ok(room),
                Err(_) if wanted > needed => wanted /= 2,
                Err(error) => return Err(self.count_refusal(error)),
            }
        }
    }
}

/// Makes a [`Backing`] an `allocator-api2` allocator. Collections abort the process when an
/// allocation fails, so unless `$refuse` says otherwise, it panics first.
macro_rules! impl_allocator {
    ($backing:ty) => {
        impl_allocator!($backing, $crate::error::fail);
    };
    ($backing:ty, $refuse:expr) => {
        const _: () = {
            use std::{alloc::Layout, ptr::NonNull};

            use allocator_api2::alloc::{AllocError, Allocator};
            use $crate::{OutOfMemory, backing::Backing};

            type Block = Result<NonNull<[u8]>, AllocError>;

            #[inline(always)]
            fn answer(
                from: &$backing,
                start: Result<NonNull<u8>, OutOfMemory>,
                len: usize,
            ) -> Block {
                match start {
                    Ok(start) => Ok(NonNull::slice_from_raw_parts(start, len)),
                    Err(error) => $refuse(from.count_refusal(error)),
                }
            }

            // SAFETY: blocks are disjoint, do not move with the allocator, and last as long as it
            // does. Exactly the size asked for is reported, so only the original layout fits a block.
            unsafe impl Allocator for $backing {
                #[inline]
                fn allocate(&self, layout: Layout) -> Block {
                    answer(self, self.take_any(layout), layout.size())
                }

                #[inline]
                unsafe fn deallocate(&self, start: NonNull<u8>, layout: Layout) {
                    // SAFETY: the caller's contract is the same.
                    unsafe { self.free(start, layout) }
                }

                #[inline]
                unsafe fn grow(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Block {
                    // SAFETY: the caller's contract is stricter.
                    answer(self, unsafe { self.resize(start, old, new) }, new.size())
                }

                #[inline]
                unsafe fn shrink(&self, start: NonNull<u8>, old: Layout, new: Layout) -> Block {
                    // SAFETY: the caller's contract is stricter.
                    answer(self, unsafe { self.resize(start, old, new) }, new.size())
                }
            }
        };
    };
}
pub(crate) use impl_allocator;
