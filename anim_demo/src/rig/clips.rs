//! Baked clips, as flat plain data that refers to itself only by offsets.
//!
//! A clip has one list of key times for all its channels. A group that moves in the clip has its
//! rows for each key in turn, and any other group has them once. Sampling needs no cursor: a table
//! gives the key for a time at once.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::{LANES, Row};

/// Entries of a clip's look-up table for each of its keys, up to [`MOST_BUCKETS`].
const BUCKETS_PER_KEY: usize = 2;
const MOST_BUCKETS: usize = 1 << 22;
/// How many keys after a bucket's own are tried without a branch. A bucket with more is searched.
const NEARBY_KEYS: usize = 3;

/// A sample at a last key reads a further key, and gives it no weight. These rows end the data for that.
const PADDING: [Row; 4] = [Row::ZERO; 4];

/// An index into a rig's [`Clips`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClipId(u16);

impl ClipId {
    pub(crate) fn new(index: usize) -> Self {
        Self(u16::try_from(index).expect("the loader limits the number of clips"))
    }

    /// The clip's index in its file.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// All of a rig's clips, wherever their bytes are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clips<'a> {
    headers: &'a [Header],
    keys: &'a [Key],
    indices: &'a [u32],
    rows: &'a [Row],
}

/// Clips as they are baked, one by one.
#[derive(Debug, Default)]
pub(crate) struct ClipsWriter {
    headers: Vec<Header>,
    keys: Vec<Key>,
    /// For each clip, its tracks and then its look-up table.
    indices: Vec<u32>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    duration: f32,
    buckets_per_second: f32,
    first_key: u32,
    key_count: u32,
    first_bucket: u32,
    /// The tracks are `indices[first_track..first_bucket]`.
    first_track: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Key {
    time: f32,
    /// One over the time to the next key; zero for the last key, and before a jump.
    rate: f32,
}

/// Where one group's rows are in [`Clips::rows`], for one clip. The sign bit is set if it moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct GroupTrack(u32);

impl GroupTrack {
    const MOVES: u32 = 1 << 31;

    #[inline(always)]
    pub fn moves(self) -> bool {
        self.0 & Self::MOVES != 0
    }

    #[inline(always)]
    pub fn first_row(self) -> usize {
        (self.0 & !Self::MOVES) as usize
    }
}

/// A moment of a clip.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// The last key that is not after it.
    pub key: u32,
    /// How far it is from that key to the next.
    pub fraction: f32,
    /// How far the point on a chord is inside the unit sphere, for each unit of its length squared.
    pub sag: f32,
}

impl Moment {
    /// Time zero of any clip.
    pub const START: Self = Self { key: 0, fraction: 0.0, sag: 0.0 };
}

/// One group's rows in one clip, ready to be added.
pub(crate) struct GroupRows {
    /// Whether `rows` has them for each key.
    pub moves: bool,
    pub rows: Vec<Row>,
}

impl Header {
    /// Never decreases as `time` grows, up to the clip's duration.
    #[inline(always)]
    fn bucket(&self, time: f32) -> usize {
        // Adding 2²³ leaves the rounded number in the low bits. A cast would spend time on saturating.
        ((time * self.buckets_per_second + 8_388_608.0).to_bits() & 0x7f_ffff) as usize
    }
}

impl<'a> Clips<'a> {
    /// Views what [`Rig::take_clips`](super::Rig::take_clips) gave, or returns `None` if it is cut short.
    ///
    /// That is a row with the four parts' lengths, and then each part from a new row. It is for this
    /// build on this machine, and not a format to keep.
    pub fn new(baked: &'a [Row]) -> Option<Self> {
        fn part<'a, T: Pod>(rest: &mut &'a [Row], len: u32) -> Option<&'a [T]> {
            let bytes = (len as usize).checked_mul(size_of::<T>())?;
            let rows = rest.split_off(..bytes.div_ceil(size_of::<Row>()))?;
            Some(cast_slice(&cast_slice::<Row, u8>(rows)[..bytes]))
        }
        let (lengths, mut rest) = baked.split_first()?;
        let [headers, keys, indices, rows, ..]: [u32; LANES] = bytemuck::cast(*lengths);
        let (headers, keys) = (part(&mut rest, headers)?, part(&mut rest, keys)?);
        Some(Self {
            headers,
            keys,
            indices: part(&mut rest, indices)?,
            rows: part(&mut rest, rows)?,
        })
    }

    /// The clip's length in seconds.
    #[inline]
    pub fn duration(&self, clip: ClipId) -> f32 {
        self.headers[clip.index()].duration
    }

    /// The number of keys that baking gave the clip.
    pub fn key_count(&self, clip: ClipId) -> usize {
        self.headers[clip.index()].key_count as usize
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> &'a [Row] {
        self.rows
    }

    /// A track for each group of the layout.
    #[inline(always)]
    pub(crate) fn tracks(&self, clip: ClipId) -> &'a [GroupTrack] {
        let header = &self.headers[clip.index()];
        cast_slice(&self.indices[header.first_track as usize..header.first_bucket as usize])
    }

    /// `time` is clamped to the clip.
    #[inline(always)]
    pub(crate) fn moment(&self, clip: ClipId, time: f32) -> Moment {
        let header = &self.headers[clip.index()];
        let time = if time > 0.0 { time } else { 0.0 };
        let time = if time < header.duration { time } else { header.duration };
        let mut key = self.indices[header.first_bucket as usize + header.bucket(time)] as usize;
        let first = header.first_key as usize + key;
        let passed = self.keys[first + 1..=first + NEARBY_KEYS]
            .iter()
            .map(|key| usize::from(key.time <= time))
            .sum::<usize>();
        key = if passed < NEARBY_KEYS { key + passed } else { self.search(header, time) };
        let Key { time: start, rate } = self.keys[header.first_key as usize + key];
        let fraction = (time - start) * rate;
        Moment { key: key as u32, fraction, sag: fraction * (0.5 - 0.5 * fraction) }
    }

    #[cold]
    fn search(&self, header: &Header, time: f32) -> usize {
        self.keys[header.first_key as usize..][..header.key_count as usize]
            .partition_point(|key| key.time <= time)
            - 1
    }
}

impl ClipsWriter {
    /// The memory that the clips take so far.
    pub fn bytes(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    fn parts(&self) -> [&[u8]; 4] {
        [
            cast_slice(&self.headers),
            cast_slice(&self.keys),
            cast_slice(&self.indices),
            cast_slice(&self.rows),
        ]
    }

    /// The form that [`Clips::new`] views.
    pub fn finish(self) -> Vec<Row> {
        let lengths =
            [self.headers.len(), self.keys.len(), self.indices.len(), self.rows.len(), 0, 0, 0, 0];
        let mut baked = vec![bytemuck::cast(lengths.map(|len| len as u32))];
        for part in self.parts() {
            let start = baked.len();
            baked.resize(start + part.len().div_ceil(size_of::<Row>()), Row::ZERO);
            bytemuck::cast_slice_mut::<Row, u8>(&mut baked[start..])[..part.len()]
                .copy_from_slice(part);
        }
        baked
    }

    /// Adds a clip whose key `times` start at zero and never decrease.
    pub fn push(&mut self, duration: f32, times: &[f32], groups: &[GroupRows]) {
        let offset = |len: usize| u32::try_from(len).expect("baking limits the size of the clips");
        let header = Header {
            duration,
            buckets_per_second: ((times.len() * BUCKETS_PER_KEY).min(MOST_BUCKETS) as f32
                / duration)
                .min(f32::MAX),
            first_key: offset(self.keys.len()),
            key_count: offset(times.len()),
            first_bucket: offset(self.indices.len() + groups.len()),
            first_track: offset(self.indices.len()),
        };
        self.headers.push(header);

        let ends = times[1..].iter().chain([&f32::INFINITY]);
        self.keys.extend(times.iter().zip(ends).map(|(&time, &end)| {
            let rate = (end - time).recip();
            Key { time, rate: if rate.is_finite() { rate } else { 0.0 } }
        }));
        self.keys.extend([Key { time: f32::INFINITY, rate: 0.0 }; NEARBY_KEYS]);

        self.rows.truncate(self.rows.len().saturating_sub(PADDING.len()));
        for GroupRows { moves, rows } in groups {
            self.indices.push(offset(self.rows.len()) | if *moves { GroupTrack::MOVES } else { 0 });
            self.rows.extend(rows);
        }
        self.rows.extend(PADDING);

        // Each bucket names the last key that is in an earlier bucket.
        let keys_before = |bucket| times.partition_point(|&time| header.bucket(time) < bucket);
        self.indices.extend(
            (0..=header.bucket(duration))
                .map(|bucket| offset(keys_before(bucket).saturating_sub(1))),
        );
    }
}
