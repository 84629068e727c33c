//! The wire form: a count, the offset at which each record ends, and then the records.

#![forbid(unsafe_code)]

use std::{error::Error, fmt, ops::BitOr, str::Utf8Error};

use super::Record;

/// The size of the count, and of each offset.
pub(super) const WORD: usize = size_of::<u16>();

/// A little-endian `u16`, at any alignment.
pub(super) type Word = [u8; WORD];

#[inline]
pub(super) fn value(word: Word) -> usize {
    u16::from_le_bytes(word).into()
}

/// `out` has the exact size of the wire form of these `count` records, which is at most `u16::MAX`.
pub(super) fn encode<'a>(count: usize, records: impl Iterator<Item = Record<'a>>, out: &mut [u8]) {
    let (table, body) = begin(count, out);
    let mut end = 0;
    for (Record(bytes), entry) in records.zip(table) {
        body[end..][..bytes.len()].copy_from_slice(bytes);
        end += bytes.len();
        *entry = (end as u16).to_le_bytes();
    }
}

/// [`encode`] for records that lie together in `bytes`, and end at `ends`.
#[inline]
pub(super) fn encode_joined<'a>(
    ends: impl ExactSizeIterator<Item = &'a Word>,
    bytes: &[u8],
    out: &mut [u8],
) {
    let (table, body) = begin(ends.len(), out);
    ends.zip(table).for_each(|(end, entry)| *entry = *end);
    body.copy_from_slice(bytes);
}

/// Writes the count, and returns the places of the table and of the records.
#[inline]
fn begin(count: usize, out: &mut [u8]) -> (&mut [Word], &mut [u8]) {
    let (head, body) = out.split_at_mut(WORD + count * WORD);
    let (words, _) = head.as_chunks_mut();
    words[0] = (count as u16).to_le_bytes();
    (&mut words[1..], body)
}

/// A received packet. It borrows the bytes, which may be at any alignment.
///
/// ```
/// use bevy_frame_memory::PacketView;
///
/// let received = [2, 0, 2, 0, 3, 0, b'h', b'i', 7];
/// let view = PacketView::parse(&received)?;
/// assert_eq!(view.get(0).unwrap().text()?, "hi");
/// assert!(PacketView::parse(&received[..8]).is_err());
/// # Ok::<(), bevy_frame_memory::MalformedPacket>(())
/// ```
#[derive(Clone, Copy)]
pub struct PacketView<'a> {
    /// They never fall, and the last is the length of `body`.
    ends: &'a [Word],
    body: &'a [u8],
}

impl<'a> PacketView<'a> {
    /// Checks that `bytes` are exactly one packet. It takes time for each record, and allocates nothing.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Result<Self, MalformedPacket> {
        let truncated = |needed| MalformedPacket::Truncated { needed, found: bytes.len() };
        let (&count, rest) = bytes.split_first_chunk().ok_or(truncated(WORD))?;
        let table = value(count) * WORD;
        let (ends, body) = rest.split_at_checked(table).ok_or(truncated(WORD + table))?;
        let (ends, _) = ends.as_chunks();
        let mut falls =
            ends.windows(2).map(|pair| u16::from_le_bytes(pair[1]) < u16::from_le_bytes(pair[0]));
        // A pass that cannot stop early is vectorised.
        if falls.clone().fold(false, BitOr::bitor)
            && let Some(before) = falls.position(|falls| falls)
        {
            return Err(MalformedPacket::OffsetOrder { index: before + 1 });
        }
        let len = ends.last().copied().map_or(0, value);
        match body.len().checked_sub(len) {
            None => Err(truncated(WORD + table + len)),
            Some(0) => Ok(Self { ends, body }),
            Some(extra) => Err(MalformedPacket::TrailingBytes { extra }),
        }
    }

    /// The number of records.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no records.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The record at `index`, in constant time.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Record<'a>> {
        (index < self.len()).then(|| self.record(index))
    }

    /// The records, in order.
    #[inline]
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = Record<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let view = *self;
        (0..self.len()).map(move |index| view.record(index))
    }

    #[inline]
    fn record(&self, index: usize) -> Record<'a> {
        let start = index.checked_sub(1).map_or(0, |before| value(self.ends[before]));
        Record(&self.body[start..value(self.ends[index])])
    }
}

impl fmt::Debug for PacketView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// Why bytes are not a packet, or a record is not what it was read as. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MalformedPacket {
    /// The bytes end before the count, the table or the last record does.
    Truncated {
        /// The least that there would have to be.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// A record ends before it starts.
    OffsetOrder {
        /// The first such record.
        index: usize,
    },
    /// There are bytes after the last record.
    TrailingBytes {
        /// How many.
        extra: usize,
    },
    /// A record's size does not suit the type that it was read as.
    RecordSize {
        /// The size of the record.
        record: usize,
        /// The size of the type.
        value: usize,
    },
    /// A record that was read as text is not UTF-8.
    NotText(Utf8Error),
}

impl fmt::Display for MalformedPacket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("malformed packet: ")?;
        match self {
            Self::Truncated { needed, found } => {
                write!(f, "it has {found} bytes, and needs at least {needed}")
            }
            Self::OffsetOrder { index } => write!(f, "record {index} ends before it starts"),
            Self::TrailingBytes { extra } => write!(f, "{extra} bytes follow the last record"),
            Self::RecordSize { record, value } => {
                write!(f, "a record of {record} bytes was read as a type of {value} bytes")
            }
            Self::NotText(error) => write!(f, "a record is not text: {error}"),
        }
    }
}

impl Error for MalformedPacket {}
