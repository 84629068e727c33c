//! Makes a use of freed memory show, for the sake of users' own unsafe code: it is filled with a
//! pattern in debug builds, and closed to access under AddressSanitizer. Otherwise this is no code at all.
//!
//! Invariant: no live byte is closed. The sanitizer has one flag for each [`GRAIN`], which blocks on
//! different threads may share. So a grain is opened if any of it is live, and closed only by an
//! owner of all of it, and two threads never race to give it different states.

use std::ptr::NonNull;

const PATTERN: u8 = 0xDD;
const GRAIN: usize = 8;

#[cfg(address_sanitizer)]
unsafe extern "C" {
    fn __asan_poison_memory_region(start: *const u8, len: usize);
    fn __asan_unpoison_memory_region(start: *const u8, len: usize);
}

/// Allows access to bytes that are being handed out, or that are decommitted or go back to the global
/// allocator. The sanitizer sees to pages that are unmapped.
#[inline(always)]
#[cfg_attr(not(address_sanitizer), expect(unused_variables))]
pub(crate) fn open(start: NonNull<u8>, len: usize) {
    #[cfg(address_sanitizer)]
    if len > 0 {
        let before = start.addr().get() % GRAIN;
        let (start, len) = (start.as_ptr().wrapping_sub(before), before + len);
        // SAFETY: it changes only the sanitizer's flags.
        unsafe { __asan_unpoison_memory_region(start, len.next_multiple_of(GRAIN)) }
    }
}

/// Forbids access to bytes that are not in use, without touching them.
#[inline(always)]
#[cfg_attr(not(address_sanitizer), expect(unused_variables))]
pub(crate) fn close(start: NonNull<u8>, len: usize) {
    #[cfg(address_sanitizer)]
    {
        let skipped = start.align_offset(GRAIN);
        let whole = len.saturating_sub(skipped) / GRAIN * GRAIN;
        // SAFETY: it changes only the sanitizer's flags.
        unsafe { __asan_poison_memory_region(start.as_ptr().wrapping_add(skipped), whole) }
    }
}

/// Fills freed bytes, and leaves them open.
///
/// # Safety
/// The bytes must be committed and the caller's, and their contents no longer needed.
#[inline(always)]
pub(crate) unsafe fn fill(start: NonNull<u8>, len: usize) {
    if cfg!(debug_assertions) {
        open(start, len);
        // SAFETY: the caller's promise.
        unsafe { start.write_bytes(PATTERN, len) };
    }
}

/// Fills freed bytes, and closes them.
///
/// # Safety
/// As for [`fill`].
#[inline(always)]
pub(crate) unsafe fn free(start: NonNull<u8>, len: usize) {
    // SAFETY: the caller's promise.
    unsafe { fill(start, len) };
    close(start, len);
}

/// [`free`] for the `used` bytes at the front of `room` bytes, with the rest of their last grain.
///
/// # Safety
/// As for [`fill`], for all of the room.
#[inline(always)]
pub(crate) unsafe fn rewind(start: NonNull<u8>, used: usize, room: usize) {
    // SAFETY: the caller's promise.
    unsafe { fill(start, used) };
    close(start, room.min(used + (GRAIN - 1)));
}
