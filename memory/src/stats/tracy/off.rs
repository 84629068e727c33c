//! The stand-ins of a build without Tracy. They take closures, so nothing is computed for them.

use std::{fmt, marker::PhantomData, ops::Range};

use crate::Counters;

pub(crate) struct Ledger;

impl Ledger {
    #[inline(always)]
    pub fn new(_path: fn() -> String) -> Self {
        Self
    }

    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn take(&mut self, _addresses: Range<usize>) {}

    #[inline(always)]
    pub fn give_back(&mut self, _addresses: Range<usize>) {}

    #[inline(always)]
    pub fn hold_only(&mut self, _addresses: Range<usize>) {}

    #[inline(always)]
    pub fn discard(&mut self, _is_kept: impl Fn(usize) -> bool) {}

    #[inline(always)]
    pub fn catch_up(&mut self) {}
}

pub(crate) struct Plots;

impl Plots {
    #[inline(always)]
    pub fn new(_path: fn() -> String) -> Self {
        Self
    }

    #[inline(always)]
    pub fn plot(&self, _counters: impl FnOnce() -> Counters) {}

    #[inline(always)]
    pub fn mark_frame(&self) {}
}

#[inline(always)]
pub(crate) fn warn(_message: fmt::Arguments<'_>) {}

/// Where a [`zone!`](crate::zone) is.
#[derive(Debug)]
pub struct ZoneSite;

impl ZoneSite {
    /// For the macro.
    pub const fn new(_name: &str, _function: &str, _file: &str, _line: u32) -> Self {
        Self
    }
}

/// An open [`zone!`](crate::zone). It is not `Send`, so that turning Tracy on breaks no build.
#[derive(Debug)]
pub struct Zone(PhantomData<*const ()>);

impl Zone {
    /// For the macro.
    #[inline(always)]
    pub fn begin(_site: &'static ZoneSite) -> Self {
        Self(PhantomData)
    }
}
