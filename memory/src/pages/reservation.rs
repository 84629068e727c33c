//! Invariant: the addresses from `start` for `len` bytes are this value's alone until it is dropped,
//! and no call to the system reaches outside them.

use std::{ops::Range, ptr::NonNull};

use super::os;
use crate::{Shortage, poison, stack::padding};

/// Address space with no memory behind it until that is committed. It never uses the global
/// allocator, and does not remember what is committed: [`Pages`](super::Pages) does.
#[derive(Debug)]
pub(crate) struct Reservation {
    start: NonNull<u8>,
    len: usize,
    /// What the system gave, which has room to spare for alignment.
    whole: NonNull<[u8]>,
    huge_pages: bool,
}

// SAFETY: it owns plain bytes, and hands out only raw pointers to them.
unsafe impl Send for Reservation {}
// SAFETY: as above; the system orders calls on the same pages.
unsafe impl Sync for Reservation {}

impl Reservation {
    /// At least `len` bytes, in whole pages, from a multiple of `align`, which is a power of two.
    pub fn new(len: usize, align: usize, huge_pages: bool) -> Result<Self, Shortage> {
        assert!(align.is_power_of_two());
        let page = os::page_size();
        let len = len.max(1).checked_next_multiple_of(page).ok_or(Shortage::Overflow)?;
        let whole_len = len
            .checked_add(align.saturating_sub(page))
            .filter(|&len| isize::try_from(len).is_ok())
            .ok_or(Shortage::Overflow)?;
        let whole = os::reserve(whole_len).ok_or(Shortage::System)?;
        // SAFETY: `whole` starts on a page, so the padding is at most the room added for it.
        let start = unsafe { whole.add(padding(whole.addr().get(), align)) };
        Ok(Self { start, len, whole: NonNull::slice_from_raw_parts(whole, whole_len), huge_pages })
    }

    /// The first byte. It carries the provenance of them all.
    #[inline(always)]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    /// Makes the pages at `offsets` usable. New ones read as zero, and the others keep their contents.
    ///
    /// # Panics
    /// Unless `offsets` is whole pages of this reservation.
    pub fn commit(&self, offsets: Range<usize>) -> Result<(), Shortage> {
        let Some(start) = self.checked(&offsets) else { return Ok(()) };
        // SAFETY: the range has been checked, and neither call changes any contents.
        unsafe {
            if self.huge_pages {
                os::prefer_huge_pages(start, offsets.len());
            }
            os::commit(start, offsets.len()).then_some(()).ok_or(Shortage::System)
        }
    }

    /// Gives the system the pages at `offsets`. If it refuses, they stay committed.
    ///
    /// # Safety
    /// Nothing may use those pages until they are committed again.
    ///
    /// # Panics
    /// Unless `offsets` is whole pages of this reservation.
    pub unsafe fn decommit(&self, offsets: Range<usize>) -> Result<(), Shortage> {
        let Some(start) = self.checked(&offsets) else { return Ok(()) };
        poison::open(start, offsets.len());
        // SAFETY: the range has been checked, and the caller gives up its contents.
        unsafe { os::decommit(start, offsets.len()) }.then_some(()).ok_or(Shortage::System)
    }

    /// The first byte of `offsets`, unless it is empty.
    fn checked(&self, offsets: &Range<usize>) -> Option<NonNull<u8>> {
        assert!(
            offsets.start <= offsets.end
                && offsets.end <= self.len
                && (offsets.start | offsets.end).is_multiple_of(os::page_size()),
            "{offsets:?} is not whole pages of a reservation of {} bytes",
            self.len
        );
        // SAFETY: the offset is within the reservation.
        (!offsets.is_empty()).then(|| unsafe { self.start.add(offsets.start) })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this is what `os::reserve` gave, and its owner is going.
        unsafe { os::release(self.whole.cast(), self.whole.len()) }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn a_reservation_starts_at_any_alignment() {
        for align in [1, 1 << 16, 1 << 22] {
            let reservation = Reservation::new(1, align, false).unwrap();
            assert!(reservation.start().addr().get().is_multiple_of(align));
        }
    }

    #[test]
    fn ranges_that_are_outside_backwards_or_not_whole_pages_are_refused() {
        let page = os::page_size();
        let reservation = Reservation::new(4 * page, 1, false).unwrap();
        for (start, end) in [(0, 5 * page), (2 * page, page), (1, page), (0, page + 1)] {
            assert!(catch_unwind(|| reservation.commit(start..end)).is_err());
            // SAFETY: nothing uses the pages.
            assert!(catch_unwind(|| unsafe { reservation.decommit(start..end) }).is_err());
        }
    }

    #[test]
    #[cfg(all(target_pointer_width = "64", not(miri)))]
    fn more_than_the_system_has_is_an_error() {
        assert_eq!(Reservation::new(1 << 62, 1, false).unwrap_err(), Shortage::System);
        assert_eq!(Reservation::new(usize::MAX, 1, false).unwrap_err(), Shortage::Overflow);
    }
}
