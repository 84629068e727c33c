//! How far a load has got, and how it ended.

use std::{error::Error, fmt, io, path::Path, sync::Arc};

use crate::{OutOfMemory, Segment};

/// What has become of a segment.
#[derive(Clone, Debug)]
pub enum SegmentState {
    /// Its load has not been collected yet.
    Loading(Progress),
    /// It can be read.
    Ready,
    /// Its load failed or was cancelled. After 64 more failures this becomes [`Self::Absent`].
    Failed(LoadError),
    /// It has been unloaded, or is another heap's.
    Absent,
}

/// How much of a load, or of several, has arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The bytes that have arrived.
    pub loaded: usize,
    /// The bytes expected in all.
    pub total: usize,
}

impl Progress {
    /// From 0 to 1. With nothing to load it is 1.
    pub fn fraction(self) -> f32 {
        if self.total == 0 { 1.0 } else { self.loaded as f32 / self.total as f32 }
    }
}

/// Reports the end of a load, once for each that started. In Bevy it is a message.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "bevy", derive(bevy_ecs::message::Message))]
pub struct LoadFinished {
    /// Equal to the handle that the load gave.
    pub segment: Segment<[u8]>,
    /// After an error, the segment's space is free again.
    pub result: Result<(), LoadError>,
}

/// A load that could not start or did not complete.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadError {
    /// The file, if the load was given one.
    pub path: Option<Arc<Path>>,
    /// What went wrong.
    pub failure: LoadFailure,
}

/// Why a load failed. Sizes are in bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LoadFailure {
    /// The heap has no room for it.
    OutOfMemory(OutOfMemory),
    /// The source could not be opened or read.
    Io(Arc<io::Error>),
    /// The source ended early.
    TooShort(Progress),
    /// The source has more than this expected length.
    TooLong(usize),
    /// The length is not a whole number of values.
    Ragged {
        /// The length of the source.
        bytes: usize,
        /// The size of one value.
        value: usize,
    },
    /// The reader panicked.
    Panicked,
    /// The segment was unloaded first.
    Cancelled,
    /// The handle that was waited for is stale, or another heap's.
    Absent,
}

impl LoadError {
    pub(in crate::stream) fn new(path: Option<Arc<Path>>, failure: impl Into<LoadFailure>) -> Self {
        Self { path, failure: failure.into() }
    }
}

impl From<io::Error> for LoadFailure {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "cannot load {}: {}", path.display(), self.failure),
            None => write!(f, "cannot load a segment: {}", self.failure),
        }
    }
}

impl fmt::Display for LoadFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
            Self::TooShort(Progress { loaded, total }) => {
                write!(f, "it ended after {loaded} of the {total} bytes expected")
            }
            Self::TooLong(expected) => write!(f, "it has more than the {expected} bytes expected"),
            Self::Ragged { bytes, value } => {
                write!(f, "its {bytes} bytes are not a whole number of {value}-byte values")
            }
            Self::Panicked => f.write_str("its reader panicked"),
            Self::Cancelled => f.write_str("it was cancelled"),
            Self::Absent => f.write_str("it has been unloaded, or is another heap's"),
        }
    }
}

impl Error for LoadError {}
