//! Values, slices and strings in a region.
//!
//! Invariant: a reference is made only to fresh, initialised memory that lasts for `'m`, and a value
//! with a destructor is either in the region's drop list or refused at compile time.

use std::{alloc::Layout, fmt, mem::needs_drop, ptr::NonNull};

use super::{FrameVec, Region};
use crate::{OutOfMemory, backing::Backing, error::OrPanic, stack::DropEntry};

impl<'m> Region<'m> {
    /// Moves `value` into the region. Its destructor, if it has one, runs when the memory is reused,
    /// newest first. For a value that holds references, see [`Self::alloc_borrowing`].
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// let score = frame.alloc(41);
    /// *score += 1;
    /// assert_eq!(*score, 42);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn alloc<T: Send + 'static>(&self, value: T) -> &'m mut T {
        self.try_alloc(value).or_panic()
    }

    /// [`Self::alloc`], returning an error when memory runs out.
    #[inline(always)]
    pub fn try_alloc<T: Send + 'static>(&self, value: T) -> Result<&'m mut T, OutOfMemory> {
        // SAFETY: this is the only reference to the new value.
        Ok(unsafe { self.place(value)?.as_mut() })
    }

    /// Moves `value`, which may hold references, into the region. Those may be dead by the reset, so a
    /// type with a destructor is refused when the program is built.
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// struct Step<'a>(u32, Option<&'a Step<'a>>);
    ///
    /// let first = frame.alloc_borrowing(Step(1, None));
    /// let second = frame.alloc_borrowing(Step(2, Some(first)));
    /// assert_eq!(second.1.unwrap().0, 1);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn alloc_borrowing<T>(&self, value: T) -> &'m mut T {
        self.try_alloc_borrowing(value).or_panic()
    }

    /// [`Self::alloc_borrowing`], returning an error when memory runs out.
    #[inline(always)]
    pub fn try_alloc_borrowing<T>(&self, value: T) -> Result<&'m mut T, OutOfMemory> {
        const { assert!(!needs_drop::<T>(), "this type has a destructor: use `alloc`, or a `FrameVec`") };
        let mut slot = self.try_allocate(Layout::new::<T>())?.cast::<T>();
        // SAFETY: the memory is fresh, and fits a `T`.
        unsafe {
            slot.write(value);
            Ok(slot.as_mut())
        }
    }

    /// Copies `values` into the region.
    #[inline]
    #[track_caller]
    pub fn alloc_slice<T: Copy>(&self, values: &[T]) -> &'m mut [T] {
        self.try_alloc_slice(values).or_panic()
    }

    /// [`Self::alloc_slice`], returning an error when memory runs out.
    #[inline]
    pub fn try_alloc_slice<T: Copy>(&self, values: &[T]) -> Result<&'m mut [T], OutOfMemory> {
        // SAFETY: this is the only reference to the new values.
        Ok(unsafe { self.place_slice(values)?.as_mut() })
    }

    /// A slice of `len` copies of `value`.
    #[inline(always)]
    #[track_caller]
    pub fn alloc_filled<T: Copy>(&self, len: usize, value: T) -> &'m mut [T] {
        self.try_alloc_filled(len, value).or_panic()
    }

    /// [`Self::alloc_filled`], returning an error when memory runs out.
    #[inline(always)]
    pub fn try_alloc_filled<T: Copy>(
        &self,
        len: usize,
        value: T,
    ) -> Result<&'m mut [T], OutOfMemory> {
        // SAFETY: this is the only reference to the new values.
        Ok(unsafe { self.place_filled(len, value)?.as_mut() })
    }

    /// Collects `values` into a slice. Their destructors run as for [`Self::alloc`]. For items that
    /// hold references, collect into a [`Self::vec`].
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// assert_eq!(frame.alloc_iter((1..10).filter(|n| n % 3 == 0)), [3, 6, 9]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn alloc_iter<T: Send + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> &'m mut [T] {
        self.try_alloc_iter(values).or_panic()
    }

    /// [`Self::alloc_iter`], returning an error when memory runs out. The items so far are then dropped.
    #[inline]
    pub fn try_alloc_iter<T: Send + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> Result<&'m mut [T], OutOfMemory> {
        // SAFETY: this is the only reference to the new values.
        Ok(unsafe { self.place_all(values)?.as_mut() })
    }

    /// Copies `text` into the region.
    #[inline]
    #[track_caller]
    pub fn alloc_str(&self, text: &str) -> &'m mut str {
        self.try_alloc_str(text).or_panic()
    }

    /// [`Self::alloc_str`], returning an error when memory runs out.
    #[inline]
    pub fn try_alloc_str(&self, text: &str) -> Result<&'m mut str, OutOfMemory> {
        let bytes = self.try_alloc_slice(text.as_bytes())?;
        // SAFETY: they are a copy of a `str`.
        Ok(unsafe { str::from_utf8_unchecked_mut(bytes) })
    }

    /// Formats text into the region.
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// let ammo = 12;
    /// assert_eq!(frame.format(format_args!("{ammo} left")), "12 left");
    /// ```
    #[track_caller]
    pub fn format(&self, text: fmt::Arguments<'_>) -> &'m mut str {
        self.try_format(text).or_panic()
    }

    /// [`Self::format`], returning an error when memory runs out.
    pub fn try_format(&self, text: fmt::Arguments<'_>) -> Result<&'m mut str, OutOfMemory> {
        let mut string = self.string();
        string.try_write_fmt(text)?;
        let mut finished = NonNull::from(string.into_str());
        // SAFETY: the string has let go of bytes of this region, which last for `'m`.
        Ok(unsafe { finished.as_mut() })
    }

    /// Moves `value` into the region, which will drop it.
    #[inline(always)]
    pub(super) fn place<T: Send + 'static>(&self, value: T) -> Result<NonNull<T>, OutOfMemory> {
        let slot = self.try_allocate(Layout::new::<T>())?.cast::<T>();
        // SAFETY: the slot is this region's, and is not used if there is no entry for it.
        let entry = self
            .drop_entry::<T>()
            .inspect_err(|_| unsafe { self.room.free(slot.cast(), size_of::<T>()) })?;
        // SAFETY: both are fresh allocations of this region, and the value is written first.
        unsafe {
            slot.write(value);
            if let Some(entry) = entry {
                self.drop_later(entry, NonNull::slice_from_raw_parts(slot, 1));
            }
        }
        Ok(slot)
    }

    /// Moves `values` into the region, which will drop them.
    #[inline]
    pub(super) fn place_all<T: Send + 'static>(
        &self,
        values: impl IntoIterator<Item = T>,
    ) -> Result<NonNull<[T]>, OutOfMemory> {
        let values = values.into_iter();
        let mut vec = self.try_vec_with_capacity(values.size_hint().0)?;
        vec.try_extend(values)?;
        self.place_vec(vec)
    }

    /// Takes over a vector's values: where they lie if it is this region's, and otherwise by moving them.
    #[inline(always)]
    pub(super) fn place_vec<T: Send + 'static>(
        &self,
        mut vec: FrameVec<'_, T>,
    ) -> Result<NonNull<[T]>, OutOfMemory> {
        if !std::ptr::addr_eq(vec.backing(), self) {
            return self.place_foreign(vec);
        }
        if needs_drop::<T>() {
            // Before the entry is allocated, while the vector may still be the newest.
            vec.shrink_to_fit();
        }
        let entry = self.drop_entry::<T>()?;
        let values = vec.into_raw();
        if let Some(entry) = entry {
            // SAFETY: the entry is fresh, and the vector has let go of its values and their memory.
            unsafe { self.drop_later(entry, values) };
        }
        Ok(values)
    }

    #[cold]
    fn place_foreign<T: Send + 'static>(
        &self,
        vec: FrameVec<'_, T>,
    ) -> Result<NonNull<[T]>, OutOfMemory> {
        self.place_all(vec)
    }

    #[inline(always)]
    fn drop_entry<T>(&self) -> Result<Option<NonNull<DropEntry>>, OutOfMemory> {
        needs_drop::<T>()
            .then(|| Ok(self.try_allocate(Layout::new::<DropEntry>())?.cast()))
            .transpose()
    }
}
