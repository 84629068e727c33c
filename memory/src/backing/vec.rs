//! Invariant: the vector's length never covers a slot that has not been written. The inner vector
//! is never left to allocate, since it cannot say why that failed, and may abort the process.

use std::{
    alloc::Layout,
    fmt,
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut, RangeBounds},
    ptr::NonNull,
    slice,
};

use allocator_api2::vec::{Drain, Vec};

use super::{Backing, IntoIter};
use crate::{OutOfMemory, Shortage, error::OrPanic, stack::fill};

/// A growable vector in one of this crate's allocators, with the usual methods of `Vec`. It drops
/// its own elements, so they may be of any type.
///
/// It comes from the `vec` method of a [`Region`](crate::Region), where it is called a
/// [`FrameVec`](crate::FrameVec), or of a [`SharedStack`](crate::SharedStack), an
/// [`InlineArena`](crate::InlineArena) or a [`Slab`](crate::Slab). When memory runs out its `try_`
/// calls return [`OutOfMemory`], and the others panic with the same message.
///
/// ```
/// let stack = bevy_frame_memory::SharedStack::with_capacity(64);
/// let mut depths = stack.vec();
/// depths.extend([3, 1, 2]);
/// depths.sort_unstable();
/// assert_eq!(depths, [1, 2, 3]);
/// assert!(depths.try_reserve(100).is_err());
/// ```
pub struct ArenaVec<'a, T, A: Backing>(pub(super) Vec<T, &'a A>);

/// A vector's first allocation, unless one element is larger.
const FIRST_BYTES: usize = 64;

/// Passes calls on to the inner vector. That is not exposed, because some of its other calls are
/// unsound: those that take a range, `insert`, and `into_iter` for zero-sized types.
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

impl<'a, T, A: Backing> ArenaVec<'a, T, A> {
    #[inline]
    pub(crate) fn new(backing: &'a A) -> Self {
        Self(Vec::new_in(backing))
    }

    #[inline]
    pub(crate) fn with_capacity(backing: &'a A, capacity: usize) -> Result<Self, OutOfMemory> {
        let start = backing.allocate_array::<T>(capacity)?.cast::<T>();
        // SAFETY: the memory is this allocator's, with the layout of `capacity` elements.
        Ok(Self(unsafe { Vec::from_raw_parts_in(start.as_ptr(), 0, capacity, backing) }))
    }

    #[inline]
    pub(crate) fn backing(&self) -> &'a A {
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
    #[inline]
    fn grow(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        let capacity =
            Self::doubled(self.0.capacity()).max(self.0.len().saturating_add(additional));
        // SAFETY: the block is this allocator's, and the new layout is for more of the same values.
        unsafe {
            if size_of::<T>() > 0
                && let Ok(new) = Layout::array::<T>(capacity)
                && let Some(start) = self.backing().grow_at_once(
                    self.start(),
                    self.0.capacity() * size_of::<T>(),
                    new,
                )
            {
                self.adopt(start, capacity);
                return Ok(());
            }
        }
        let (backing, len) = (self.backing(), self.0.len());
        // SAFETY: these are our parts, and nothing between the calls can panic.
        unsafe {
            let (start, capacity) =
                Self::grow_slowly(backing, self.start(), self.0.capacity(), len, additional)?;
            self.adopt(start, capacity);
        }
        Ok(())
    }

    /// It is given the parts, since a vector whose address is taken cannot stay in registers.
    ///
    /// # Safety
    /// As for [`Self::resized`].
    #[cold]
    #[inline(never)]
    unsafe fn grow_slowly(
        backing: &A,
        start: NonNull<u8>,
        capacity: usize,
        len: usize,
        needed: usize,
    ) -> Result<(NonNull<u8>, usize), OutOfMemory> {
        // SAFETY: the caller's promise. Only the last attempt can have succeeded.
        backing.make_room(needed, Self::doubled(capacity) - len, |spare| unsafe {
            Self::resized(backing, start, capacity, len, spare)
        })
    }

    #[inline(always)]
    fn doubled(capacity: usize) -> usize {
        capacity.saturating_mul(2).max(FIRST_BYTES / size_of::<T>().max(1))
    }

    #[inline(always)]
    fn start(&mut self) -> NonNull<u8> {
        // SAFETY: a vector's pointer is not null.
        unsafe { NonNull::new_unchecked(self.0.as_mut_ptr()).cast() }
    }

    /// # Safety
    /// The vector's block must have just been resized to this one, which has the layout of `capacity` values.
    #[inline(always)]
    unsafe fn adopt(&mut self, start: NonNull<u8>, capacity: usize) {
        // SAFETY: the caller's promise. The old vector is replaced without being dropped.
        let resized = unsafe {
            Vec::from_raw_parts_in(start.cast().as_ptr(), self.0.len(), capacity, self.backing())
        };
        _ = ManuallyDrop::new(mem::replace(&mut self.0, resized));
    }

    /// Resizes the block to hold exactly `spare` more elements. A failure is not counted.
    #[inline]
    fn set_spare(&mut self, spare: usize) -> Result<(), OutOfMemory> {
        let (backing, len) = (self.backing(), self.0.len());
        // SAFETY: these are our parts, and nothing between the calls can panic.
        unsafe {
            let (start, capacity) =
                Self::resized(backing, self.start(), self.0.capacity(), len, spare)?;
            self.adopt(start, capacity);
        }
        Ok(())
    }

    /// The start and capacity of a block that has the `len` values, and room for `spare` more.
    ///
    /// # Safety
    /// The arguments must be a vector's parts, and it must adopt the result.
    #[inline]
    unsafe fn resized(
        backing: &A,
        start: NonNull<u8>,
        capacity: usize,
        len: usize,
        spare: usize,
    ) -> Result<(NonNull<u8>, usize), OutOfMemory> {
        let overflow = || backing.shortage(usize::MAX, Shortage::Overflow);
        let wanted = len.checked_add(spare).ok_or_else(overflow)?;
        let (old, new) = (backing.array_layout::<T>(capacity)?, backing.array_layout::<T>(wanted)?);
        // SAFETY: the block is this allocator's, with the old layout.
        Ok((unsafe { backing.resize(start, old, new)? }, wanted))
    }

    /// [`Self::try_reserve`], with no room to spare for later growth.
    pub fn try_reserve_exact(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        if additional <= self.0.capacity() - self.0.len() {
            return Ok(());
        }
        self.set_spare(additional).map_err(|error| self.backing().count_refusal(error))
    }

    /// [`Self::try_reserve_exact`], panicking when memory runs out.
    #[track_caller]
    pub fn reserve_exact(&mut self, additional: usize) {
        self.try_reserve_exact(additional).or_panic();
    }

    /// Frees the spare room, unless that takes a new block and there is no memory for one.
    #[inline]
    pub fn shrink_to_fit(&mut self) {
        if self.0.capacity() > self.0.len() {
            _ = self.set_spare(0);
        }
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
            std::hint::cold_path();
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
        let len = self.0.len();
        assert!(index <= len, "cannot insert at {index} in a vector of {len}");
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
        fn retain(&mut self, keep: impl FnMut(&T) -> bool);
        fn retain_mut(&mut self, keep: impl FnMut(&mut T) -> bool);
        fn dedup_by(&mut self, same: impl FnMut(&mut T, &mut T) -> bool);
    }

    /// As in `Vec`.
    #[inline]
    pub fn drain(&mut self, range: impl RangeBounds<usize>) -> Drain<'_, T, &'a A> {
        // The inner vector checks one answer of the range's, and then asks again.
        self.0.drain((range.start_bound().cloned(), range.end_bound().cloned()))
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
        let (start, len) = (self.start().cast(), self.0.len());
        // SAFETY: there is now room for that many, and the length covers only those that are written.
        if unsafe { fill(start, len, promised, &mut values, |len| self.0.set_len(len)) } {
            values.try_for_each(|value| self.try_push(value))
        } else {
            Ok(())
        }
    }

    /// Lets go of the elements without dropping or freeing them, and gives the capacity too.
    #[inline]
    pub(crate) fn into_raw_parts(self) -> (NonNull<[T]>, usize) {
        let (start, len, capacity) = self.0.into_raw_parts();
        // SAFETY: a vector's pointer is not null.
        (NonNull::slice_from_raw_parts(unsafe { NonNull::new_unchecked(start) }, len), capacity)
    }
}

impl<A: Backing> ArenaVec<'_, u8, A> {
    /// Appends all of `bytes`, or none.
    #[inline]
    pub(crate) fn try_append_bytes(&mut self, bytes: &[u8]) -> Result<(), OutOfMemory> {
        self.try_reserve(bytes.len())?;
        // SAFETY: there is now room for them, and they are written before the length covers them.
        unsafe {
            self.0
                .as_mut_ptr()
                .add(self.0.len())
                .copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.0.set_len(self.0.len() + bytes.len());
        }
        Ok(())
    }
}

impl<T: Clone, A: Backing> Clone for ArenaVec<'_, T, A> {
    #[track_caller]
    fn clone(&self) -> Self {
        let mut copy = Self::with_capacity(self.backing(), self.len()).or_panic();
        copy.extend_from_slice(self);
        copy
    }
}

impl<T, A: Backing> Deref for ArenaVec<'_, T, A> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, A: Backing> DerefMut for ArenaVec<'_, T, A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T, A: Backing> AsRef<[T]> for ArenaVec<'_, T, A> {
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T, A: Backing> Extend<T> for ArenaVec<'_, T, A> {
    #[inline]
    #[track_caller]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.try_extend(values).or_panic();
    }
}

impl<'a, T: Copy + 'a, A: Backing> Extend<&'a T> for ArenaVec<'_, T, A> {
    #[inline]
    #[track_caller]
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, values: I) {
        self.extend(values.into_iter().copied());
    }
}

impl<'a, T, A: Backing> IntoIterator for ArenaVec<'a, T, A> {
    type Item = T;
    type IntoIter = IntoIter<'a, T, A>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIter::new(self)
    }
}

impl<'a, T, A: Backing> IntoIterator for &'a ArenaVec<'_, T, A> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T, A: Backing> IntoIterator for &'a mut ArenaVec<'_, T, A> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<T: PartialEq, A: Backing, Other: AsRef<[T]> + ?Sized> PartialEq<Other> for ArenaVec<'_, T, A> {
    fn eq(&self, other: &Other) -> bool {
        self.0[..] == *other.as_ref()
    }
}

impl<T: fmt::Debug, A: Backing> fmt::Debug for ArenaVec<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
