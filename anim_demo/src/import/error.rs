//! Why a model could not be loaded.

use std::{fmt, io};

use crate::{Limit, limit::PastLimit};

/// How much is kept of each end of a long text in a message.
const EXCERPT_BYTES: usize = 100;

/// A model that could not be loaded. It displays as one line: the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct ImportError {
    file: String,
    fault: Fault,
}

impl ImportError {
    pub(super) fn new(file: String, fault: Fault) -> Self {
        Self { file, fault }
    }
}

/// A cause, worded to follow the name of the thing at fault and a colon.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{place}: {fault}")]
    Within { place: String, fault: Box<Fault> },
    #[error("has more than the limit of {} {}", .0.max, .0.unit)]
    PastLimit(Limit),
    #[error("refers to {kind} {index}, which is out of range (count: {count})")]
    OutOfRange { kind: &'static str, index: usize, count: usize },
    #[error("is truncated: it needs {needed} bytes and has {present}")]
    Truncated { needed: usize, present: usize },

    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("is not a regular file")]
    NotRegularFile,
    #[error("is empty")]
    Empty,
    #[error("is a Git LFS pointer, not the data; run `git lfs pull`")]
    LfsPointer,
    #[error("is not glTF: expected a GLB header, or UTF-8 JSON with an `asset.version`")]
    NotGltf,
    #[error("is glTF {0:.16}, and only 2.0 is supported; export it again")]
    Version(String),
    #[error("is truncated: its JSON ends early")]
    TruncatedJson,
    #[error("cannot be parsed: {0}")]
    Json(String),

    #[error("is refused: only data URIs and relative paths are followed")]
    ForbiddenUri,
    #[error("is a separate file, which a model loaded from memory cannot use")]
    NoFolder,
    #[error("has an invalid data URI: {0}")]
    DataUri(String),
    #[error("has no URI, and is not the binary chunk of a GLB file")]
    NoBufferData,
    #[error("needs the extension {0:?}, which is not supported")]
    Extension(String),
    #[error("has damaged meshopt data: {0}")]
    Meshopt(String),

    #[error("reaches byte {end}, past the end of its {holder} at {len}")]
    Overrun { holder: &'static str, end: usize, len: usize },
    #[error("has elements of {size} bytes, but a stride of {stride}")]
    Stride { size: usize, stride: usize },
    #[error("holds {found:?} elements where {expected:?} is needed")]
    Shape { expected: &'static str, found: String },
    #[error("has the unsuitable component type {0}")]
    ComponentType(usize),
    #[error("has {present} elements where {needed} are needed")]
    TooFewElements { needed: usize, present: usize },
    #[error("has sparse indices that are out of order or out of range")]
    SparseIndices,

    #[error("is its own ancestor: the nodes form a cycle")]
    Cycle,
    #[error("has two parents, nodes {0} and {1}")]
    TwoParents(usize, usize),
    #[error("holds a NaN or an infinity")]
    NotFinite,
    #[error("has a rotation that cannot be scaled to unit length")]
    DegenerateRotation,
    #[error("has a matrix that is not affine")]
    NotAffine,
    #[error("is animated, but its matrix does not split into translation, rotation and scale")]
    NotDecomposable,

    #[error("has no skin, so there is no skeleton to animate")]
    NoSkin,
    #[error("has no joints")]
    NoJoints,
    #[error("has no keys")]
    NoKeys,
    #[error("has keys out of order: {later} s follows {earlier} s")]
    UnorderedKeys { earlier: f32, later: f32 },
    #[error("has {times} key times, so it needs {needed} values, but has {values}")]
    KeyCounts { times: usize, needed: usize, values: usize },
    #[error("has the unknown interpolation {0:?}")]
    Interpolation(String),
}

impl From<PastLimit> for Fault {
    fn from(PastLimit(limit): PastLimit) -> Self {
        Self::PastLimit(limit)
    }
}

/// Says where in the file a fault lies.
pub(super) trait Within {
    /// Puts `kind` and `id`, such as "node" and 3, in front of the fault's message.
    fn within(self, kind: &str, id: impl fmt::Debug) -> Self;
}

impl<T> Within for Result<T, Fault> {
    fn within(self, kind: &str, id: impl fmt::Debug) -> Self {
        self.map_err(|fault| Fault::Within { place: format!("{kind} {id:?}"), fault: fault.into() })
    }
}

/// Text that comes from the file, fit for one short line. A parser's message ends with its place, so
/// it is the middle that is left out.
pub(super) fn excerpt(text: &str) -> String {
    let shown = if text.len() <= 2 * EXCERPT_BYTES {
        text.to_owned()
    } else {
        let (head, tail) = (EXCERPT_BYTES, text.len() - EXCERPT_BYTES);
        format!(
            "{}…{}",
            &text[..text.floor_char_boundary(head)],
            &text[text.ceil_char_boundary(tail)..]
        )
    };
    shown.replace(char::is_control, "\u{fffd}")
}

/// The item that an index in the file refers to.
pub(super) fn lookup<'a, T>(
    items: &'a [T],
    kind: &'static str,
    index: usize,
) -> Result<&'a T, Fault> {
    match items.get(index) {
        Some(item) => Ok(item),
        None => Err(Fault::OutOfRange { kind, index, count: items.len() }),
    }
}

/// The first `needed` bytes of something that says it is that long.
pub(super) fn prefix(bytes: &[u8], needed: usize) -> Result<&[u8], Fault> {
    bytes.get(..needed).ok_or(Fault::Truncated { needed, present: bytes.len() })
}

/// The bytes that an offset and a length in the file refer to.
pub(super) fn slice<'a>(
    bytes: &'a [u8],
    holder: &'static str,
    offset: usize,
    len: usize,
) -> Result<&'a [u8], Fault> {
    let end = offset.saturating_add(len);
    match bytes.get(offset..end) {
        Some(range) => Ok(range),
        None => Err(Fault::Overrun { holder, end, len: bytes.len() }),
    }
}
