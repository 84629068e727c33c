//! An allocator's plots, frame marks and messages.

use std::{
    ffi::CStr,
    fmt::{self, Write},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use arrayvec::ArrayString;

use super::{
    client,
    names::{Lease, Names, leak},
};
use crate::{Counter, Counters};

static NAMES: Names<PlotNames> = Names::new();

struct PlotNames {
    allocator: &'static CStr,
    counters: [&'static CStr; Counter::ALL.len()],
}

pub(crate) struct Plots {
    names: Lease<PlotNames>,
    /// As of the last frame, or [`Self::UNWATCHED`].
    refusals: AtomicU64,
}

impl Plots {
    /// No profiler saw the last frame, so earlier refusals are not news.
    const UNWATCHED: u64 = u64::MAX;

    pub fn new(path: fn() -> String) -> Self {
        let make = |path: &str| PlotNames {
            allocator: leak(path),
            counters: Counter::ALL.map(|counter| {
                let name = leak(&format!("{path}/{}", counter.name()));
                client::set_up_plot(name, counter.is_bytes());
                name
            }),
        };
        Self { names: NAMES.lease(path(), make), refusals: Self::UNWATCHED.into() }
    }

    /// Call it once a frame. A count of events has no plot until there has been one.
    pub fn plot(&self, counters: impl FnOnce() -> Counters) {
        if !client::is_connected() {
            return self.refusals.store(Self::UNWATCHED, Relaxed);
        }
        let counters = counters();
        for (counter, name) in Counter::ALL.into_iter().zip(self.names.counters) {
            if let Some(value) = counters.get(counter)
                && (value > 0 || counter.is_bytes())
            {
                client::plot(name, value);
            }
        }
        let before = self.refusals.swap(counters.refusals, Relaxed);
        if counters.refusals > before {
            let (name, count) = (self.names.allocator, counters.refusals - before);
            warn(format_args!("{} is full; requests refused: {count}", name.to_string_lossy()));
        }
    }

    /// The marks have the allocator's name, so they are a set apart from those of Bevy's `trace_tracy`.
    pub fn mark_frame(&self) {
        client::mark_frame(self.names.allocator);
    }
}

/// Sends a message. A very long one is cut short, so that it need not allocate.
pub(crate) fn warn(message: fmt::Arguments<'_>) {
    if client::is_connected() {
        let mut text = ArrayString::<2048>::new();
        _ = text.write_fmt(message);
        client::warn(&text);
    }
}
