//! The ranking that an audit ends in.

use std::fmt;

use bytesize::ByteSize;

/// Who allocated on the heap over a run of frames. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct AuditReport {
    /// The frames that were audited.
    pub frames: u64,
    /// All who allocated, with the most allocations first. [`Culprit::Unattributed`] is always there.
    pub rows: Vec<AuditRow>,
}

/// One culprit's totals over all the frames of an [`AuditReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct AuditRow {
    /// Whose they are.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub culprit: Culprit,
    /// Calls that asked for memory, reallocations included.
    pub allocations: u64,
    /// The bytes asked for.
    pub bytes: u64,
    /// The most allocations in one frame.
    pub worst_frame: u64,
}

/// What was running when the heap was used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "kind", content = "name", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Culprit {
    /// The system, observer or run condition of this name.
    System(String),
    /// The commands of the system of this name, as they were applied.
    Commands(String),
    /// The tasks of `par_iter` over this query data. Bevy does not say which system they are for.
    ParallelQuery(String),
    /// Bevy's executor, tracing itself, and threads outside any system, such as rayon's and the IO pool's.
    Unattributed,
}

impl AuditReport {
    /// The allocations of all culprits in all frames.
    pub fn allocations(&self) -> u64 {
        self.rows.iter().map(|row| row.allocations).sum()
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::System(name) => f.write_str(name),
            Self::Commands(name) => write!(f, "commands of {name}"),
            Self::ParallelQuery(data) => write!(f, "par_iter over {data}"),
            Self::Unattributed => f.write_str("(unattributed)"),
        }
    }
}

impl fmt::Display for AuditReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} heap allocations in {} frames", self.allocations(), self.frames)?;
        write!(f, "   a frame  worst frame  bytes a frame  by")?;
        let frames = self.frames.max(1);
        for AuditRow { culprit, allocations, bytes, worst_frame } in &self.rows {
            let (each, bytes) =
                (*allocations as f64 / frames as f64, ByteSize(bytes.div_ceil(frames)));
            write!(f, "\n{each:10.2} {worst_frame:12} {bytes:>14}  {culprit}")?;
        }
        Ok(())
    }
}
