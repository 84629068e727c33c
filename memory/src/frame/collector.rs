//! Invariant: a chunk's first `len` slots are initialised. Its appender alone uses it until the
//! appender is dropped, and from then on it is only read.

use std::{
    alloc::Layout,
    array, fmt, iter,
    mem::{MaybeUninit, needs_drop, offset_of},
    ptr::NonNull,
    slice,
    sync::{Mutex, MutexGuard},
};

use super::{
    ArenaLabel, FrameArena, FrameMut, FrameRef, Lane, MainFrame,
    thread::{self, OwnCacheLine},
};
use crate::{
    OutOfMemory, Shortage, backing::Backing, error::OrPanic, stack::DropEntry, sync::lock,
};

/// An appender's chunks double in size between these bounds, in bytes.
const FIRST_CHUNK: usize = 256;
const LARGEST_CHUNK: usize = 32 << 10;

/// Gathers results from parallel tasks. Each task appends in its own lane, and a later system walks
/// the results where they lie: nothing is merged, copied or locked for an item.
///
/// It needs only `&self`, so it can be a resource that systems share. Results last as long as the
/// arena's other data, so it is empty again after a reset. Use each collector with one arena.
///
/// ```
/// use bevy_frame_memory::prelude::*;
/// use rayon::prelude::*;
///
/// let mut arena = FrameArena::default();
/// let hits = Collector::default();
/// (0..1000).into_par_iter().for_each_init(|| hits.appender(&arena), |hits, n| hits.push(n));
/// assert_eq!(hits.iter(&arena).sum::<i32>(), 499_500);
///
/// arena.reset();
/// assert_eq!(hits.iter(&arena).count(), 0);
/// ```
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct Collector<T: Send + Sync + 'static, L: ArenaLabel = MainFrame> {
    /// The first chunk of each list. Threads link to different lists, so as not to contend for one lock.
    lists: [OwnCacheLine<Mutex<Link<T, L>>>; LISTS],
}

type Link<T, L> = FrameRef<Chunk<T, L>, L>;

const LISTS: usize = 16;

/// One allocation holds a chunk's head and then its slots.
#[repr(C)]
struct Head<T, L> {
    chunk: Chunk<T, L>,
    /// Filled in when the chunk is closed, if the items have destructors.
    drop_entry: MaybeUninit<DropEntry>,
}

struct Chunk<T, L> {
    start: NonNull<T>,
    len: usize,
    next: FrameRef<Chunk<T, L>, L>,
}

// SAFETY: a chunk only gives out shared references to its items.
unsafe impl<T: Sync, L> Send for Chunk<T, L> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, L> Sync for Chunk<T, L> {}

impl<T: Send + Sync + 'static, L: ArenaLabel> Collector<T, L> {
    /// Starts one task's share of the results. They can be read once the appender is dropped.
    #[inline]
    #[track_caller]
    pub fn appender<'a>(&'a self, arena: &'a FrameArena<L>) -> Appender<'a, T, L> {
        let (start, len, capacity) = (NonNull::dangling(), 0, 0);
        Appender {
            collector: self,
            lane: arena.lane(),
            first: FrameRef::default(),
            last: None,
            start,
            len,
            capacity,
        }
    }

    /// The results. Those of one appender are in the order in which it got them; the order of the
    /// appenders depends on their threads, and on when they finished.
    pub fn iter<'a>(
        &self,
        arena: &'a FrameArena<L>,
    ) -> impl Iterator<Item = &'a T> + use<'a, T, L> {
        self.chunks(arena).flatten()
    }

    /// [`Self::iter`], as the slices that the results lie in.
    pub fn chunks<'a>(
        &self,
        arena: &'a FrameArena<L>,
    ) -> impl Iterator<Item = &'a [T]> + use<'a, T, L> {
        // Meeting a stale link is how the walk ends, and no mistake to be counted.
        let follow =
            |link| if arena.contains(link) { arena.get::<Chunk<T, L>>(link) } else { None };
        let firsts: [_; LISTS] = array::from_fn(|list| *self.first(list));
        let chunks = firsts.into_iter().flat_map(move |first| {
            iter::successors(follow(first), move |chunk| follow(chunk.next))
        });
        // SAFETY: the items are initialised, only read from now on, and last as long as their chunk.
        chunks.map(|chunk| unsafe { slice::from_raw_parts(chunk.start.as_ptr(), chunk.len) })
    }

    /// How many results there are. It visits each chunk, but no item.
    pub fn len(&self, arena: &FrameArena<L>) -> usize {
        self.chunks(arena).map(<[T]>::len).sum()
    }

    /// Whether there are no results.
    pub fn is_empty(&self, arena: &FrameArena<L>) -> bool {
        self.chunks(arena).all(<[T]>::is_empty)
    }

    /// Forgets the results so far. They are still dropped at the reset.
    pub fn clear(&self) {
        (0..LISTS).for_each(|list| *self.first(list) = FrameRef::default());
    }

    fn first(&self, list: usize) -> MutexGuard<'_, Link<T, L>> {
        lock(&self.lists[list])
    }
}

/// Adds one task's results to a [`Collector`].
pub struct Appender<'a, T: Send + Sync + 'static, L: ArenaLabel = MainFrame> {
    collector: &'a Collector<T, L>,
    lane: Lane<'a, L>,
    first: FrameRef<Chunk<T, L>, L>,
    last: Option<NonNull<Head<T, L>>>,
    /// The last chunk's slots. Its head is written when it is closed.
    start: NonNull<T>,
    len: usize,
    capacity: usize,
}

// SAFETY: the pointers are to chunks that only this appender uses, and their items are `Send`.
unsafe impl<T: Send + Sync + 'static, L: ArenaLabel> Send for Appender<'_, T, L> {}

impl<'a, T: Send + Sync + 'static, L: ArenaLabel> Appender<'a, T, L> {
    /// Appends a result.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, value: T) {
        self.try_push(value).or_panic();
    }

    /// [`Self::push`], dropping the value and returning an error when memory runs out.
    #[inline]
    pub fn try_push(&mut self, value: T) -> Result<(), OutOfMemory> {
        if self.len == self.capacity {
            self.add_chunk()?;
        }
        // SAFETY: the slot is within the chunk, and unused.
        unsafe { self.start.add(self.len).write(value) };
        self.len += 1;
        Ok(())
    }

    /// The appender's lane, for the task's other allocations.
    pub fn lane(&self) -> &Lane<'a, L> {
        &self.lane
    }

    #[cold]
    fn add_chunk(&mut self) -> Result<(), OutOfMemory> {
        let size = size_of::<T>().max(1);
        let wanted = (2 * self.capacity * size).clamp(FIRST_CHUNK, LARGEST_CHUNK) / size;
        let (head, offset, capacity) = self.lane.make_room(1, wanted, |capacity| {
            let (layout, offset) = Layout::new::<Head<T, L>>()
                .extend(self.lane.array_layout::<T>(capacity)?)
                .map_err(|_| self.lane.shortage(size, Shortage::Overflow))?;
            Ok((self.lane.take(layout)?.cast::<Head<T, L>>(), offset, capacity))
        })?;
        // SAFETY: the memory is new, in this lane's region, and begins with the chunk. The handle
        // stays out of readers' reach until the chunk has been written.
        let (start, link) = unsafe {
            (head.byte_add(offset).cast(), FrameMut::new(head.cast(), self.lane.epoch).share())
        };
        self.close_last(link);
        (self.last, self.start, self.len, self.capacity) = (Some(head), start, 0, capacity);
        Ok(())
    }

    fn close_last(&mut self, next: FrameRef<Chunk<T, L>, L>) {
        let Some(head) = self.last.take() else {
            self.first = next;
            return;
        };
        // SAFETY: the head is this appender's alone and is written once, with `len` slots filled.
        unsafe {
            head.write(Head {
                chunk: Chunk { start: self.start, len: self.len, next },
                drop_entry: MaybeUninit::uninit(),
            });
            if needs_drop::<T>() {
                let entry = head.byte_add(offset_of!(Head<T, L>, drop_entry)).cast();
                self.lane.drop_later(entry, NonNull::slice_from_raw_parts(self.start, self.len));
            }
        }
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> Extend<T> for Appender<'_, T, L> {
    #[track_caller]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> Drop for Appender<'_, T, L> {
    fn drop(&mut self) {
        if self.last.is_none() {
            return;
        }
        // SAFETY: these slots are this lane's, and will never be written.
        unsafe {
            self.lane
                .room
                .free(self.start.add(self.len).cast(), (self.capacity - self.len) * size_of::<T>())
        };
        let mut first = self.collector.first(thread::number() as usize % LISTS);
        self.close_last(*first);
        *first = self.first;
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> Default for Collector<T, L> {
    fn default() -> Self {
        Self { lists: Default::default() }
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> fmt::Debug for Collector<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collector").field("arena", &L::NAME).finish_non_exhaustive()
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> fmt::Debug for Appender<'_, T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Appender").field("lane", &self.lane).finish_non_exhaustive()
    }
}
