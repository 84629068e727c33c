//! An allocator's named memory pool.
//!
//! Tracy ends a capture in which an address is allocated twice. So events are never passed straight on:
//! each is a change to a list of what is live, and a new profiler gets a discard and then that list.
//! Whenever it connects, it sees no address twice.

use std::{ffi::CStr, num::NonZero, ops::Range};

use allocator_api2::{alloc::System, vec::Vec};

use super::{
    client,
    names::{Lease, Names, leak},
};

static NAMES: Names<&'static CStr> = Names::new();

pub(crate) struct Ledger {
    name: Lease<&'static CStr>,
    /// In order of address, none empty and none overlapping. Like Tracy's own buffers it bypasses the
    /// global allocator, so that profiling does not change the count of a frame's allocations.
    live: Vec<Range<usize>, System>,
    /// The connection that has been told all of `live`.
    told: Option<NonZero<u64>>,
}

impl Ledger {
    pub fn new(path: fn() -> String) -> Self {
        Self { name: NAMES.lease(path(), leak), live: Vec::new_in(System), told: None }
    }

    /// Whether a profiler was connected at the last [`Self::catch_up`].
    pub fn is_watched(&self) -> bool {
        self.told.is_some()
    }

    /// None of `addresses` may be live.
    pub fn take(&mut self, addresses: Range<usize>) {
        if addresses.is_empty() || self.live.try_reserve(1).is_err() {
            return;
        }
        if self.told.is_some() {
            client::allocate(*self.name, addresses.clone());
        }
        self.live.insert(self.first_past(addresses.start), addresses);
    }

    /// Frees any part of what has been taken. Tracy cannot shrink an allocation, so what is left of one is new.
    pub fn give_back(&mut self, addresses: Range<usize>) {
        while !addresses.is_empty()
            && let index = self.first_past(addresses.start)
            && self.live.get(index).is_some_and(|live| live.start < addresses.end)
        {
            let whole = self.live.remove(index);
            if self.told.is_some() {
                client::free(*self.name, whole.start);
            }
            self.take(whole.start..addresses.start);
            self.take(addresses.end..whole.end);
        }
    }

    /// For an allocator whose memory is one run, and which reports it once a frame.
    pub fn hold_only(&mut self, addresses: Range<usize>) {
        if self.live.first() != Some(&addresses) {
            self.give_back(0..usize::MAX);
            self.take(addresses);
        }
    }

    /// Frees everything, except what starts at an address that `is_kept`.
    pub fn discard(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.live.retain(|live| is_kept(live.start));
        self.tell_all();
    }

    /// Tells a profiler that has connected since the last call what is live. Call it once a frame.
    pub fn catch_up(&mut self) {
        let connection = client::connection();
        if connection != self.told {
            self.told = connection;
            self.tell_all();
        }
    }

    fn tell_all(&self) {
        if self.told.is_some() {
            client::discard(*self.name);
            self.live.iter().for_each(|live| client::allocate(*self.name, live.clone()));
        }
    }

    /// The index of the first range that ends after `address`.
    fn first_past(&self, address: usize) -> usize {
        self.live.partition_point(|live| live.end <= address)
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.discard(|_| false);
    }
}
