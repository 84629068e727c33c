//! Owning pointers into an inline arena.
//!
//! Invariant: a box is the only owner of an initialised value, in a block of its arena that has
//! exactly that value's layout.

use std::{
    alloc::Layout,
    fmt,
    marker::PhantomData,
    mem::ManuallyDrop,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

use super::InlineArena;
use crate::{OutOfMemory, backing::Backing, error::OrPanic};

/// Like a `Box`, in an [`InlineArena`]. It drops its value, and frees its block even if that panics.
///
/// ```
/// let mut buffer = [std::mem::MaybeUninit::uninit(); 64];
/// let arena = bevy_frame_memory::InlineArena::new(&mut buffer);
/// let mut seen = arena.boxed_filled(3, false);
/// seen[1] = true;
/// assert_eq!(*seen, [false, true, false]);
/// ```
pub struct InlineBox<'a, T: ?Sized> {
    value: NonNull<T>,
    arena: &'a InlineArena<'a>,
    owns: PhantomData<T>,
}

/// A block that is freed at the end of the scope, even by a panic.
struct Block<'a>(&'a InlineArena<'a>, NonNull<u8>, Layout);

impl Drop for Block<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it is made only from a box's block and layout, as the box ends.
        unsafe { self.0.free(self.1, self.2) }
    }
}

impl InlineArena<'_> {
    /// Moves `value` into the arena.
    #[inline]
    #[track_caller]
    pub fn boxed<T>(&self, value: T) -> InlineBox<'_, T> {
        self.try_boxed(value).or_panic()
    }

    /// [`Self::boxed`], returning an error when memory runs out.
    #[inline]
    pub fn try_boxed<T>(&self, value: T) -> Result<InlineBox<'_, T>, OutOfMemory> {
        let slot = self.try_allocate(Layout::new::<T>())?.cast::<T>();
        // SAFETY: the block is fresh, and fits a `T`.
        unsafe { slot.write(value) };
        Ok(InlineBox { value: slot, arena: self, owns: PhantomData })
    }

    /// Copies `values` into the arena.
    #[inline]
    #[track_caller]
    pub fn boxed_slice<T: Copy>(&self, values: &[T]) -> InlineBox<'_, [T]> {
        self.try_boxed_slice(values).or_panic()
    }

    /// [`Self::boxed_slice`], returning an error when memory runs out.
    #[inline]
    pub fn try_boxed_slice<T: Copy>(
        &self,
        values: &[T],
    ) -> Result<InlineBox<'_, [T]>, OutOfMemory> {
        Ok(InlineBox { value: self.place_slice(values)?, arena: self, owns: PhantomData })
    }

    /// A slice of `len` copies of `value`.
    #[inline]
    #[track_caller]
    pub fn boxed_filled<T: Copy>(&self, len: usize, value: T) -> InlineBox<'_, [T]> {
        self.try_boxed_filled(len, value).or_panic()
    }

    /// [`Self::boxed_filled`], returning an error when memory runs out.
    #[inline]
    pub fn try_boxed_filled<T: Copy>(
        &self,
        len: usize,
        value: T,
    ) -> Result<InlineBox<'_, [T]>, OutOfMemory> {
        Ok(InlineBox { value: self.place_filled(len, value)?, arena: self, owns: PhantomData })
    }
}

impl<T> InlineBox<'_, T> {
    /// Moves the value out, and frees its block.
    #[inline]
    pub fn into_inner(this: Self) -> T {
        let this = ManuallyDrop::new(this);
        let _block = Block(this.arena, this.value.cast(), Layout::new::<T>());
        // SAFETY: the box owned the value, and will not drop it.
        unsafe { this.value.read() }
    }
}

impl<T: ?Sized> Drop for InlineBox<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let _block = Block(self.arena, self.value.cast(), Layout::for_value::<T>(self));
        // SAFETY: the box owns the value, which is not used again.
        unsafe { self.value.drop_in_place() }
    }
}

impl<T: ?Sized> Deref for InlineBox<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box owns the value.
        unsafe { self.value.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for InlineBox<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns the value, and is borrowed uniquely.
        unsafe { self.value.as_mut() }
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for InlineBox<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}
