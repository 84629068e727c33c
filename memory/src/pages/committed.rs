//! Invariant: a granule whose bit is set is committed. A granule is decommitted only if all of it
//! lies in the range that the caller gave up. Where decommitting leaves pages usable, committing them
//! again needs no call to the system.

use std::{ops::Range, ptr::NonNull};

use triomphe::Arc;

use super::{PageSettings, Reservation, os, system::prefault};
use crate::{Shortage, poison, stack::Span};

/// Memory comes and goes in steps of at least this, which keeps calls to the system rare.
const SMALLEST_GRANULE: usize = 64 << 10;

/// A [`Reservation`] that knows what is committed, and takes ranges of any bytes.
#[derive(Debug)]
pub(crate) struct Pages {
    reservation: Arc<Reservation>,
    len: usize,
    granule: usize,
    bits: Box<[Bits]>,
    committed: usize,
}

/// One bit of each word for each granule.
#[derive(Clone, Copy, Debug, Default)]
struct Bits {
    committed: u64,
    ever_committed: u64,
}

impl Pages {
    /// Reserves `len` bytes from a multiple of `align`. Trimming is left to the owner.
    pub fn new(len: usize, align: usize, settings: PageSettings) -> Result<Self, Shortage> {
        let huge_page = os::huge_page_size().filter(|_| settings.huge_pages);
        let granule = huge_page.unwrap_or(SMALLEST_GRANULE).max(os::page_size());
        let rounded = len.checked_next_multiple_of(granule).ok_or(Shortage::Overflow)?;
        let reservation = Reservation::new(rounded, align.max(granule), huge_page.is_some())?;

        let (mut bits, words) = (Vec::new(), (rounded / granule).div_ceil(64));
        bits.try_reserve_exact(words).map_err(|_| Shortage::System)?;
        bits.resize(words, Bits::default());
        let mut pages = Self {
            reservation: Arc::try_new(reservation).map_err(|_| Shortage::System)?,
            len,
            granule,
            bits: bits.into(),
            committed: 0,
        };
        if settings.prefault {
            pages.warm(0..len, usize::MAX)?;
        }
        Ok(pages)
    }

    /// The first byte. It carries the provenance of them all.
    #[inline(always)]
    pub fn start(&self) -> NonNull<u8> {
        self.reservation.start()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whoever holds this keeps the committed bytes usable after `self` is dropped.
    pub fn reservation(&self) -> &Arc<Reservation> {
        &self.reservation
    }

    /// The step in which memory is committed.
    pub fn granule(&self) -> usize {
        self.granule
    }

    /// The bytes that are committed.
    pub fn committed(&self) -> usize {
        self.committed
    }

    /// The bytes of the committed granules that begin below `offset`.
    pub fn committed_below(&self, offset: usize) -> usize {
        let granules = offset.min(self.len).div_ceil(self.granule);
        let (whole, rest) = self.bits.split_at(granules / 64);
        let part = rest.first().map(|bits| bits.committed & ((1 << (granules % 64)) - 1));
        whole
            .iter()
            .map(|bits| bits.committed)
            .chain(part)
            .map(|word| word.count_ones() as usize * self.granule)
            .sum()
    }

    /// A pointer to the byte at `offset`.
    #[inline(always)]
    pub fn at(&self, offset: usize) -> NonNull<u8> {
        self.start().map_addr(|start| start.saturating_add(offset))
    }

    /// Where the bytes at `offsets` are.
    #[inline(always)]
    pub fn addresses(&self, offsets: &Range<usize>) -> Range<usize> {
        let start = self.start().addr().get();
        start + offsets.start..start + offsets.end
    }

    /// Makes the bytes at `offsets` usable. They are zero, or as they were last written.
    ///
    /// # Panics
    /// If `offsets` is not within the reservation.
    pub fn commit(&mut self, offsets: Range<usize>) -> Result<(), Shortage> {
        self.commit_runs(offsets, usize::MAX, |_| {}).map(drop)
    }

    /// Commits what is missing at `offsets` and makes it resident, until at least `most` bytes are
    /// done. Returns how many were.
    ///
    /// # Panics
    /// If `offsets` is not within the reservation.
    pub fn warm(&mut self, offsets: Range<usize>, most: usize) -> Result<usize, Shortage> {
        self.commit_runs(offsets, most, prefault)
    }

    fn commit_runs(
        &mut self,
        offsets: Range<usize>,
        most: usize,
        prepare: fn(&mut Span),
    ) -> Result<usize, Shortage> {
        self.check(&offsets);
        let mut granules = offsets.start / self.granule..offsets.end.div_ceil(self.granule);
        let mut done = 0;
        while done < most
            && !offsets.is_empty()
            && let Some(mut run) = self.next_run(&mut granules, false)
        {
            run.end = run.end.min(run.start + (most - done).div_ceil(self.granule));
            let fresh = self.offsets(&run);
            // The call would wait for every thread that is faulting a page in, as a load does.
            if !(os::DECOMMIT_KEEPS_ACCESS && self.were_all_committed(run.clone())) {
                self.reservation.commit(fresh.clone())?;
            }
            // SAFETY: the bytes were not committed until now, so nothing else uses them.
            prepare(&mut unsafe { Span::new(self.start().add(fresh.start), fresh.len()) });
            self.committed += fresh.len();
            done += fresh.len();
            self.flip(run);
        }
        Ok(done)
    }

    /// Gives the system the granules that lie wholly within `offsets`, from low to high, until at
    /// least `wanted` bytes have gone. Returns the bytes that went.
    ///
    /// # Safety
    /// Nothing may use the bytes at `offsets` until they are committed again.
    ///
    /// # Panics
    /// If `offsets` is not within the reservation.
    pub unsafe fn decommit(&mut self, offsets: Range<usize>, wanted: usize) -> usize {
        self.check(&offsets);
        // Nobody has the bytes between `len` and the end of the last granule.
        let end = offsets.end + if offsets.end == self.len { self.granule - 1 } else { 0 };
        let mut granules = offsets.start.div_ceil(self.granule)..end / self.granule;
        let mut gone = 0;
        while gone < wanted
            && let Some(mut run) = self.next_run(&mut granules, true)
        {
            run.end = run.end.min(run.start + (wanted - gone).div_ceil(self.granule));
            // SAFETY: the run lies within what the caller gave up.
            if unsafe { self.reservation.decommit(self.offsets(&run)) }.is_err() {
                break;
            }
            gone += run.len() * self.granule;
            self.flip(run);
        }
        self.committed -= gone;
        gone
    }

    /// [`poison::open`] for the bytes at `offsets`.
    #[inline(always)]
    pub fn open(&self, offsets: &Range<usize>) {
        poison::open(self.at(offsets.start), offsets.len());
    }

    /// [`poison::free`] for the bytes at `offsets`.
    ///
    /// # Safety
    /// They must be committed, and their contents no longer needed.
    #[inline(always)]
    pub unsafe fn poison(&self, offsets: Range<usize>) {
        // SAFETY: the caller's promise.
        unsafe { poison::free(self.start().add(offsets.start), offsets.len()) }
    }

    fn check(&self, offsets: &Range<usize>) {
        assert!(
            offsets.start <= offsets.end && offsets.end <= self.len,
            "{offsets:?} is not within {} reserved bytes",
            self.len
        );
    }

    /// Takes from `granules` the first run that is committed, or the first that is not.
    fn next_run(&self, granules: &mut Range<usize>, committed: bool) -> Option<Range<usize>> {
        let start = self.first(granules.clone(), committed)?;
        granules.start = self.first(start..granules.end, !committed).unwrap_or(granules.end);
        Some(start..granules.start)
    }

    fn first(&self, mut granules: Range<usize>, committed: bool) -> Option<usize> {
        while !granules.is_empty() {
            let word = self.bits[granules.start / 64].committed;
            let matches = if committed { word } else { !word } >> (granules.start % 64);
            if matches != 0 {
                return granules.nth(matches.trailing_zeros() as usize);
            }
            granules.start = (granules.start + 1).next_multiple_of(64);
        }
        None
    }

    fn flip(&mut self, granules: Range<usize>) {
        for granule in granules {
            let bits = &mut self.bits[granule / 64];
            bits.committed ^= 1 << (granule % 64);
            bits.ever_committed |= bits.committed;
        }
    }

    fn were_all_committed(&self, mut granules: Range<usize>) -> bool {
        granules.all(|granule| self.bits[granule / 64].ever_committed & (1 << (granule % 64)) != 0)
    }

    fn offsets(&self, granules: &Range<usize>) -> Range<usize> {
        granules.start * self.granule..granules.end * self.granule
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn commits_round_outwards_and_decommits_inwards_and_keep_their_neighbours() {
        const GRANULES: usize = 150;
        let mut rng = fastrand::Rng::with_seed(4);
        let len = GRANULES * SMALLEST_GRANULE - 100;
        let mut pages = Pages::new(len, 1, PageSettings::default()).unwrap();
        // The first byte of each committed granule.
        let mut model = [None; GRANULES];
        for round in 1..=255 {
            let start = rng.usize(..len);
            let offsets = start..rng.usize(start + 1..len + len / 8).min(len);
            let committing = rng.bool();
            if committing {
                pages.commit(offsets.clone()).unwrap();
            } else {
                // SAFETY: the model forgets these bytes.
                unsafe { pages.decommit(offsets.clone(), usize::MAX) };
            }
            for (index, expected) in model.iter_mut().enumerate() {
                let own = index * SMALLEST_GRANULE..len.min((index + 1) * SMALLEST_GRANULE);
                if committing && own.start < offsets.end && offsets.start < own.end {
                    expected.get_or_insert(0);
                } else if !committing && offsets.start <= own.start && own.end <= offsets.end {
                    *expected = None;
                }
                if let Some(expected) = expected {
                    // SAFETY: the byte is committed, or the test crashes, as it should.
                    assert_eq!(unsafe { pages.start().add(own.start).replace(round) }, *expected);
                    *expected = round;
                }
            }
            assert_eq!(pages.committed(), model.iter().flatten().count() * SMALLEST_GRANULE);
        }
    }

    #[test]
    fn ranges_that_are_outside_or_backwards_are_refused() {
        let mut pages = Pages::new(100, 1, PageSettings::default()).unwrap();
        for (start, end) in [(0, 101), (101, 101), (2, 1), (1, usize::MAX)] {
            assert!(catch_unwind(AssertUnwindSafe(|| pages.commit(start..end))).is_err());
            // SAFETY: nothing uses the pages.
            let decommit = AssertUnwindSafe(|| unsafe { pages.decommit(start..end, 1) });
            assert!(catch_unwind(decommit).is_err());
        }
        assert_eq!(pages.committed(), 0);
    }

    #[test]
    fn huge_pages_widen_the_step_only_where_they_are_two_megabytes() {
        let settings = PageSettings { huge_pages: true, ..PageSettings::default() };
        let mut pages = Pages::new(5 << 20, 1, settings).unwrap();
        pages.commit(0..1).unwrap();
        let offered = cfg!(all(target_os = "linux", not(miri))) && os::page_size() == 4096;
        assert_eq!(pages.committed(), if offered { 2 << 20 } else { SMALLEST_GRANULE });
        assert!(pages.start().addr().get().is_multiple_of(pages.committed()));
    }

    #[test]
    fn a_decommit_stops_once_enough_has_gone() {
        let settings = PageSettings { prefault: true, ..PageSettings::default() };
        let mut pages = Pages::new(10 * SMALLEST_GRANULE, 1, settings).unwrap();
        // SAFETY: nothing uses the pages.
        unsafe { pages.decommit(0..pages.len(), SMALLEST_GRANULE + 1) };
        assert_eq!(pages.committed(), 8 * SMALLEST_GRANULE);
    }
}
