//! Who took an arena's memory. A lane is charged as it draws and returns runs of bytes.

use std::{cmp::Reverse, fmt, panic::Location, ptr};

use arrayvec::ArrayVec;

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

    #[inline(always)]
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self::CallSite(Location::caller())
    }

    /// Faster than `==`, but misses a name of which the program has two copies.
    #[inline]
    pub(crate) fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::System(a), Self::System(b)) => ptr::eq(a, b),
            (Self::CallSite(a), Self::CallSite(b)) => ptr::eq(a, b),
            _ => false,
        }
    }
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
    held: usize,
    /// The frame that `held` and `used` are of. Rows catch up when they are charged, so a reset visits none.
    frame: u64,
    /// The lanes that have drawn in that frame.
    lanes: usize,
    /// Its lanes in its last frame before that, and what each kept on average.
    usual: (usize, usize),
}

pub(crate) struct Users {
    rows: Vec<Row>,
    /// The row that was charged last, which is usually the next too.
    latest: usize,
    frame: u64,
}

impl Users {
    /// If the system refuses the room, nobody is charged.
    pub fn with_room(users: usize) -> Self {
        let mut rows = Vec::new();
        _ = rows.try_reserve_exact(users);
        Self { rows, latest: 0, frame: 0 }
    }

    #[inline]
    pub fn charge(&mut self, user: User, bytes: usize) {
        if let Some(Row { share, held, .. }) = self.row(user) {
            *held += bytes;
            share.used = share.used.max(*held);
            share.peak = share.peak.max(*held);
        }
    }

    #[inline]
    pub fn refund(&mut self, user: User, bytes: usize) {
        if let Some(Row { held, .. }) = self.row(user) {
            // An owned lease can return what it drew in an earlier frame.
            *held = held.saturating_sub(bytes);
        }
    }

    /// Notes a lane's first draw, and returns the bytes that this user's lanes usually keep. Lanes beyond
    /// its usual number get zero, so a frame's answers add up to no more than it kept before.
    #[inline]
    pub fn begin_lane(&mut self, user: User) -> usize {
        self.row(user).map_or(0, |row| {
            row.lanes += 1;
            let (lanes, bytes) = row.usual;
            if row.lanes <= lanes { bytes } else { 0 }
        })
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
    fn row(&mut self, user: User) -> Option<&mut Row> {
        if !self.rows.get(self.latest).is_some_and(|row| row.share.user.is(user)) {
            self.latest = self.find(user)?;
        }
        let row = &mut self.rows[self.latest];
        if row.frame != self.frame {
            row.usual = (row.lanes, row.held / row.lanes.max(1));
            (row.held, row.lanes, row.share.used, row.frame) = (0, 0, 0, self.frame);
        }
        Some(row)
    }

    fn find(&mut self, user: User) -> Option<usize> {
        let users = || self.rows.iter().map(|row| row.share.user);
        // Systems come in much the same order in each frame.
        let mut onwards = (self.latest..self.rows.len()).chain(0..self.latest);
        let found = onwards.find(|&index| self.rows[index].share.user.is(user));
        found.or_else(|| users().position(|known| known == user)).or_else(|| {
            let spare = self.rows.capacity() - self.rows.len();
            if spare > 0 {
                let user = if spare == 1 { User::OTHERS } else { user };
                let share = Share { user, used: 0, peak: 0 };
                self.rows.push(Row { share, held: 0, frame: self.frame, lanes: 0, usual: (0, 0) });
            }
            self.rows.len().checked_sub(1)
        })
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
