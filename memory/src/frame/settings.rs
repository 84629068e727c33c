//! How much memory an arena may take, and how long it keeps it.

use crate::Trim;

/// The settings of a [`FrameArena`](crate::FrameArena). Sizes are in bytes. An arena that keeps
/// several frames gives each an equal share of every size.
///
/// ```
/// use bevy_frame_memory::prelude::*;
///
/// let arena = FrameArena::new(FrameSettings { limit: Limit::Hard(1 << 20), ..Default::default() });
/// assert!(arena.lane().try_alloc_filled(2 << 20, 0_u8).is_err());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameSettings {
    /// Taken at start-up and never trimmed, so that the first frames need not grow.
    pub reserve: usize,
    /// A frame that uses more than this still gets its memory, but is counted, and the first logs a warning.
    pub budget: Option<usize>,
    /// The point at which requests are refused.
    pub limit: Limit,
    /// When the memory that a spike took is given back.
    pub trim: Trim,
}

/// The most that an arena may hold. Past it, `try_` calls return [`OutOfMemory`](crate::OutOfMemory)
/// and the others panic with its message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limit {
    /// The arena grows for as long as the system gives it memory.
    #[default]
    None,
    /// The arena takes this much address space at start-up, as one block, so that a single request
    /// can have all of it. Pages become resident as they are used, and are trimmed as usual.
    Hard(usize),
    /// The arena takes this much at start-up and makes it resident. It never takes or gives back memory again.
    Strict(usize),
}

impl Limit {
    pub(crate) fn bytes(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Hard(bytes) | Self::Strict(bytes) => Some(bytes),
        }
    }
}

impl FrameSettings {
    /// The settings of one of `frames` frames.
    pub(crate) fn share(self, frames: usize) -> Self {
        let limit = match self.limit {
            Limit::None => Limit::None,
            Limit::Hard(bytes) => Limit::Hard(bytes / frames),
            Limit::Strict(bytes) => Limit::Strict(bytes / frames),
        };
        Self {
            reserve: self.reserve / frames,
            budget: self.budget.map(|bytes| bytes / frames),
            limit,
            ..self
        }
    }
}
