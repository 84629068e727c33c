//! The error of every call that can run out of memory.

use std::{error::Error, fmt};

/// A request that could not be met. Nothing was lost, and the allocator is still usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutOfMemory {
    /// The bytes asked for, or `usize::MAX` if the number overflows.
    pub requested: usize,
    /// The bytes in use at the time.
    pub used: usize,
    /// What stood in the way.
    pub shortage: Shortage,
    /// The name of the allocator that refused.
    pub allocator: &'static str,
    /// The setting that would raise its limit.
    pub(crate) setting: &'static str,
}

impl OutOfMemory {
    /// The system has refused an allocator that is being made the memory for its own records.
    pub(crate) fn of_system(requested: usize, allocator: &'static str) -> Self {
        Self { requested, used: 0, shortage: Shortage::System, allocator, setting: "" }
    }
}

/// Why a request was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortage {
    /// No free run of that size is left within this limit, in bytes.
    Limit(usize),
    /// The two ends of a streaming heap would cross. Sizes are in bytes.
    EndsMeet {
        /// The size of the block.
        capacity: usize,
        /// How far the level end reaches.
        level: usize,
        /// How far the character end reaches.
        character: usize,
        /// How much of those two is in holes.
        stranded: usize,
    },
    /// The system has no more memory to give.
    System,
    /// The size is more than any allocation can have.
    Overflow,
}

impl fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { requested, used, shortage, allocator, setting } = self;
        write!(
            f,
            "{allocator} is out of memory: {requested} bytes requested with {used} bytes in use, "
        )?;
        match shortage {
            Shortage::Limit(limit) => {
                write!(f, "and a limit of {limit} bytes; raise `{setting}`")
            }
            Shortage::EndsMeet { capacity, level, character, stranded } => {
                write!(f, "{level} at the level end and {character} at the character end, ")?;
                write!(f, "of {capacity}; unload something")?;
                if *stranded > 0 {
                    write!(f, ", call `compact` to recover {stranded} stranded bytes,")?;
                }
                write!(f, " or raise `{setting}`")
            }
            Shortage::System => write!(f, "and the system refused to give more"),
            Shortage::Overflow => write!(f, "and no allocation can be that large"),
        }
    }
}

impl Error for OutOfMemory {}

/// Turns a `try_` call into its panicking twin, with the error's own message.
pub(crate) trait OrPanic<T> {
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T, OutOfMemory> {
    #[inline(always)]
    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => fail(error),
        }
    }
}

#[cold]
#[track_caller]
pub(crate) fn fail(error: OutOfMemory) -> ! {
    panic!("{error}")
}
