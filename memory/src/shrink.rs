//! Taking and giving up the spare room of an allocator's own vectors.
//!
//! Invariant: only the pages of a vector's spare room are discarded.

use std::{collections::TryReserveError, ptr::NonNull};

use crate::{pages, stack::Span};

/// `Vec::shrink_to`, except that if the heap is full it keeps the room, and does not abort the process.
pub(crate) fn shrink_to<T>(vec: &mut Vec<T>, capacity: usize) {
    let (capacity, mut smaller) = (capacity.max(vec.len()), Vec::new());
    if capacity < vec.capacity() && smaller.try_reserve_exact(capacity).is_ok() {
        smaller.append(vec);
        *vec = smaller;
    }
}

pub(crate) fn try_reserve_total<T>(
    vec: &mut Vec<T>,
    capacity: usize,
) -> Result<(), TryReserveError> {
    vec.try_reserve_exact(capacity.saturating_sub(vec.len()))
}

/// Shrinks `vec`. A global allocator may keep what is freed resident, so the pages are discarded first.
pub(crate) fn shrink<T>(vec: &mut Vec<T>, capacity: usize) {
    discard_past(vec, capacity);
    shrink_to(vec, capacity);
}

/// Gives the system the pages of the spare room past `kept` elements.
pub(crate) fn discard_past<T>(vec: &mut Vec<T>, kept: usize) {
    let kept = kept.saturating_sub(vec.len());
    let Some(spare) = vec.spare_capacity_mut().get_mut(kept..) else { return };
    let bytes = size_of_val(spare);
    // SAFETY: nothing else uses the spare room while it is borrowed, and the span ends with this call.
    pages::discard(&mut unsafe { Span::new(NonNull::from(spare).cast(), bytes) });
}
