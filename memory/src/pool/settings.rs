//! How large a pool is, and what it does when full.

use crate::Trim;

/// The settings of a [`Pool`](crate::Pool). A plain number converts to the defaults with that capacity.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let settings = PoolSettings { when_full: WhenFull::ReplaceOldest, ..PoolSettings::with_capacity(2) };
/// let mut decals = Pool::new(settings);
/// decals.insert_batch(['a', 'b', 'c'])?;
/// assert_eq!(decals.as_slice(), ['b', 'c']);
/// # Ok::<(), PoolFull<char>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolSettings {
    /// The values that it has room for from the start. It never shrinks below this by itself.
    pub capacity: usize,
    /// What inserting does once that room is used.
    pub when_full: WhenFull,
    /// Whether [`Pool::end_frame`](crate::Pool::end_frame) empties it.
    pub clear_each_frame: bool,
    /// When the memory that a spike took is given back.
    pub trim: Trim,
    /// The [spawns](crate::Pool::spawn) that can wait for a merge before their queue has to grow.
    pub spawn_capacity: usize,
}

impl PoolSettings {
    /// The defaults, for a pool of `capacity` values.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            capacity,
            when_full: WhenFull::default(),
            clear_each_frame: false,
            trim: Trim::default(),
            spawn_capacity: 0,
        }
    }
}

impl From<usize> for PoolSettings {
    fn from(capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }
}

/// What inserting into a full pool does. [`PoolStats`](crate::PoolStats) counts them as
/// refusals, growths and fallbacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenFull {
    /// Gives the value back in a [`PoolFull`](crate::PoolFull).
    #[default]
    Refuse,
    /// Doubles the capacity.
    Grow,
    /// Drops the value that was inserted longest ago. Knowing which that is takes 8 bytes for each value.
    ReplaceOldest,
}
