//! Invariant: a region's cursor, and everything allocated from it, is valid for `'m`, and no byte is
//! handed out twice. A scope's bytes go back only when it ends, and then all at once.

use std::{alloc::Layout, cell::Cell, fmt, num::NonZero, ptr::NonNull};

use super::{
    allocator::Attempt,
    supply::{CACHE_LINE, Extra, Source},
};
use crate::{
    OutOfMemory, Shortage,
    stack::{Cursor, DropEntry, DropList, Span, padding},
};

/// A lane draws a quarter of what it has drawn so far, within these bounds, so that its unused
/// room stays small beside its use.
const SMALLEST_DRAW: usize = 4 << 10;
const LARGEST_DRAW: usize = 64 << 10;
/// Room beyond this goes back to the supply, where other lanes can have it.
const MOST_ROOM: usize = 2 * LARGEST_DRAW;

/// Memory that lasts for `'m`: the rest of the frame, or a [scope](Self::scope).
///
/// A [`Lane`](crate::Lane) and the `Frame` system parameter both dereference to it, so a function
/// that takes `&Region` works with any of the three.
///
/// # Running out
/// Every call that allocates has a `try_` twin that returns [`OutOfMemory`]. The plain call panics
/// with the same message. Either way the arena stays usable.
pub struct Region<'m> {
    cursor: Cursor,
    source: Source<'m>,
    drawn: Cell<usize>,
    drops: Cell<DropList>,
    /// `None` in a lane, whose bytes last until the reset.
    scope: Option<ScopeSpans>,
    pub(super) attempt: Cell<Attempt>,
}

// SAFETY: the pointers are to bytes that the region owns, its source is `Sync`, and the values that
// it drops are `Send`. Its cells keep it from being `Sync`.
unsafe impl Send for Region<'_> {}

/// What a scope has to give back.
struct ScopeSpans {
    /// Where the cursor's span began.
    start: Cell<usize>,
    /// The span before that. The record is stored in the cursor's span.
    previous: Cell<Option<NonNull<FullSpan>>>,
}

/// A span that a scope has moved on from. It is not free until the scope ends.
struct FullSpan {
    span: Span,
    previous: Option<NonNull<FullSpan>>,
}

impl<'m> Region<'m> {
    #[inline]
    fn new(source: Source<'m>, span: Span, scope: Option<ScopeSpans>) -> Self {
        let (drawn, drops, attempt) = Default::default();
        Self { cursor: Cursor::new(span), source, drawn, drops, scope, attempt }
    }

    /// A lane's region. It takes no lock until it first allocates. End it with [`Self::end_lane`].
    #[inline]
    pub(super) fn for_lane(source: Source<'m>) -> Self {
        Self::new(source, Span::EMPTY, None)
    }

    /// Returns the unused room, and leaves the destructors to the reset.
    #[inline]
    pub(super) fn end_lane(&mut self) {
        // The next lane to have these bytes may be on another thread.
        let (_, rest) = self.cursor.take().split(padding(self.cursor.top(), CACHE_LINE));
        self.source.give_back(rest);
        let drops = self.drops.take();
        if !drops.is_empty() {
            self.source.defer(drops);
        }
    }

    pub(super) fn source(&self) -> Source<'m> {
        self.source
    }

    /// Runs `work` with scratch memory, which is rewound when it returns or panics, after the
    /// destructors of the values in it have run.
    ///
    /// Scopes nest, and the outer region stays usable inside one. Nothing allocated in a scope can
    /// leave it, and a scope makes no handles.
    ///
    /// ```
    /// # let arena = bevy_frame_memory::FrameArena::default();
    /// # let frame = arena.lane();
    /// let mut medians = frame.vec();
    /// for row in [[9, 1, 5], [2, 8, 3]] {
    ///     frame.scope(|scratch| {
    ///         let sorted = scratch.alloc_slice(&row);
    ///         sorted.sort_unstable();
    ///         medians.push(sorted[1]);
    ///     });
    /// }
    /// assert_eq!(medians, [5, 3]);
    /// ```
    #[inline]
    pub fn scope<R>(&self, work: impl for<'s> FnOnce(&'s Region<'s>) -> R) -> R {
        // The scope takes our room with it, so if we allocate meanwhile we draw other bytes.
        let spans = ScopeSpans { start: Cell::new(self.cursor.top()), previous: Cell::new(None) };
        let guard = ScopeGuard {
            outer: self,
            inner: Region::new(self.source, self.cursor.take(), Some(spans)),
        };
        work(&guard.inner)
    }

    #[inline(always)]
    pub(super) fn allocate_layout(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        self.try_layout(layout).map_err(|error| self.source.count_refusal(error))
    }

    /// A failure is not counted as a refusal, since the caller may settle for less.
    #[inline(always)]
    pub(super) fn try_layout(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        match self.cursor.bump(layout) {
            Some(start) => Ok(start),
            None => self.refill_and_allocate(layout),
        }
    }

    #[cold]
    #[inline(never)]
    fn refill_and_allocate(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if layout.size() == 0 {
            return Ok(NonNull::without_provenance(
                NonZero::new(layout.align()).expect("an alignment is not zero"),
            ));
        }
        if !self.extend_to(self.cursor.cost(layout)) {
            self.move_on(layout)?;
        }
        Ok(self.cursor.bump(layout).expect("the cursor has just been given room"))
    }

    /// Makes the cursor's room at least `bytes` without moving it, if the bytes after it are free.
    fn extend_to(&self, bytes: usize) -> bool {
        let missing = bytes.saturating_sub(self.cursor.remaining());
        if missing == 0 {
            return true;
        }
        if self.cursor.end() == Span::EMPTY.addresses().end {
            return false;
        }
        let Some(span) = self.source.draw_at(self.cursor.end(), missing, self.next_draw()) else {
            return false;
        };
        self.count_draw(&span);
        // SAFETY: `draw_at` stays within the cursor's block.
        unsafe { self.cursor.append(span) }.is_ok()
    }

    /// Moves the cursor to a new span in which `layout` fits.
    fn move_on(&self, layout: Layout) -> Result<(), OutOfMemory> {
        let keeps_record =
            self.scope.as_ref().is_some_and(|scope| scope.start.get() != self.cursor.end());
        let needed = if keeps_record { with_record(layout) } else { Some(layout) };
        let needed =
            needed.ok_or_else(|| self.source.shortage(layout.size(), Shortage::Overflow))?;
        let span = self.source.draw(needed, self.next_draw());
        let span = span.map_err(|error| OutOfMemory { requested: layout.size(), ..error })?;
        self.count_draw(&span);

        let Some(scope) = &self.scope else {
            self.source.give_back(self.cursor.replace(span));
            return Ok(());
        };
        // SAFETY: these are the scope's own bytes. The span is kept unused until the scope ends.
        unsafe { self.cursor.rewind(scope.start.replace(span.addresses().start)) };
        let full = FullSpan { span: self.cursor.replace(span), previous: scope.previous.get() };
        if keeps_record {
            let record =
                self.cursor.bump(Layout::new::<FullSpan>()).expect("room was drawn for it").cast();
            // SAFETY: the memory has just been allocated for this type.
            unsafe { record.write(full) };
            scope.previous.set(Some(record));
        }
        Ok(())
    }

    fn next_draw(&self) -> Extra {
        match self.scope {
            Some(_) => Extra::Briefly(LARGEST_DRAW),
            None => Extra::ForTheFrame(
                (self.drawn.get() / 4)
                    .clamp(SMALLEST_DRAW, LARGEST_DRAW)
                    .next_multiple_of(CACHE_LINE),
            ),
        }
    }

    fn count_draw(&self, span: &Span) {
        self.drawn.set(self.drawn.get().saturating_add(span.len()));
    }

    /// Adds `extra` bytes to the allocation that ends at `end`, if it is the newest and there is room.
    #[inline]
    pub(super) fn grow_in_place(&self, end: usize, extra: usize) -> Option<NonNull<u8>> {
        if end != self.cursor.top() || (extra > self.cursor.remaining() && !self.extend_to(extra)) {
            return None;
        }
        self.cursor.bump(Layout::array::<u8>(extra).ok()?)
    }

    /// Reuses the bytes if they are the newest, or enough to be of use to another lane.
    ///
    /// # Safety
    /// They must have been allocated from this region, and must not be used again.
    #[inline]
    pub(super) unsafe fn free(&self, start: NonNull<u8>, len: usize) {
        let in_lane = self.scope.is_none();
        if start.addr().get() + len == self.cursor.top() {
            // SAFETY: they are the caller's to give up, and touch the top, so are in its block.
            unsafe { self.cursor.rewind(start.addr().get()) };
            if in_lane && self.cursor.remaining() > MOST_ROOM {
                self.source.give_back(self.cursor.take());
            }
        } else if in_lane && len >= SMALLEST_DRAW {
            // SAFETY: they are the caller's to give up. The supply uses only their addresses.
            self.source.give_back(unsafe { Span::new(start, len) });
        }
    }

    /// Has `values` dropped when the region's memory is reused.
    ///
    /// # Safety
    /// `entry` and `values` must have been allocated from this region and never be freed, `entry`
    /// must be unused, and `values` initialised and dropped by nothing else.
    #[inline]
    pub(super) unsafe fn drop_later<T: Send + 'static>(
        &self,
        entry: NonNull<DropEntry>,
        values: NonNull<[T]>,
    ) {
        let mut drops = self.drops.take();
        // SAFETY: the list runs after `'m`, and before the memory is reused.
        unsafe { drops.push(entry, values) };
        self.drops.set(drops);
    }

    /// Takes back the room that a scope borrowed, with whatever it drew after it.
    #[inline]
    fn take_over(&self, span: Span) {
        let (span, surplus) = span.split(MOST_ROOM);
        self.source.give_back(surplus);
        // SAFETY: spans of different blocks never touch.
        let Err(span) = (unsafe { self.cursor.append(span) }) else { return };
        match &self.scope {
            None if self.cursor.remaining() == 0 => {}
            Some(scope) if scope.start.get() == self.cursor.end() => {
                scope.start.set(span.addresses().start)
            }
            _ => return self.source.give_back(span),
        }
        self.cursor.replace(span);
    }
}

/// A layout with room for a [`FullSpan`] and then `layout`.
fn with_record(layout: Layout) -> Option<Layout> {
    Some(Layout::new::<FullSpan>().extend(layout).ok()?.0)
}

/// Ends a scope, also on a panic. It never leaves [`Region::scope`], so it cannot be forgotten.
struct ScopeGuard<'a, 'm> {
    outer: &'a Region<'m>,
    inner: Region<'m>,
}

impl Drop for ScopeGuard<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        let Region { cursor, source, drops, scope, .. } = &self.inner;
        let Some(scope) = scope else { unreachable!("the inner region is a scope") };
        let drops = drops.take();
        let panic = (!drops.is_empty()).then(|| drops.run());

        // SAFETY: the closure has returned, and nothing that it allocated could leave it.
        unsafe { cursor.rewind(scope.start.get()) };
        let mut newest = FullSpan { span: cursor.take(), previous: scope.previous.get() };
        while let Some(record) = newest.previous {
            // SAFETY: the record is in `newest.span`, which is given back only after this.
            let previous = unsafe { record.read() };
            source.give_back(newest.span);
            newest = previous;
        }
        self.outer.take_over(newest.span);

        if let Some(panic) = panic {
            panic.resume();
        }
    }
}

impl fmt::Debug for Region<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region").field("room", &self.cursor.remaining()).finish_non_exhaustive()
    }
}
