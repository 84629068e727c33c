//! Invariant: the vector's length never covers a slot that has not been written.

use std::{
    fmt,
    mem::needs_drop,
    ops::{Deref, DerefMut, RangeBounds},
    ptr::NonNull,
    slice,
};

use allocator_api2::vec::{Drain, Vec};

use super::IntoIter;

use crate::{OutOfMemory, Region, error::OrPanic};

/// A growable vector in a [`Region`], with the usual methods of `Vec`. It drops its own elements, so
/// they may be of any type.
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
#[derive(Clone)]
pub struct FrameVec<'r, T>(pub(super) Vec<T, &'r Region<'r>>);

impl Region<'_> {
    /// An empty vector, which allocates when it is first added to.
    #[inline]
    pub fn vec<T>(&self) -> FrameVec<'_, T> {
        FrameVec(Vec::new_in(self))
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
        let start = self.allocate_array::<T>(capacity)?.cast::<T>();
        // SAFETY: the memory is this allocator's, with the layout of `capacity` elements.
        Ok(FrameVec(unsafe { Vec::from_raw_parts_in(start.as_ptr(), 0, capacity, self) }))
    }
}

/// A vector's first allocation, unless one element is larger.
const FIRST_BYTES: usize = 64;

/// Passes calls on to the inner vector. That is not exposed, because its own `IntoIter` is unsound
/// for zero-sized types.
macro_rules! as_in_vec {
    ($(fn $name:ident(&self) -> $result:ty;)+) => {$(
        /// As in `Vec`.
        #[inline]
        pub fn $name(&self) -> $result {
            self.0.$name()
        }
    )+};
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)?) $(-> $result:ty)?;)+) => {$(
        /// As in `Vec`.
        #[inline]
        pub fn $name(&mut self $(, $argument: $type)?) $(-> $result)? {
            self.0.$name($($argument)?)
        }
    )+};
}

impl<'r, T> FrameVec<'r, T> {
    pub(in crate::frame) fn region(&self) -> &'r Region<'r> {
        self.0.allocator()
    }

    /// Makes room for at least `additional` more elements, or returns an error and changes nothing.
    #[inline]
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        if additional <= self.0.capacity() - self.0.len() {
            return Ok(());
        }
        self.grow(additional)
    }

    /// Doubles the capacity or, near a limit, takes what it can get.
    #[inline(never)]
    fn grow(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        let doubled = self.0.capacity().saturating_mul(2).max(FIRST_BYTES / size_of::<T>().max(1));
        self.region().make_room(additional, doubled - self.0.len(), size_of::<T>(), |more| {
            self.0.try_reserve_exact(more)
        })
    }

    /// [`Self::try_reserve`], panicking when memory runs out.
    #[inline]
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        self.try_reserve(additional).or_panic();
    }

    /// Appends `value`.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, value: T) {
        self.try_push(value).or_panic();
    }

    /// [`Self::push`], dropping the value and returning an error when memory runs out.
    #[inline]
    pub fn try_push(&mut self, value: T) -> Result<(), OutOfMemory> {
        let len = self.0.len();
        if len == self.0.capacity() {
            self.grow(1)?;
        }
        // SAFETY: the slot is within the capacity, and is written before the length covers it.
        unsafe {
            self.0.as_mut_ptr().add(len).write(value);
            self.0.set_len(len + 1);
        }
        Ok(())
    }

    /// Puts `value` at `index`, and moves the later elements up. To get an error instead of a panic when
    /// memory runs out, here and in the next two methods, call [`Self::try_reserve`] first.
    #[track_caller]
    pub fn insert(&mut self, index: usize, value: T) {
        self.reserve(1);
        self.0.insert(index, value);
    }

    /// Appends a clone of `values`.
    #[inline]
    #[track_caller]
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Clone,
    {
        self.extend(values.iter().cloned());
    }

    /// Cuts the vector to `len` elements, or fills it up to that with clones of `value`.
    #[inline]
    #[track_caller]
    pub fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.truncate(len);
        self.extend((self.0.len()..len).map(|_| value.clone()));
    }

    as_in_vec! {
        fn as_slice(&self) -> &[T];
        fn capacity(&self) -> usize;
    }
    as_in_vec! {
        fn as_mut_slice(&mut self) -> &mut [T];
        fn pop(&mut self) -> Option<T>;
        fn remove(&mut self, index: usize) -> T;
        fn swap_remove(&mut self, index: usize) -> T;
        fn truncate(&mut self, len: usize);
        fn clear(&mut self);
        fn shrink_to_fit(&mut self);
        fn retain(&mut self, keep: impl FnMut(&T) -> bool);
        fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool);
        fn dedup_by(&mut self, same: impl FnMut(&mut T, &mut T) -> bool);
        fn drain(&mut self, range: impl RangeBounds<usize>) -> Drain<'_, T, &'r Region<'r>>;
    }

    /// As in `Vec`.
    pub fn dedup(&mut self)
    where
        T: PartialEq,
    {
        self.0.dedup();
    }

    /// Appends `values`, until they end or memory runs out.
    #[inline]
    pub fn try_extend(&mut self, values: impl IntoIterator<Item = T>) -> Result<(), OutOfMemory> {
        let mut values = values.into_iter();
        let promised = values.size_hint().0;
        self.try_reserve(promised)?;
        // SAFETY: there is now room for that many.
        if unsafe { self.fill(&mut values, promised) } {
            values.try_for_each(|value| self.try_push(value))
        } else {
            Ok(())
        }
    }

    /// Appends up to `count` values, with no check for room, so that the loop vectorises. Returns
    /// whether there were that many.
    ///
    /// # Safety
    /// There must be room for `count` more.
    #[inline]
    unsafe fn fill(&mut self, values: &mut impl Iterator<Item = T>, count: usize) -> bool {
        /// Sets the length, also if the iterator panics.
        struct Written<'a, 'r, T>(&'a mut Vec<T, &'r Region<'r>>, usize);
        impl<T> Drop for Written<'_, '_, T> {
            #[inline]
            fn drop(&mut self) {
                // SAFETY: the count goes up only after a slot within the capacity is written.
                unsafe { self.0.set_len(self.1) }
            }
        }

        let (start, len) = (self.0.as_mut_ptr(), self.0.len());
        let mut written = Written(&mut self.0, len);
        for _ in 0..count {
            let Some(value) = values.next() else { return false };
            // SAFETY: the slot is past the length, and the caller vouches that it is within the capacity.
            unsafe { start.add(written.1).write(value) };
            written.1 += 1;
        }
        true
    }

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
        let (start, len, capacity, region) = self.0.into_raw_parts_with_alloc();
        // SAFETY: a vector's pointer is not null, and its spare room is its own to give up.
        unsafe {
            let start = NonNull::new_unchecked(start);
            region.room.free(start.add(len).cast(), (capacity - len) * size_of::<T>());
            NonNull::slice_from_raw_parts(start, len)
        }
    }
}

impl<T> Deref for FrameVec<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for FrameVec<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T> AsRef<[T]> for FrameVec<'_, T> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Extend<T> for FrameVec<'_, T> {
    #[inline]
    #[track_caller]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.try_extend(values).or_panic();
    }
}

impl<'a, T: Copy + 'a> Extend<&'a T> for FrameVec<'_, T> {
    #[inline]
    #[track_caller]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, values: I) {
        self.extend(values.into_iter().copied());
    }
}

impl<'r, T> IntoIterator for FrameVec<'r, T> {
    type Item = T;
    type IntoIter = IntoIter<'r, T>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIter::new(self)
    }
}

impl<'a, T> IntoIterator for &'a FrameVec<'_, T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut FrameVec<'_, T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<T: PartialEq, Other: AsRef<[T]> + ?Sized> PartialEq<Other> for FrameVec<'_, T> {
    fn eq(&self, other: &Other) -> bool {
        self.0[..] == *other.as_ref()
    }
}

impl<T: fmt::Debug> fmt::Debug for FrameVec<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
