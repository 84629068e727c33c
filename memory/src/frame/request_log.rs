//! With the `log_requests` feature, a line in the log for each request. Otherwise this is no code at all.

use std::{alloc::Layout, fmt, ptr::NonNull};

use super::Region;

impl Region<'_> {
    /// A block that is new, or has grown to `layout`.
    #[inline(always)]
    pub(super) fn log_take(&self, start: NonNull<u8>, layout: Layout) {
        self.log(|f| write!(f, "take {start:p} {} {}", layout.size(), layout.align()));
    }

    #[inline(always)]
    pub(super) fn log_free(&self, start: NonNull<u8>) {
        self.log(|f| write!(f, "free {start:p}"));
    }

    #[inline(always)]
    pub(super) fn log_rewind(&self) {
        self.log(|f| f.write_str("rewind"));
    }

    #[inline(always)]
    fn log(&self, event: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result) {
        if cfg!(feature = "log_requests") {
            let place = if self.room.is_scope() { "scope" } else { "lane" };
            let (event, user) = (fmt::from_fn(event), self.room.payer.user());
            log::trace!(target: "frame_memory::requests", "{event} in a {place} of {user}");
        }
    }
}
