//! Giving up the spare room of an allocator's own vectors.

/// `Vec::shrink_to`, except that if the heap is full it keeps the room, and does not abort the process.
pub(crate) fn shrink_to<T>(vec: &mut Vec<T>, capacity: usize) {
    let (capacity, mut smaller) = (capacity.max(vec.len()), Vec::new());
    if capacity < vec.capacity() && smaller.try_reserve_exact(capacity).is_ok() {
        smaller.append(vec);
        *vec = smaller;
    }
}
