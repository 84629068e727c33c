//! A task's lease on the arena.

use std::{cell::OnceCell, fmt, marker::PhantomData, ops::Deref};

use bumpalo::Bump;

use super::{
    ArenaLabel, MainFrame, Region,
    supply::{Epoch, LentBump, Source},
};
use crate::stats::Payer;

/// One task's way into a [`FrameArena`](crate::FrameArena). It dereferences to a [`Region`], which
/// has the calls that allocate, and adds [`keep`](Self::keep) for data that later systems read.
///
/// A lane belongs to whoever holds it and not to a thread, so it is safe across nested parallel
/// calls. It is `Send` but not `Sync`: give each task its own. Leasing one takes a few
/// nanoseconds. Finished allocations outlive the lane; growable collections borrow it.
///
/// ```
/// use bevy_frame_memory::FrameArena;
/// use rayon::prelude::*;
///
/// let arena = FrameArena::default();
/// let rows: Vec<&mut [u32]> = (0..100).into_par_iter().map_init(|| arena.lane(), |lane, n| lane.alloc_iter(0..n)).collect();
/// assert_eq!(rows[3], [0, 1, 2]);
/// ```
pub struct Lane<'a, L: ArenaLabel = MainFrame> {
    region: Region<'a>,
    pub(super) epoch: Epoch,
    bump: OnceCell<LentBump>,
    label: PhantomData<L>,
}

impl<'a, L: ArenaLabel> Lane<'a, L> {
    /// `epoch` must be one in which the source's memory is not reused.
    #[inline]
    pub(super) fn new(source: Source<'a>, payer: Payer, epoch: Epoch) -> Self {
        Self {
            region: Region::for_lane(source, payer),
            epoch,
            bump: OnceCell::new(),
            label: PhantomData,
        }
    }

    /// A bumpalo arena, for code that takes one. When the lane is dropped, what is left in it is
    /// counted, and it is emptied for another lane.
    ///
    /// It is outside the arena's other guarantees. bumpalo runs no destructors, and takes its
    /// chunks from the global allocator. It is lent with an allocation limit of what is left of a hard
    /// limit, or of nothing in strict mode, but its holder can lift that.
    ///
    /// ```
    /// use bevy_frame_memory::{FrameArena, bumpalo::Bump};
    ///
    /// fn parse<'b>(bump: &'b Bump, text: &str) -> &'b str {
    ///     bump.alloc_str(text.trim())
    /// }
    ///
    /// let arena = FrameArena::default();
    /// assert_eq!(parse(arena.lane().bump(), " go "), "go");
    /// ```
    pub fn bump(&self) -> &Bump {
        &self.bump.get_or_init(|| self.region.source().lend_bump()).bump
    }
}

// There is no `DerefMut`: swapping two regions would part them from their epochs.
impl<'a, L: ArenaLabel> Deref for Lane<'a, L> {
    type Target = Region<'a>;

    #[inline(always)]
    fn deref(&self) -> &Region<'a> {
        &self.region
    }
}

impl<L: ArenaLabel> Drop for Lane<'_, L> {
    #[inline(always)]
    fn drop(&mut self) {
        self.region.end_lane();
        if let Some(bump) = self.bump.take() {
            self.region.source().return_bump(self.region.room.payer, bump);
        }
    }
}

impl<L: ArenaLabel> fmt::Debug for Lane<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lane")
            .field("arena", &L::NAME)
            .field("epoch", &self.epoch)
            .finish_non_exhaustive()
    }
}
