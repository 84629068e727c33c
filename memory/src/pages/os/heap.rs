//! WebAssembly cannot return pages, and Miri has none, so a reservation is a plain allocation.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ptr::NonNull,
};

use super::SMALLEST_PAGE;

pub fn huge_page_size() -> Option<usize> {
    None
}

pub fn page_size() -> usize {
    SMALLEST_PAGE
}

pub fn reserve(len: usize) -> Option<NonNull<u8>> {
    let layout = Layout::from_size_align(len, SMALLEST_PAGE).ok()?;
    // SAFETY: the length is not zero.
    NonNull::new(unsafe { System.alloc_zeroed(layout) })
}

pub unsafe fn release(start: NonNull<u8>, len: usize) {
    // SAFETY: `reserve` allocated it, with this layout.
    unsafe { System.dealloc(start.as_ptr(), Layout::from_size_align_unchecked(len, SMALLEST_PAGE)) }
}

pub unsafe fn commit(_: NonNull<u8>, _: usize) -> bool {
    true
}

pub const DECOMMIT_KEEPS_ACCESS: bool = true;

pub unsafe fn decommit(start: NonNull<u8>, len: usize) -> bool {
    // SAFETY: the caller owns the pages and does not need their contents.
    unsafe { start.write_bytes(0, len) };
    true
}

pub unsafe fn prefer_huge_pages(_: NonNull<u8>, _: usize) {}

pub unsafe fn discard(_: NonNull<u8>, _: usize) {}
