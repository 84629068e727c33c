//! Owning pointers into a slab.
//!
//! Invariant: a box is the only owner of an initialised value, in memory that its slab gave for
//! exactly that value's layout.

use std::{
    alloc::Layout,
    borrow::{Borrow, BorrowMut},
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut},
    panic::UnwindSafe,
    pin::Pin,
    ptr::NonNull,
};

use super::Slab;
use crate::{OutOfMemory, backing::Backing, error::OrPanic};

/// Like a `Box`, in a [`Slab`]. The value never moves, and its block is freed when the box is dropped,
/// on whichever thread. It is as small as a reference, and may outlive the slab.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let slab = Slab::default();
/// let mut health = slab.boxed(100);
/// let name: SlabBox<str> = slab.boxed_str("ogre");
/// drop(slab);
/// *health -= 1;
/// assert_eq!(format!("{name}: {health}"), "ogre: 99");
/// ```
pub struct SlabBox<T: ?Sized>(NonNull<T>, PhantomData<T>);

// SAFETY: it owns its value as a `Box` does, and any thread may free a block.
unsafe impl<T: ?Sized + Send> Send for SlabBox<T> {}
// SAFETY: a shared box gives only shared access to its value.
unsafe impl<T: ?Sized + Sync> Sync for SlabBox<T> {}
impl<T: ?Sized> Unpin for SlabBox<T> {}
impl<T: ?Sized + UnwindSafe> UnwindSafe for SlabBox<T> {}

/// Memory from a slab that is freed at the end of the scope, even by a panic.
struct Memory(NonNull<u8>, Layout);

impl Drop for Memory {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it is made only from an allocation and its layout, by their owner.
        unsafe { Slab::give_back(self.0, self.1) }
    }
}

/// The items written so far, which are dropped if making the next one panics.
struct Written<T>(NonNull<T>, usize);

impl<T> Drop for Written<T> {
    fn drop(&mut self) {
        // SAFETY: that many items were written, and nothing else owns them.
        unsafe { NonNull::slice_from_raw_parts(self.0, self.1).drop_in_place() }
    }
}

/// Each call panics if the system is out of memory, and has a `try_` twin that returns the error.
impl Slab {
    /// Moves a value into the slab.
    #[inline(always)]
    #[track_caller]
    pub fn boxed<T>(&self, value: T) -> SlabBox<T> {
        self.try_boxed(value).or_panic()
    }

    /// [`Self::boxed`], or an error.
    #[inline(always)]
    pub fn try_boxed<T>(&self, value: T) -> Result<SlabBox<T>, OutOfMemory> {
        let start = self.try_allocate(Layout::new::<T>())?.cast();
        // SAFETY: the memory is ours, and fits a `T`.
        unsafe { start.write(value) };
        Ok(SlabBox(start, PhantomData))
    }

    /// A slice of `len` items, each made from its index.
    #[inline(always)]
    #[track_caller]
    pub fn boxed_from_fn<T>(&self, len: usize, item: impl FnMut(usize) -> T) -> SlabBox<[T]> {
        self.try_boxed_from_fn(len, item).or_panic()
    }

    /// [`Self::boxed_from_fn`], or an error.
    #[inline(always)]
    pub fn try_boxed_from_fn<T>(
        &self,
        len: usize,
        mut item: impl FnMut(usize) -> T,
    ) -> Result<SlabBox<[T]>, OutOfMemory> {
        let layout = self.array_layout::<T>(len).map_err(|error| self.count_refusal(error))?;
        let memory = Memory(self.try_allocate(layout)?, layout);
        let start = memory.0.cast::<T>();
        let mut written = Written(start, 0);
        for index in 0..len {
            // SAFETY: the memory is ours, and fits `len` items.
            unsafe { start.add(index).write(item(index)) };
            written.1 += 1;
        }
        mem::forget((written, memory));
        Ok(SlabBox(NonNull::slice_from_raw_parts(start, len), PhantomData))
    }

    /// Clones a slice into the slab.
    #[inline]
    #[track_caller]
    pub fn boxed_slice<T: Clone>(&self, items: &[T]) -> SlabBox<[T]> {
        self.try_boxed_slice(items).or_panic()
    }

    /// [`Self::boxed_slice`], or an error.
    #[inline]
    pub fn try_boxed_slice<T: Clone>(&self, items: &[T]) -> Result<SlabBox<[T]>, OutOfMemory> {
        self.try_boxed_from_fn(items.len(), |index| items[index].clone())
    }

    /// A slice of `len` clones of `value`.
    #[inline]
    #[track_caller]
    pub fn boxed_filled<T: Clone>(&self, len: usize, value: T) -> SlabBox<[T]> {
        self.try_boxed_filled(len, value).or_panic()
    }

    /// [`Self::boxed_filled`], or an error.
    #[inline]
    pub fn try_boxed_filled<T: Clone>(
        &self,
        len: usize,
        value: T,
    ) -> Result<SlabBox<[T]>, OutOfMemory> {
        self.try_boxed_from_fn(len, |_| value.clone())
    }

    /// Copies a string into the slab.
    #[inline]
    #[track_caller]
    pub fn boxed_str(&self, text: &str) -> SlabBox<str> {
        self.try_boxed_str(text).or_panic()
    }

    /// [`Self::boxed_str`], or an error.
    #[inline]
    pub fn try_boxed_str(&self, text: &str) -> Result<SlabBox<str>, OutOfMemory> {
        let bytes = ManuallyDrop::new(self.try_boxed_slice(text.as_bytes())?);
        // SAFETY: the pointer is not null. Its bytes are UTF-8, and a `str` has their layout.
        Ok(SlabBox(unsafe { NonNull::new_unchecked(bytes.0.as_ptr() as *mut str) }, PhantomData))
    }
}

impl<T> SlabBox<T> {
    /// Moves the value out, and frees its block.
    #[inline]
    pub fn into_inner(this: Self) -> T {
        let start = ManuallyDrop::new(this).0;
        let _memory = Memory(start.cast(), Layout::new::<T>());
        // SAFETY: the box owned the value, and will not drop it.
        unsafe { start.read() }
    }
}

impl<T: ?Sized> SlabBox<T> {
    /// Pins the value where it is.
    pub fn into_pin(this: Self) -> Pin<Self> {
        // SAFETY: the value does not move, and its block is neither reused nor released before it is dropped.
        unsafe { Pin::new_unchecked(this) }
    }
}

impl<T: ?Sized> Drop for SlabBox<T> {
    #[inline(always)]
    fn drop(&mut self) {
        let _memory = Memory(self.0.cast(), Layout::for_value::<T>(self));
        // SAFETY: the box owns the value, which is not used again.
        unsafe { self.0.drop_in_place() }
    }
}

impl<T: ?Sized> Deref for SlabBox<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the box owns the value.
        unsafe { self.0.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for SlabBox<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns the value, and is borrowed uniquely.
        unsafe { self.0.as_mut() }
    }
}

/// An empty slice needs no block, and so no slab.
impl<T> Default for SlabBox<[T]> {
    fn default() -> Self {
        Self(NonNull::slice_from_raw_parts(NonNull::dangling(), 0), PhantomData)
    }
}

impl<T: ?Sized> AsRef<T> for SlabBox<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> AsMut<T> for SlabBox<T> {
    fn as_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for SlabBox<T> {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: ?Sized> BorrowMut<T> for SlabBox<T> {
    fn borrow_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for SlabBox<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for SlabBox<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: ?Sized + PartialEq> PartialEq for SlabBox<T> {
    fn eq(&self, other: &Self) -> bool {
        T::eq(self, other)
    }
}

impl<T: ?Sized + Eq> Eq for SlabBox<T> {}

impl<T: ?Sized + PartialOrd> PartialOrd for SlabBox<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        T::partial_cmp(self, other)
    }
}

impl<T: ?Sized + Ord> Ord for SlabBox<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        T::cmp(self, other)
    }
}

impl<T: ?Sized + Hash> Hash for SlabBox<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}
