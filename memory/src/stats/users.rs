//! Who took an arena's memory. A lane is charged as it draws and returns runs of bytes.

use std::{cmp::Reverse, fmt, panic::Location};

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use super::Payer;

/// An arena tells this many users apart. The table never grows, so a frame never allocates for it.
pub(crate) const MOST_USERS: usize = 256;
/// A warning names this many.
const LARGEST: usize = 3;

/// Whom a lane's memory is charged to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum User {
    /// The system that takes `Frame`. Bevy has its name only with the `debug` feature.
    System(&'static str),
    /// The call that leased the lane.
    CallSite(&'static Location<'static>),
}

impl User {
    /// All who come once the table is full.
    const OTHERS: Self = Self::System("(all others)");
}

impl fmt::Display for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(name) => f.write_str(name),
            Self::CallSite(site) => write!(f, "{}:{}", site.file(), site.line()),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for User {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One user's share of an arena, in bytes. It includes scratch, and the room that its lanes held unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Share {
    /// Whose it is.
    pub user: User,
    /// The most that it has held at once in this frame.
    pub used: usize,
    /// The most that it has held at once in any frame.
    pub peak: usize,
}

struct Row {
    share: Share,
    /// Below zero if a refund was entered before its charge, or an owned lease returned what it drew in an
    /// earlier frame.
    held: isize,
    /// The frame that `held` and `used` are of. Rows catch up when they are charged, so a reset visits none.
    frame: u64,
}

pub(crate) struct Users {
    rows: Vec<Row>,
    /// The row of each payer, for as many as there is room for.
    index: HashTable<(Payer, usize)>,
    frame: u64,
}

impl Users {
    /// If the system refuses the room, nobody is charged.
    pub fn with_room(users: usize) -> Self {
        let (mut rows, mut index) = (Vec::new(), HashTable::<(Payer, usize)>::new());
        _ = rows.try_reserve_exact(users);
        _ = index.try_reserve(users, |(payer, _)| payer.hash());
        Self { rows, index, frame: 0 }
    }

    /// Notes that `payer` has taken `bytes`, or returned them if they are negative.
    #[inline]
    pub fn charge(&mut self, payer: Payer, bytes: isize) {
        self.enter(payer, bytes, bytes);
    }

    /// A run of charges that add up to `net`, and to `most` at their highest.
    #[inline]
    pub(super) fn enter(&mut self, payer: Payer, net: isize, most: isize) {
        if let Some(Row { share, held, .. }) = self.row(payer) {
            share.used = share.used.max(held.saturating_add(most).try_into().unwrap_or(0));
            share.peak = share.peak.max(share.used);
            *held = held.saturating_add(net);
        }
    }

    pub fn end_frame(&mut self) {
        self.frame += 1;
    }

    pub fn shares(&self) -> impl Iterator<Item = Share> {
        let used = |row: &Row| if row.frame == self.frame { row.share.used } else { 0 };
        self.rows.iter().map(move |row| Share { used: used(row), ..row.share })
    }

    /// This frame's largest users, largest first.
    fn largest(&self) -> ArrayVec<Share, { LARGEST + 1 }> {
        let mut largest = ArrayVec::new();
        for share in self.shares().filter(|share| share.used > 0) {
            largest.push(share);
            largest.sort_unstable_by_key(|share| Reverse(share.used));
            largest.truncate(LARGEST);
        }
        largest
    }

    #[inline]
    fn row(&mut self, payer: Payer) -> Option<&mut Row> {
        let index = match self.index.find(payer.hash(), |&(known, _)| known == payer) {
            Some(&(_, index)) => index,
            None => self.admit(payer)?,
        };
        let row = &mut self.rows[index];
        if row.frame != self.frame {
            (row.held, row.share.used, row.frame) = (0, 0, self.frame);
        }
        Some(row)
    }

    #[cold]
    fn admit(&mut self, payer: Payer) -> Option<usize> {
        let user = payer.user();
        let index = self.rows.iter().position(|row| row.share.user == user).or_else(|| {
            let spare = self.rows.capacity() - self.rows.len();
            if spare > 0 {
                let user = if spare == 1 { User::OTHERS } else { user };
                let share = Share { user, used: 0, peak: 0 };
                self.rows.push(Row { share, held: 0, frame: self.frame });
            }
            self.rows.len().checked_sub(1)
        })?;
        if self.index.len() < self.index.capacity() {
            self.index.insert_unique(payer.hash(), (payer, index), |(payer, _)| payer.hash());
        }
        Some(index)
    }
}

/// A frame that passed its budget. It displays as a sentence that lacks its subject.
pub(crate) struct Overrun {
    needed: usize,
    budget: usize,
    largest: ArrayVec<Share, { LARGEST + 1 }>,
}

impl Overrun {
    #[cold]
    pub fn new(needed: usize, budget: usize, users: &Users) -> Self {
        Self { needed, budget, largest: users.largest() }
    }
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { needed, budget, largest } = self;
        write!(f, "needed {needed} bytes in one frame, over its budget of {budget}")?;
        for (index, Share { user, used, .. }) in largest.iter().enumerate() {
            let lead = if index == 0 { "; the largest users:" } else { "," };
            write!(f, "{lead} {user} ({used} bytes)")?;
        }
        Ok(())
    }
}
