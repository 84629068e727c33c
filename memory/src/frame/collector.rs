//! Chunks form chains, one for each thread and frame, so a thread locks only for its first appender.
//!
//! Invariant: a chunk's first `len` slots are initialised. Its appender alone uses it until the
//! appender is dropped, and from then on only `next` is written. A chain's chunks are all of one frame.

use std::{
    alloc::Layout,
    cell::Cell,
    fmt, iter,
    mem::{MaybeUninit, needs_drop, offset_of},
    ptr::{self, NonNull},
    slice,
    sync::{
        Mutex,
        atomic::{
            AtomicPtr, AtomicU64,
            Ordering::{Acquire, Relaxed, Release},
        },
    },
};

use super::{ArenaLabel, FrameArena, FrameMut, FrameRef, Lane, MainFrame, supply::Epoch};
use crate::{
    OutOfMemory, Shortage, backing::Backing, error::OrPanic, stack::DropEntry, sync::lock, unique,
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
    /// The first chunk of the newest chain.
    newest: Mutex<FrameRef<Chunk<T, L>, L>>,
    /// Drawn anew when it is read or cleared, so that no thread adds to a chain from before.
    id: AtomicU64,
}

/// The last chunk of a chain that this thread began.
#[derive(Clone, Copy)]
struct Tail {
    collector: u64,
    epoch: Epoch,
    chunk: *const (),
}

/// A thread that takes turns among more collectors than this begins more chains.
const TAILS: usize = 8;

thread_local! {
    static OWN_TAILS: [Cell<Tail>; TAILS] = const {
        [const { Cell::new(Tail { collector: 0, epoch: Epoch::NEVER, chunk: ptr::null() }) }; TAILS]
    };
}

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
    next: AtomicPtr<Self>,
    /// In a chain's first chunk, that of the chain before.
    older: FrameRef<Self, L>,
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
            first: None,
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
        // Later appenders begin chains of their own, which this walk does not meet.
        self.id.store(unique::next(), Relaxed);
        let firsts =
            iter::successors(follow(*lock(&self.newest)), move |first| follow(first.older));
        // SAFETY: a chunk is finished before it is linked, and lasts as long as the first of its chain.
        let next = |chunk: &&'a Chunk<T, L>| unsafe { chunk.next.load(Acquire).as_ref() };
        let chunks = firsts.flat_map(move |first| iter::successors(Some(first), next));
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
        let mut newest = lock(&self.newest);
        *newest = FrameRef::default();
        self.id.store(unique::next(), Relaxed);
    }
}

/// Adds one task's results to a [`Collector`].
pub struct Appender<'a, T: Send + Sync + 'static, L: ArenaLabel = MainFrame> {
    collector: &'a Collector<T, L>,
    lane: Lane<'a, L>,
    first: Option<NonNull<Head<T, L>>>,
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
            std::hint::cold_path();
            if !self.grow_in_place() {
                self.add_chunk()?;
            }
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

    /// Doubles the last chunk, if it is the lane's newest allocation and there is plainly room.
    #[inline(always)]
    fn grow_in_place(&mut self) -> bool {
        let (start, bytes) = (self.start.cast(), self.capacity * size_of::<T>());
        // SAFETY: the slots are the end of a live allocation of the lane, and the layout is for more of them.
        let grow = |doubled| unsafe { self.lane.grow_at_once(start, bytes, doubled) };
        let grew = bytes > 0 && Layout::array::<T>(2 * self.capacity).ok().and_then(grow).is_some();
        self.capacity <<= u32::from(grew);
        grew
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
        match self.last {
            Some(last) => self.close(last, head.cast().as_ptr()),
            None => self.first = Some(head),
        }
        // SAFETY: the slots begin at this offset in the new allocation.
        let start = unsafe { head.byte_add(offset).cast() };
        (self.last, self.start, self.len, self.capacity) = (Some(head), start, 0, capacity);
        Ok(())
    }

    /// Writes the head of `last`, the chunk that is being filled.
    #[inline(always)]
    fn close(&self, last: NonNull<Head<T, L>>, next: *mut Chunk<T, L>) {
        let (start, len, next) = (self.start, self.len, AtomicPtr::new(next));
        // SAFETY: the head is this appender's alone and is written once, with `len` slots filled.
        unsafe {
            last.cast().write(Chunk { start, len, next, older: FrameRef::default() });
            if needs_drop::<T>() {
                let entry = last.byte_add(offset_of!(Head<T, L>, drop_entry)).cast();
                self.lane.drop_later(entry, NonNull::slice_from_raw_parts(start, len));
            }
        }
    }

    /// Shows readers the closed chunks from `first` to `last`.
    #[inline(always)]
    fn publish(&self, mut first: NonNull<Chunk<T, L>>, last: NonNull<Chunk<T, L>>) {
        let (collector, epoch) = (self.collector.id.load(Relaxed), self.lane.epoch);
        let ours = Tail { collector, epoch, chunk: last.as_ptr().cast_const().cast() };
        let tail = OWN_TAILS.with(|tails| tails[collector as usize % TAILS].replace(ours));
        if (tail.collector, tail.epoch) == (collector, epoch) {
            // SAFETY: the tail is this collector's, so has its type, and is of the frame that our lane borrows.
            unsafe { &*tail.chunk.cast::<Chunk<T, L>>() }.next.store(first.as_ptr(), Release);
            return;
        }
        let mut newest = lock(&self.collector.newest);
        // SAFETY: the chunk is in this lane's region, and is the appender's alone until the handle is stored.
        unsafe {
            first.as_mut().older = *newest;
            *newest = FrameMut::new(first, epoch).share();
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
    #[inline]
    fn drop(&mut self) {
        let (Some(first), Some(last)) = (self.first, self.last) else { return };
        // SAFETY: these slots are this lane's, and will never be written.
        unsafe {
            self.lane
                .room
                .free(self.start.add(self.len).cast(), (self.capacity - self.len) * size_of::<T>())
        };
        self.close(last, ptr::null_mut());
        self.publish(first.cast(), last.cast());
    }
}

impl<T: Send + Sync + 'static, L: ArenaLabel> Default for Collector<T, L> {
    fn default() -> Self {
        Self { newest: Mutex::default(), id: AtomicU64::new(unique::next()) }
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
