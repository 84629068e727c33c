//! What the tallies have gained over a run of frames.

use std::sync::Arc;

use super::{Accounts, AuditReport, AuditRow, Culprit, unaudited};

#[derive(Debug)]
pub(crate) struct Window {
    accounts: Arc<Accounts>,
    frames: u64,
    /// By the index of the account.
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    /// The tally as the last frame ended.
    seen: (u64, u64),
    allocations: u64,
    bytes: u64,
    worst_frame: u64,
}

impl Window {
    /// A window that begins now.
    pub fn new(accounts: Arc<Accounts>) -> Self {
        let mut window = Self { accounts, frames: 0, rows: Vec::new() };
        window.end_frame();
        window.clear();
        window
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// Forgets the frames that have ended.
    pub fn clear(&mut self) {
        self.frames = 0;
        self.rows.iter_mut().for_each(|row| *row = Row { seen: row.seen, ..Row::default() });
    }

    pub fn end_frame(&mut self) {
        self.frames += 1;
        self.accounts.each_tally(|index, tally| {
            if index == self.rows.len() {
                unaudited(|| self.rows.push(Row::default()));
            }
            let (row, now) = (&mut self.rows[index], tally.read());
            let allocations = now.0 - row.seen.0;
            row.allocations += allocations;
            row.bytes += now.1.wrapping_sub(row.seen.1);
            (row.worst_frame, row.seen) = (row.worst_frame.max(allocations), now);
        });
    }

    pub fn report(&self) -> AuditReport {
        let row = |(culprit, index): (Culprit, usize)| {
            let Row { allocations, bytes, worst_frame, .. } = *self.rows.get(index)?;
            let is_shown = allocations > 0 || culprit == Culprit::Unattributed;
            is_shown.then_some(AuditRow { culprit, allocations, bytes, worst_frame })
        };
        let mut rows: Vec<_> = self.accounts.culprits().into_iter().filter_map(row).collect();
        rows.sort_by(|a, b| (b.allocations, &a.culprit).cmp(&(a.allocations, &b.culprit)));
        AuditReport { frames: self.frames, rows }
    }
}
