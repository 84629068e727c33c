//! Invariant: the first `len` values are initialised, and the places of the first `ready`, which
//! include them, are committed.

use std::{
    fmt,
    marker::PhantomData,
    mem,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

use web_time::Instant;

use super::{PageSettings, Pages, RecentPeak};
use crate::{OutOfMemory, Shortage, error::OrPanic, poison, stack::fill};

/// A growable array whose elements never move. It reserves address space for the most that it may
/// hold, so growing copies nothing, and takes memory only as it is filled.
///
/// ```
/// use bevy_frame_memory::StableVec;
///
/// let mut ids = StableVec::with_capacity(100_000_000);
/// let first: *const u32 = ids.push(0);
/// ids.extend(1..100_000);
/// assert_eq!(first, ids.as_ptr());
/// ```
pub struct StableVec<T> {
    pages: Pages,
    len: usize,
    capacity: usize,
    /// The values that there is memory for, at most `capacity`.
    ready: usize,
    /// The greatest length that it has shrunk from in this frame.
    frame_peak: usize,
    recent: RecentPeak,
    values: PhantomData<T>,
}

impl<T> StableVec<T> {
    /// An array of at most `capacity` values, with the default settings.
    ///
    /// # Panics
    /// If the system refuses the address space.
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::try_with_capacity(capacity).or_panic()
    }

    /// [`Self::with_capacity`], returning an error.
    pub fn try_with_capacity(capacity: usize) -> Result<Self, OutOfMemory> {
        Self::new(capacity, PageSettings::default())
    }

    /// An array of at most `capacity` values, unless the system refuses the address space.
    pub fn new(capacity: usize, settings: PageSettings) -> Result<Self, OutOfMemory> {
        let bytes = capacity.saturating_mul(size_of::<T>());
        let pages = Pages::new(bytes, align_of::<T>(), settings)
            .map_err(|shortage| out_of_memory(bytes, 0, shortage))?;
        let recent = RecentPeak::new(settings.trim(), Instant::now());
        let ready = Self::values_in(pages.committed(), capacity);
        // What was pre-faulted counts as needed, so that it is kept.
        let frame_peak = if settings.prefault { capacity } else { 0 };
        Ok(Self { pages, len: 0, capacity, ready, frame_peak, recent, values: PhantomData })
    }

    /// The most values that it can hold.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes of memory behind it.
    pub fn committed(&self) -> usize {
        self.pages.committed()
    }

    /// Adds `value` at the end.
    ///
    /// # Panics
    /// If it is full, or the system has no memory.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, value: T) -> &mut T {
        self.try_push(value).or_panic()
    }

    /// [`Self::push`], returning an error. To keep the value in that case, call [`Self::try_reserve`] first.
    #[inline]
    pub fn try_push(&mut self, value: T) -> Result<&mut T, OutOfMemory> {
        let len = self.len;
        if len == self.ready {
            std::hint::cold_path();
            self.try_reserve(1)?;
        }
        // SAFETY: the place is committed, aligned and past the values, and is now counted among them.
        unsafe {
            let mut place = self.start().add(len);
            poison::open(place.cast(), size_of::<T>());
            place.write(value);
            self.len = len + 1;
            Ok(place.as_mut())
        }
    }

    /// Takes the memory for `extra` more values, so that pushing them cannot fail before the next trim.
    pub fn try_reserve(&mut self, extra: usize) -> Result<(), OutOfMemory> {
        let (requested, used) = (extra.saturating_mul(size_of::<T>()), size_of_val(&**self));
        let refuse = |shortage| out_of_memory(requested, used, shortage);
        if extra > self.capacity - self.len {
            return Err(refuse(Shortage::Limit(self.pages.len())));
        }
        let end = (used + requested).next_multiple_of(self.pages.granule()).min(self.pages.len());
        if extra > self.ready - self.len {
            self.pages.commit(self.ready * size_of::<T>()..end).map_err(refuse)?;
            self.ready = Self::values_in(end, self.capacity);
        }
        Ok(())
    }

    fn values_in(bytes: usize, most: usize) -> usize {
        bytes.checked_div(size_of::<T>()).map_or(most, |values| values.min(most))
    }

    /// Takes the last value.
    pub fn pop(&mut self) -> Option<T> {
        let last = self.len.checked_sub(1)?;
        // SAFETY: the value is initialised, and no longer counted.
        unsafe {
            let place = self.cut_to(last).cast::<T>();
            let value = place.read();
            poison::free(place.cast(), size_of::<T>());
            Some(value)
        }
    }

    /// Drops the values after the first `len`.
    pub fn truncate(&mut self, len: usize) {
        // SAFETY: the values are initialised and no longer counted, even if a destructor panics.
        unsafe {
            let rest = self.cut_to(len.min(self.len));
            rest.drop_in_place();
            poison::free(rest.cast(), rest.len() * size_of::<T>());
        }
    }

    /// Drops every value.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Trims as the policy says. Call it once a frame.
    pub fn end_frame(&mut self) {
        let peak = mem::take(&mut self.frame_peak).max(self.len);
        let kept = self.recent.observe(peak, Instant::now());
        self.keep(kept);
    }

    /// Gives the system every idle page now, whatever the policy.
    pub fn trim(&mut self) {
        self.keep(self.len);
    }

    fn keep(&mut self, values: usize) {
        let values = values.max(self.len);
        let kept = values * size_of::<T>();
        if self.pages.committed() >= kept + self.pages.granule() {
            self.ready = self.ready.min(values);
            // SAFETY: no value is there, and `ready` no longer covers it.
            unsafe { self.pages.decommit(kept..self.pages.len(), usize::MAX) };
        }
    }

    /// Stops counting the values from `len`, which is at most the length, and returns them.
    #[inline]
    fn cut_to(&mut self, len: usize) -> NonNull<[T]> {
        let rest = NonNull::from(&mut self[len..]);
        self.frame_peak = self.frame_peak.max(mem::replace(&mut self.len, len));
        rest
    }

    #[inline]
    fn start(&self) -> NonNull<T> {
        self.pages.start().cast()
    }
}

fn out_of_memory(requested: usize, used: usize, shortage: Shortage) -> OutOfMemory {
    let (allocator, setting) = ("the stable vector", "StableVec::with_capacity");
    OutOfMemory { requested, used, shortage, allocator, setting }
}

impl<T> Deref for StableVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the values are initialised, and borrowed with `self`.
        unsafe { NonNull::slice_from_raw_parts(self.start(), self.len).as_ref() }
    }
}

impl<T> DerefMut for StableVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the values are initialised, and borrowed with `self`.
        unsafe { NonNull::slice_from_raw_parts(self.start(), self.len).as_mut() }
    }
}

impl<T> Extend<T> for StableVec<T> {
    #[inline]
    #[track_caller]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let mut values = values.into_iter();
        // The next value has the memory taken, and those that follow it need no check.
        while let Some(value) = values.next() {
            self.push(value);
            let (start, len, room) = (self.start(), self.len, self.ready - self.len);
            // SAFETY: that many places after the values are committed.
            if !unsafe { fill(start, len, room, &mut values, |len| self.len = len) } {
                return;
            }
        }
    }
}

impl<T> Drop for StableVec<T> {
    fn drop(&mut self) {
        self.clear();
    }
}

impl<T: fmt::Debug> fmt::Debug for StableVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
