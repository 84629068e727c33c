//! The charges that one thread has yet to enter in an arena's [`Users`], which are behind a lock.
//!
//! One thread adds to a tab. Any thread that holds the lock can settle it meanwhile.

use std::{
    mem,
    sync::atomic::{
        AtomicIsize, AtomicUsize,
        Ordering::{Acquire, Relaxed, Release},
    },
};

use super::{Payer, SharedPayer, Users};

const LINES: usize = 16;

#[derive(Default)]
pub(crate) struct Tab {
    len: AtomicUsize,
    lines: [Line; LINES],
    /// Only the holder of the lock uses these: the line that was settled last, and how it stood then.
    settled_line: AtomicUsize,
    settled: Balance,
}

/// A run of charges to one payer.
#[derive(Default)]
struct Line {
    payer: SharedPayer,
    balance: Balance,
}

#[derive(Default)]
struct Balance {
    net: AtomicIsize,
    /// The highest that `net` has been.
    most: AtomicIsize,
}

impl Balance {
    #[inline(always)]
    fn get(&self) -> (isize, isize) {
        (self.net.load(Relaxed), self.most.load(Relaxed))
    }

    #[inline(always)]
    fn set(&self, (net, most): (isize, isize)) {
        self.net.store(net, Relaxed);
        self.most.store(most, Relaxed);
    }
}

impl Tab {
    /// Notes that `payer` has taken `bytes`, or returned them if they are negative. Returns `false`, and
    /// notes nothing, if the tab is full.
    #[inline(always)]
    pub fn add(&self, payer: Payer, bytes: isize) -> bool {
        let len = self.len.load(Relaxed);
        if let Some(last) = self.lines.get(len.wrapping_sub(1))
            && last.payer.is(payer)
        {
            let (net, most) = last.balance.get();
            let net = net.wrapping_add(bytes);
            last.balance.set((net, most.max(net)));
            return true;
        }
        let Some(next) = self.lines.get(len) else { return false };
        next.payer.set(payer);
        next.balance.set((bytes, bytes));
        self.len.store(len + 1, Release);
        true
    }

    /// Enters what has been added since the last call.
    #[inline]
    pub fn settle(&self, users: &mut Users) {
        let (first, len) = (self.settled_line.load(Relaxed), self.len.load(Acquire));
        let (mut before, mut latest) = (self.settled.get(), (0, 0));
        for line in self.lines.get(first..len).unwrap_or_default() {
            let ((was_net, was_most), (net, most)) = (mem::take(&mut before), line.balance.get());
            let rise = if most > was_most { most } else { net };
            if let Some(payer) = line.payer.get() {
                users.enter(payer, net.wrapping_sub(was_net), rise.wrapping_sub(was_net));
            }
            latest = (net, most);
        }
        self.settled_line.store(len.saturating_sub(1), Relaxed);
        self.settled.set(latest);
    }

    /// Settles the tab and empties it. No other thread may be adding to it, or a charge could be lost.
    #[inline]
    pub fn close(&self, users: &mut Users) {
        self.settle(users);
        self.len.store(0, Relaxed);
        self.settled_line.store(0, Relaxed);
        self.settled.set((0, 0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_gives_the_shares_of_direct_charges_however_often_it_is_settled() {
        let payers = [Payer::caller(), Payer::caller(), Payer::caller()];
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut direct, mut settled) = (Users::with_room(4), Users::with_room(4));
            let (tab, mut held) = (Tab::default(), [0; 3]);
            for _ in 0..100 {
                let index = rng.usize(..3).min(rng.usize(..3));
                let bytes = rng.isize(-held[index]..100);
                held[index] += bytes;
                direct.charge(payers[index], bytes);
                if !tab.add(payers[index], bytes) {
                    tab.close(&mut settled);
                    assert!(tab.add(payers[index], bytes));
                }
                if rng.u8(..5) == 0 {
                    tab.settle(&mut settled);
                    assert!(direct.shares().eq(settled.shares()), "seed {seed}");
                }
            }
        }
    }
}
