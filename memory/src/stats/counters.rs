//! The counters that every allocator has.

/// What every arena, heap end, pool and slab class counts. Sizes are in bytes.
///
/// Each allocator's `stats()` dereferences to this, and adds what only that allocator has.
///
/// ```
/// use bevy_frame_memory::{Counters, prelude::*};
///
/// fn is_tight(counters: &Counters) -> bool {
///     counters.limit.is_some_and(|limit| counters.peak > limit / 10 * 9)
/// }
///
/// let mut pool = Pool::with_capacity(1);
/// pool.insert(7_u64).unwrap();
/// assert!(is_tight(&pool.stats()) && !is_tight(&FrameArena::default().stats()));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Counters {
    /// In use now.
    pub used: usize,
    /// The most that has been in use.
    pub peak: usize,
    /// The memory that it holds, in use or not.
    pub retained: usize,
    /// The most that it may use, if there is such a limit.
    pub limit: Option<usize>,
    /// Times that it took more memory.
    pub growths: u64,
    /// Requests that did not fit, and were met another way: by an arena's extra block, by the global
    /// allocator, or in the place of a pool's oldest value.
    pub fallbacks: u64,
    /// Requests that got no memory.
    pub refusals: u64,
}

/// One of the [`Counters`], for code that treats them all alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is the field of the same name")]
pub enum Counter {
    Used,
    Peak,
    Retained,
    Limit,
    Growths,
    Fallbacks,
    Refusals,
}

impl Counter {
    /// Every counter, in the order of the fields.
    pub const ALL: [Self; 7] = {
        use Counter::*;
        [Used, Peak, Retained, Limit, Growths, Fallbacks, Refusals]
    };

    /// The field's name, which also ends its diagnostic's path and its plot's name.
    pub fn name(self) -> &'static str {
        ["used", "peak", "retained", "limit", "growths", "fallbacks", "refusals"][self as usize]
    }

    /// Whether it is a size, and not a number of events.
    pub fn is_bytes(self) -> bool {
        matches!(self, Self::Used | Self::Peak | Self::Retained | Self::Limit)
    }
}

impl Counters {
    /// The value of `counter`. Only the limit can be `None`.
    pub fn get(&self, counter: Counter) -> Option<u64> {
        Some(match counter {
            Counter::Used => self.used as u64,
            Counter::Peak => self.peak as u64,
            Counter::Retained => self.retained as u64,
            Counter::Limit => self.limit? as u64,
            Counter::Growths => self.growths,
            Counter::Fallbacks => self.fallbacks,
            Counter::Refusals => self.refusals,
        })
    }

    /// The counters of two parts of one allocator, as if their peaks had come together.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            used: self.used + other.used,
            peak: self.peak + other.peak,
            retained: self.retained + other.retained,
            limit: [self.limit, other.limit].into_iter().flatten().reduce(usize::saturating_add),
            growths: self.growths + other.growths,
            fallbacks: self.fallbacks + other.fallbacks,
            refusals: self.refusals + other.refusals,
        }
    }
}

/// Lets the `counters` of an allocator's statistics be read as fields of its own.
macro_rules! deref_to_counters {
    ($($stats:ty),+) => {$(
        impl std::ops::Deref for $stats {
            type Target = $crate::Counters;

            #[inline]
            fn deref(&self) -> &$crate::Counters {
                &self.counters
            }
        }
    )+};
}
pub(crate) use deref_to_counters;
