//! Windows.

use std::ptr::{self, NonNull};

use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, MEM_RESET, PAGE_NOACCESS, PAGE_READWRITE,
    VirtualAlloc, VirtualFree, VirtualUnlock,
};

/// Large pages need a privilege, and cannot be committed piece by piece.
pub fn huge_page_size() -> Option<usize> {
    None
}

pub fn page_size() -> usize {
    super::SMALLEST_PAGE
}

pub fn reserve(len: usize) -> Option<NonNull<u8>> {
    // SAFETY: the system picks addresses that nothing else has.
    NonNull::new(unsafe { VirtualAlloc(ptr::null(), len, MEM_RESERVE, PAGE_NOACCESS) }.cast())
}

pub unsafe fn release(start: NonNull<u8>, _: usize) {
    // SAFETY: the caller gives up the whole reservation.
    unsafe { VirtualFree(start.as_ptr().cast(), 0, MEM_RELEASE) };
}

pub unsafe fn commit(start: NonNull<u8>, len: usize) -> bool {
    // SAFETY: the pages are the caller's, and those already committed keep their contents.
    !unsafe { VirtualAlloc(start.as_ptr().cast(), len, MEM_COMMIT, PAGE_READWRITE) }.is_null()
}

pub const DECOMMIT_KEEPS_ACCESS: bool = false;

pub unsafe fn decommit(start: NonNull<u8>, len: usize) -> bool {
    // SAFETY: the caller owns the pages and does not need their contents.
    unsafe { VirtualFree(start.as_ptr().cast(), len, MEM_DECOMMIT) != 0 }
}

pub unsafe fn prefer_huge_pages(_: NonNull<u8>, _: usize) {}

/// `DiscardVirtualMemory` would do both steps, but Wine 8 ends a program that calls it.
pub unsafe fn discard(start: NonNull<u8>, len: usize) {
    // SAFETY: the caller owns the pages and does not need their contents. If a call fails,
    // the pages just stay resident.
    unsafe {
        VirtualAlloc(start.as_ptr().cast(), len, MEM_RESET, PAGE_READWRITE);
        // On pages that are not locked, this takes them out of the working set.
        VirtualUnlock(start.as_ptr().cast(), len);
    }
}
