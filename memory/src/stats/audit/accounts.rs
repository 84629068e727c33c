//! A tally for each name.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use hashbrown::HashMap;

use super::{
    Culprit,
    tally::{Tally, UNATTRIBUTED},
};
use crate::sync::lock;

/// Threads refer to tallies with no lock, so these are never freed. Systems with one name share one.
#[derive(Debug)]
pub(crate) struct Accounts(Mutex<Book>);

#[derive(Debug)]
struct Book {
    tallies: Vec<&'static Tally>,
    indices: HashMap<Culprit, usize>,
}

impl Accounts {
    /// The index of [`Culprit::Unattributed`].
    pub(super) const UNATTRIBUTED: usize = 0;

    /// The accounts of the whole process, in which every thread's stray allocations are unattributed.
    pub fn global() -> Arc<Self> {
        static GLOBAL: LazyLock<Arc<Accounts>> = LazyLock::new(|| Accounts::new(&UNATTRIBUTED));
        Arc::clone(&GLOBAL)
    }

    /// Accounts that see only the threads which are in their spans, or in [`Self::watch`].
    pub fn private() -> Arc<Self> {
        Self::new(Box::leak(Box::default()))
    }

    fn new(unattributed: &'static Tally) -> Arc<Self> {
        let indices = [(Culprit::Unattributed, Self::UNATTRIBUTED)].into();
        Arc::new(Self(Mutex::new(Book { tallies: vec![unattributed], indices })))
    }

    /// Counts what `work` allocates outside any span as unattributed.
    pub fn watch<R>(&self, work: impl FnOnce() -> R) -> R {
        self.tally(Self::UNATTRIBUTED).around(work)
    }

    pub(super) fn index_of(&self, culprit: Culprit) -> usize {
        let Book { tallies, indices } = &mut *self.book();
        *indices.entry(culprit).or_insert_with(|| {
            tallies.push(Box::leak(Box::default()));
            tallies.len() - 1
        })
    }

    pub(super) fn tally(&self, index: usize) -> &'static Tally {
        self.book().tallies[index]
    }

    /// Visits every tally, in the order of their indices.
    pub(super) fn each_tally(&self, mut visit: impl FnMut(usize, &Tally)) {
        self.book().tallies.iter().enumerate().for_each(|(index, tally)| visit(index, tally));
    }

    pub(super) fn culprits(&self) -> Vec<(Culprit, usize)> {
        self.book().indices.iter().map(|(culprit, &index)| (culprit.clone(), index)).collect()
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        lock(&self.0)
    }
}
