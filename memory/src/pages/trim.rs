//! When idle memory goes back to the system.

use std::time::Duration;

use web_time::Instant;

/// When memory that a spike took goes back to the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trim {
    /// Once no frame has needed it for this long. A load that repeats sooner keeps its memory.
    /// The default is 10 seconds.
    After(Duration),
    /// At the end of the first frame that does not need it.
    AtOnce,
    /// Only when the allocator is dropped.
    Never,
}

impl Default for Trim {
    fn default() -> Self {
        Self::After(Duration::from_secs(10))
    }
}

/// The delay is cut into this many slices, so memory is kept at most 1/32 longer than asked.
const SLICES: usize = 32;

/// The highest demand within the delay of a [`Trim`].
#[derive(Debug)]
pub(crate) struct RecentPeak {
    /// The peak of each slice of time, newest first.
    peaks: [usize; SLICES + 1],
    highest: usize,
    slice: Duration,
    /// `None` if that is beyond the clock.
    slice_end: Option<Instant>,
}

impl RecentPeak {
    pub fn new(trim: Trim, now: Instant) -> Self {
        let slice = match trim {
            Trim::After(delay) => delay / SLICES as u32,
            Trim::AtOnce => Duration::ZERO,
            Trim::Never => Duration::MAX,
        };
        Self { peaks: [0; SLICES + 1], highest: 0, slice, slice_end: now.checked_add(slice) }
    }

    /// What [`Self::observe`] last returned.
    #[inline]
    pub fn highest(&self) -> usize {
        self.highest
    }

    /// Whether [`Self::observe`] could return less than it last did.
    pub fn has_aged(&self, now: Instant) -> bool {
        self.slice_end.is_some_and(|end| end <= now)
    }

    /// Notes the demand of the frame that ends `now`, and returns the demand to stay ready for.
    #[inline]
    pub fn observe(&mut self, demand: usize, now: Instant) -> usize {
        if let Some(end) = self.slice_end.filter(|&end| end <= now) {
            self.advance(end, now);
        }
        self.peaks[0] = self.peaks[0].max(demand);
        self.highest = self.highest.max(demand);
        self.highest
    }

    /// Begins the slice that `now` is in. The present one ended at `end`.
    fn advance(&mut self, end: Instant, now: Instant) {
        let whole = (now - end).as_nanos().checked_div(self.slice.as_nanos());
        let begun = whole.filter(|&whole| whole < SLICES as u128).map(|whole| whole as usize + 1);
        self.slice_end = match begun {
            Some(begun) => end.checked_add(self.slice * begun as u32),
            None => now.checked_add(self.slice),
        };
        let begun = begun.unwrap_or(self.peaks.len());
        self.peaks.rotate_right(begun);
        self.peaks[..begun].fill(0);
        self.highest = self.peaks.into_iter().fold(0, usize::max);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The peak after each `(milliseconds, demand)`.
    fn peaks<const N: usize>(trim: Trim, frames: [(u64, usize); N]) -> [usize; N] {
        let start = Instant::now();
        let mut recent = RecentPeak::new(trim, start);
        frames.map(|(time, demand)| recent.observe(demand, start + Duration::from_millis(time)))
    }

    #[test]
    fn each_spike_is_kept_for_the_delay_and_no_longer() {
        let frames = [(100, 900), (1000, 500), (10_099, 1), (10_500, 1), (10_999, 1), (11_400, 1)];
        assert_eq!(peaks(Trim::default(), frames), [900, 900, 900, 500, 500, 1]);
    }

    #[test]
    fn a_long_pause_forgets_all_but_the_frame_that_ends() {
        assert_eq!(peaks(Trim::default(), [(0, 900), (3_600_000, 7), (3_600_016, 1)]), [900, 7, 7]);
    }

    #[test]
    fn the_extreme_policies_keep_nothing_and_everything() {
        let frames = [(0, 900), (1, 5), (3_600_000, 1)];
        assert_eq!(peaks(Trim::AtOnce, frames), [900, 5, 1]);
        assert_eq!(peaks(Trim::After(Duration::ZERO), frames), [900, 5, 1]);
        assert_eq!(peaks(Trim::Never, frames), [900; 3]);
        assert_eq!(peaks(Trim::After(Duration::MAX), frames), [900; 3]);
    }
}
