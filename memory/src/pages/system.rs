//! Invariant: only pages that lie wholly within the given span are touched.

use std::{ops::Range, ptr::NonNull};

use crate::stack::{Span, padding};

/// No supported system has smaller pages.
const SMALLEST_PAGE: usize = 4096;

/// Lets the system take back the span's pages. They stay usable, with unspecified contents.
pub(crate) fn discard(span: &mut Span) {
    let pages = whole_pages(span.addresses(), os::page_size());
    if !pages.is_empty() {
        // SAFETY: these are whole pages within the span, whose bytes nothing else uses.
        unsafe { os::discard(span.start().add(pages.start), pages.len()) }
    }
}

/// Makes the system back the span with real memory now, so that using it later causes no page fault.
pub(crate) fn prefault(span: &mut Span) {
    let last = span.len().checked_sub(1);
    for offset in (0..span.len()).step_by(SMALLEST_PAGE).chain(last) {
        // SAFETY: the byte is within the span, whose bytes nothing else uses.
        unsafe { span.start().add(offset).write_volatile(0) }
    }
}

/// The pages that lie wholly within `addresses`, as offsets from its start.
fn whole_pages(addresses: Range<usize>, page: usize) -> Range<usize> {
    let skipped = padding(addresses.start, page);
    skipped..skipped + addresses.len().saturating_sub(skipped) / page * page
}

#[cfg(all(unix, not(miri)))]
mod os {
    use super::NonNull;

    pub fn page_size() -> usize {
        // SAFETY: this only reads a constant of the system.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
    }

    pub unsafe fn discard(start: NonNull<u8>, len: usize) {
        // Only Linux frees pages on `MADV_DONTNEED`.
        #[cfg(not(any(target_vendor = "apple", target_os = "freebsd")))]
        const ADVICE: libc::c_int = libc::MADV_DONTNEED;
        #[cfg(any(target_vendor = "apple", target_os = "freebsd"))]
        const ADVICE: libc::c_int = libc::MADV_FREE;
        // SAFETY: the caller owns the pages and does not need their contents. If the advice is
        // refused, the pages just stay resident.
        unsafe { libc::madvise(start.as_ptr().cast(), len, ADVICE) };
    }
}

#[cfg(all(windows, not(miri)))]
mod os {
    use windows_sys::Win32::System::Memory::DiscardVirtualMemory;

    use super::{NonNull, SMALLEST_PAGE};

    pub fn page_size() -> usize {
        SMALLEST_PAGE
    }

    pub unsafe fn discard(start: NonNull<u8>, len: usize) {
        // SAFETY: the caller owns the pages and does not need their contents. If the call fails,
        // the pages just stay resident.
        unsafe { DiscardVirtualMemory(start.as_ptr().cast(), len) };
    }
}

/// WebAssembly cannot return pages, and Miri has none.
#[cfg(any(miri, not(any(unix, windows))))]
mod os {
    use super::{NonNull, SMALLEST_PAGE};

    pub fn page_size() -> usize {
        SMALLEST_PAGE
    }

    pub unsafe fn discard(_: NonNull<u8>, _: usize) {}
}

#[cfg(test)]
mod tests {
    use super::whole_pages;

    #[test]
    fn partial_pages_at_either_end_are_left_alone() {
        assert_eq!(whole_pages(100..12_300, 4096), 3996..12_188);
        assert_eq!(whole_pages(16_384..49_152, 16_384), 0..32_768);
        assert!(whole_pages(100..8191, 4096).is_empty());
        assert!(whole_pages(100..200, 4096).is_empty());
    }
}
