//! Invariant: only pages that lie wholly within the given span are touched.

use std::ops::Range;

use super::os::{self, SMALLEST_PAGE};
use crate::stack::{Span, padding};

/// Lets the system take back the span's pages. They stay usable, with unspecified contents.
pub(crate) fn discard(span: &mut Span) {
    let pages = whole_pages(span.addresses(), os::page_size());
    if !pages.is_empty() {
        // SAFETY: these are whole pages within the span, whose bytes nothing else uses.
        unsafe { os::discard(span.start().add(pages.start), pages.len()) }
    }
}

/// Makes the system back the span with real memory now, so that using it later causes no page fault.
pub(super) fn prefault(span: &mut Span) {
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
