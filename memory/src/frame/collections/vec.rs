//! The vector, in a region.
//!
//! Invariant: a finished vector's elements lie in memory that lasts as long as the region's.

use std::{mem::needs_drop, ptr::NonNull};

use crate::{ArenaVec, OutOfMemory, Region, error::OrPanic};

/// A growable vector in a [`Region`]. [`ArenaVec`] has its methods.
///
/// While it is its region's newest allocation it grows in place, for as long as the bytes after it
/// are free, and dropping it frees its memory at once.
///
/// ```
/// # let arena = bevy_frame_memory::FrameArena::default();
/// # let frame = arena.lane();
/// let mut depths = frame.vec();
/// depths.extend([3, 1, 2]);
/// depths.sort_unstable();
/// assert_eq!(depths, [1, 2, 3]);
/// ```
pub type FrameVec<'r, T> = ArenaVec<'r, T, Region<'r>>;

impl Region<'_> {
    /// An empty vector, which allocates when it is first added to.
    #[inline]
    pub fn vec<T>(&self) -> FrameVec<'_, T> {
        ArenaVec::new(self)
    }

    /// An empty vector with room for `capacity` elements.
    #[inline]
    #[track_caller]
    pub fn vec_with_capacity<T>(&self, capacity: usize) -> FrameVec<'_, T> {
        self.try_vec_with_capacity(capacity).or_panic()
    }

    /// [`Self::vec_with_capacity`], returning an error when memory runs out.
    #[inline]
    pub fn try_vec_with_capacity<T>(
        &self,
        capacity: usize,
    ) -> Result<FrameVec<'_, T>, OutOfMemory> {
        ArenaVec::with_capacity(self, capacity)
    }
}

impl<'r, T> FrameVec<'r, T> {
    /// Finishes the vector, and frees its spare room. A type with a destructor is refused when the
    /// program is built: for those see [`Region::alloc_iter`] and [`Lane::keep_vec`](crate::Lane::keep_vec).
    #[inline]
    pub fn into_slice(self) -> &'r mut [T] {
        const {
            assert!(
                !needs_drop::<T>(),
                "this type has a destructor: use `alloc_iter` or `keep_vec`"
            )
        };
        // SAFETY: the vector has let go of its elements, whose memory outlasts the borrow of the region.
        unsafe { self.into_raw().as_mut() }
    }

    /// Lets go of the elements without dropping or freeing them.
    #[inline]
    pub(in crate::frame) fn into_raw(self) -> NonNull<[T]> {
        let (region, (values, capacity)) = (self.backing(), self.into_raw_parts());
        let spare = (capacity - values.len()) * size_of::<T>();
        // SAFETY: the spare room follows the values, and was the vector's to give up.
        unsafe { region.room.free(values.cast::<T>().add(values.len()).cast(), spare) };
        values
    }
}
