//! Writing an iterator's values to the end of an array.

use std::ptr::NonNull;

use crate::poison;

/// Writes up to `count` values after the first `len`, with no check for room, so that the loop vectorises.
/// Calls `set_len` with the new length, also if the iterator panics. Returns whether there were that many.
///
/// # Safety
/// The `count` places after the first `len` from `start` must be the caller's, and unused.
#[inline(always)]
pub(crate) unsafe fn fill<T>(
    start: NonNull<T>,
    len: usize,
    count: usize,
    values: &mut impl Iterator<Item = T>,
    set_len: impl FnMut(usize),
) -> bool {
    struct Written<F: FnMut(usize)>(usize, F);
    impl<F: FnMut(usize)> Drop for Written<F> {
        #[inline(always)]
        fn drop(&mut self) {
            self.1(self.0);
        }
    }

    let mut written = Written(len, set_len);
    for _ in 0..count {
        let Some(value) = values.next() else { return false };
        // SAFETY: the caller vouches for the place.
        unsafe {
            let place = start.add(written.0);
            poison::open(place.cast(), size_of::<T>());
            place.write(value);
        }
        written.0 += 1;
    }
    true
}
