//! A region's cursor, and the spans that it draws and returns.
//!
//! Invariant: no byte is handed out twice. A scope's bytes go back only when it ends, and then all at once.

use std::{alloc::Layout, cell::Cell, num::NonZero, ptr::NonNull};

use super::supply::{CACHE_LINE, Extra, Source};
use crate::{
    OutOfMemory, Shortage, poison,
    stack::{Cursor, Span},
    stats::Payer,
};

/// A room draws a quarter of what it has drawn so far, within these bounds, so that its unused
/// room stays small beside its use.
pub(super) const SMALLEST_DRAW: usize = 4 << 10;
const LARGEST_DRAW: usize = 64 << 10;
/// Room beyond this goes back to the supply, where other lanes can have it.
const MOST_ROOM: usize = 2 * LARGEST_DRAW;

pub(super) struct Room<'m> {
    cursor: Cursor,
    source: Source<'m>,
    pub payer: Payer,
    drawn: Cell<usize>,
    /// What a lane began with, which is charged for as it ends.
    advance: usize,
    /// `None` in a lane, whose bytes last until the reset.
    scope: Option<ScopeSpans>,
}

// SAFETY: the pointers are to bytes that the room owns, and its source is `Sync`.
unsafe impl Send for Room<'_> {}

/// What a scope has to give back.
#[derive(Clone)]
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

impl<'m> Room<'m> {
    #[inline(always)]
    pub fn for_lane(source: Source<'m>, payer: Payer) -> Self {
        let span = source.begin_lane(SMALLEST_DRAW);
        let advance = span.len();
        Self { cursor: Cursor::new(span), source, payer, drawn: Cell::new(0), advance, scope: None }
    }

    #[inline(always)]
    pub fn end_lane(&self) {
        // SAFETY: all of a room's bytes are from its source.
        unsafe { self.source.end_lane(self.payer, self.cursor.take(), self.advance) }
    }

    /// Moves a lane to `span`, and returns the room that it had.
    ///
    /// # Safety
    /// The span must be empty, or have been drawn from the lane's source.
    #[inline(always)]
    pub unsafe fn exchange(&self, span: Span) -> Span {
        self.cursor.replace(span)
    }

    #[inline(always)]
    fn give_back(&self, span: Span) {
        if !span.is_empty() {
            // SAFETY: all of a room's bytes are from its source.
            unsafe { self.source.give_back(self.payer, span) }
        }
    }

    #[inline(always)]
    pub fn is_scope(&self) -> bool {
        self.scope.is_some()
    }

    #[inline(always)]
    pub fn source(&self) -> Source<'m> {
        self.source
    }

    #[inline(always)]
    pub fn allocate(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if let Some(start) = self.allocate_at_once(layout) {
            return Ok(start);
        }
        std::hint::cold_path();
        self.out_of_line(|room| room.refill_and_allocate(layout))
    }

    /// Gives a rare `call` a stand-in. If it saw our own address, the compiler would have to keep the
    /// cursor in memory through the caller's whole loop.
    #[inline(always)]
    fn out_of_line<R>(&self, call: impl FnOnce(&Self) -> R) -> R {
        let stand_in = Self {
            cursor: Cursor::new(self.cursor.take()),
            drawn: self.drawn.clone(),
            scope: self.scope.clone(),
            ..*self
        };
        let result = call(&stand_in);
        self.cursor.replace(stand_in.cursor.take());
        self.drawn.set(stand_in.drawn.get());
        if let (Some(ours), Some(theirs)) = (&self.scope, stand_in.scope) {
            ours.start.set(theirs.start.get());
            ours.previous.set(theirs.previous.get());
        }
        result
    }

    #[cold]
    #[inline(never)]
    fn refill_and_allocate(&self, layout: Layout) -> Result<NonNull<u8>, OutOfMemory> {
        if layout.size() == 0 {
            return Ok(NonNull::without_provenance(
                NonZero::new(layout.align()).expect("an alignment is not zero"),
            ));
        }
        self.refill(layout)?;
        Ok(self.cursor.bump(layout).expect("the cursor has just been given room"))
    }

    /// [`Self::allocate`], if there is plainly room.
    #[inline(always)]
    pub fn allocate_at_once(&self, layout: Layout) -> Option<NonNull<u8>> {
        self.cursor.bump_if_ample(layout)
    }

    /// The address of the next allocation, if it needs no padding.
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.cursor.top()
    }

    /// Makes the free bytes at least `bytes`.
    pub fn reserve(&self, bytes: usize) -> Result<(), OutOfMemory> {
        let layout = Layout::array::<u8>(bytes)
            .map_err(|_| self.source.shortage(bytes, Shortage::Overflow))?;
        self.refill(layout)
    }

    /// Gives the cursor room for `layout`.
    fn refill(&self, layout: Layout) -> Result<(), OutOfMemory> {
        let cost = self.cursor.cost(layout);
        let missing = cost.saturating_sub(self.cursor.remaining());
        let had_better_move =
            missing > 0 && self.source.has_at_hand_elsewhere(self.cursor.end(), missing, layout);
        if !had_better_move && self.extend_to(cost) { Ok(()) } else { self.move_on(layout) }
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
        let Some(span) =
            self.source.draw_at(self.payer, self.cursor.end(), missing, self.next_draw())
        else {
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
        let drawn = self.source.draw(self.payer, needed, self.next_draw());
        let span = drawn.map_err(|error| OutOfMemory { requested: layout.size(), ..error })?;
        self.count_draw(&span);

        let Some(scope) = &self.scope else {
            self.give_back(self.cursor.replace(span));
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
        let bytes =
            (self.drawn.get() / 4).clamp(SMALLEST_DRAW, LARGEST_DRAW).next_multiple_of(CACHE_LINE);
        if self.is_scope() { Extra::InFull(bytes) } else { Extra::ForTheFrame(bytes) }
    }

    fn count_draw(&self, span: &Span) {
        self.drawn.set(self.drawn.get().saturating_add(span.len()));
    }

    /// Adds `extra` bytes to the allocation that ends at `end`, if it is the newest and there is room.
    #[inline]
    pub fn grow_in_place(&self, end: usize, extra: usize) -> Option<NonNull<u8>> {
        if end != self.cursor.top() || (extra > self.cursor.remaining() && !self.extend_to(extra)) {
            return None;
        }
        self.cursor.bump(Layout::array::<u8>(extra).ok()?)
    }

    /// Reuses the bytes if they are the newest, or enough to be of use to another lane.
    ///
    /// # Safety
    /// They must have been allocated from this room, and must not be used again.
    #[inline(always)]
    pub unsafe fn free(&self, start: NonNull<u8>, len: usize) {
        // SAFETY: they are the caller's to give up.
        unsafe { poison::free(start, len) };
        let in_lane = !self.is_scope();
        if start.addr().get() + len == self.cursor.top() {
            // SAFETY: they are the caller's to give up, and touch the top, so are in its block.
            unsafe { self.cursor.rewind(start.addr().get()) };
            if in_lane && len > MOST_ROOM {
                self.give_back(self.cursor.take());
            }
        } else if in_lane && len >= SMALLEST_DRAW {
            // SAFETY: they are the caller's to give up. The supply uses only their addresses.
            self.source.give_back_addresses(self.payer, unsafe { Span::new(start, len) });
        }
    }

    /// The scope takes our free bytes with it, so if we allocate meanwhile we draw others.
    #[inline(always)]
    pub fn open_scope(&self) -> Self {
        let scope =
            Some(ScopeSpans { start: Cell::new(self.cursor.top()), previous: Cell::new(None) });
        Self { cursor: Cursor::new(self.cursor.take()), scope, drawn: Cell::new(0), ..*self }
    }

    /// Frees everything that `inner` drew.
    ///
    /// # Safety
    /// It must have come from [`Self::open_scope`], and neither it nor its allocations may be used again.
    #[inline(always)]
    pub unsafe fn close_scope(&self, inner: &Self) {
        let Some(scope) = &inner.scope else { unreachable!("the inner room is a scope's") };
        let used = inner.cursor.top() - scope.start.get();
        // SAFETY: the caller gives up the scope's allocations.
        unsafe { inner.cursor.rewind(scope.start.get()) };
        let mut newest = FullSpan { span: inner.cursor.take(), previous: scope.previous.get() };
        if newest.previous.is_none() && newest.span.len() <= MOST_ROOM {
            // SAFETY: the span's allocations have been given up.
            unsafe { poison::rewind(newest.span.start(), used, newest.span.len()) };
            // SAFETY: spans of different blocks never touch.
            let Err(span) = (unsafe { self.cursor.append(newest.span) }) else { return };
            newest.span = span;
        }
        std::hint::cold_path();
        // SAFETY: the caller's promise.
        self.out_of_line(|room| unsafe { room.close_spans(newest, used) });
    }

    /// The rest of [`Self::close_scope`], for when either room has moved on.
    ///
    /// # Safety
    /// Nothing in `newest`, or in the spans before it, may be used again.
    #[inline(never)]
    unsafe fn close_spans(&self, mut newest: FullSpan, mut used: usize) {
        while let Some(record) = newest.previous {
            // SAFETY: the record is in `newest.span`, which is given back only after this.
            let previous = unsafe { record.read() };
            // SAFETY: the span's allocations have been given up, and its record read.
            unsafe { poison::rewind(newest.span.start(), used, newest.span.len()) };
            self.give_back(newest.span);
            newest = previous;
            used = newest.span.len();
        }
        // SAFETY: the span's allocations have been given up.
        unsafe { poison::rewind(newest.span.start(), used, newest.span.len()) };
        self.take_over(newest.span);
    }

    /// Takes back the room that a scope borrowed, with whatever it drew after it.
    #[inline]
    fn take_over(&self, span: Span) {
        let (span, surplus) = span.split(MOST_ROOM);
        self.give_back(surplus);
        // SAFETY: spans of different blocks never touch.
        let Err(span) = (unsafe { self.cursor.append(span) }) else { return };
        match &self.scope {
            None if self.cursor.remaining() == 0 => {}
            Some(scope) if scope.start.get() == self.cursor.end() => {
                scope.start.set(span.addresses().start)
            }
            _ => return self.give_back(span),
        }
        self.cursor.replace(span);
    }
}

/// A layout with room for a [`FullSpan`] and then `layout`.
fn with_record(layout: Layout) -> Option<Layout> {
    Some(Layout::new::<FullSpan>().extend(layout).ok()?.0)
}
