//! Baked clips, as flat plain data that refers to itself only by offsets.
//!
//! A clip has one list of key times for all its channels. A key holds the rows of the groups that
//! move in that clip, and the other groups are stored once. Sampling needs no cursor: a table gives
//! the key for a time at once.

use bytemuck::{Pod, Zeroable, cast_slice};

use super::{Layout, Row};

/// Entries of a clip's look-up table for each of its keys. With this many, few hold a key.
const BUCKETS_PER_KEY: usize = 2;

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

/// All of a rig's clips.
#[derive(Debug, Default)]
pub struct Clips {
    headers: Vec<Header>,
    keys: Vec<Key>,
    /// For each clip, its look-up table and then its groups.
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
    first_index: u32,
    /// The number of moving rotation, moving vector, still rotation and still vector groups.
    groups: [u32; 4],
    /// The still rows, which the keys' rows follow.
    first_row: u32,
    still_rows: u32,
    rows_per_key: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Key {
    time: f32,
    /// One over the time to the next key; zero for the last key, and before a jump.
    rate: f32,
}

/// A group's place in the layout.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Target {
    pub group: u32,
    pub first_row: u32,
}

/// Rows of some groups, in the order of `rotations` and then `vectors`.
#[derive(Clone, Copy)]
pub(crate) struct Frames<'a, const N: usize> {
    pub rotations: &'a [Target],
    pub vectors: &'a [Target],
    pub rows: [&'a [Row]; N],
}

impl<'a, const N: usize> Frames<'a, N> {
    /// The rows of one key: those of each rotation group, and of each vector group.
    #[inline(always)]
    pub fn split(&self, key: usize) -> (&'a [[Row; 4]], &'a [[Row; 3]]) {
        let (rotations, vectors) = self.rows[key].split_at(4 * self.rotations.len());
        (rotations.as_chunks().0, vectors.as_chunks().0)
    }
}

/// What a clip holds for one moment.
pub(crate) struct ClipKeys<'a> {
    /// The keys before and after it.
    pub moving: Frames<'a, 2>,
    /// How far the moment is from the one to the other.
    pub fraction: f32,
    pub still: Frames<'a, 1>,
}

/// One clip, ready to be added.
pub(crate) struct ClipWriter<'a> {
    pub duration: f32,
    /// For each group of the layout, whether it moves.
    pub moves: &'a [bool],
    /// From zero, and never decreasing.
    pub times: &'a [f32],
    pub still_rows: &'a [Row],
    pub key_rows: &'a [Row],
}

impl Header {
    #[inline(always)]
    fn buckets(&self) -> usize {
        self.key_count as usize * BUCKETS_PER_KEY
    }

    /// Never decreases as `time` grows.
    #[inline(always)]
    fn bucket(&self, time: f32) -> usize {
        ((time * self.buckets_per_second) as u32 as usize).min(self.buckets() - 1)
    }
}

impl Clips {
    /// The clip's length in seconds.
    #[inline]
    pub fn duration(&self, clip: ClipId) -> f32 {
        self.headers[clip.index()].duration
    }

    /// The number of keys that baking gave the clip.
    pub fn key_count(&self, clip: ClipId) -> usize {
        self.headers[clip.index()].key_count as usize
    }

    /// The memory that the clips take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.headers)
            + size_of_val(&*self.keys)
            + size_of_val(&*self.indices)
            + size_of_val(&*self.rows)
    }

    /// The keys around `time`, which is clamped to the clip.
    #[inline(always)]
    pub(crate) fn keys_at(&self, clip: ClipId, time: f32) -> ClipKeys<'_> {
        let header = &self.headers[clip.index()];
        let time = time.max(0.0).min(header.duration);
        // The clip's last key is followed by one at infinity.
        let keys = &self.keys[header.first_key as usize..][..=header.key_count as usize];
        let mut key = self.indices[header.first_index as usize + header.bucket(time)] as usize;
        key += usize::from(keys[key + 1].time <= time);
        if keys[key + 1].time <= time {
            key = last_key_by(keys, time);
        }
        ClipKeys { fraction: (time - keys[key].time) * keys[key].rate, ..self.key(header, key) }
    }

    /// Every key of the clip.
    pub(crate) fn all_keys(&self, clip: ClipId) -> impl Iterator<Item = ClipKeys<'_>> {
        (0..self.key_count(clip)).map(move |key| self.key(&self.headers[clip.index()], key))
    }

    #[inline(always)]
    fn key(&self, header: &Header, key: usize) -> ClipKeys<'_> {
        let [moving_rotations, moving_vectors, still_rotations, still_vectors] =
            header.groups.map(|n| n as usize);
        let count = moving_rotations + moving_vectors + still_rotations + still_vectors;
        let targets: &[Target] = cast_slice(
            &self.indices[header.first_index as usize + header.buckets()..][..2 * count],
        );
        let (moving, still) = targets.split_at(moving_rotations + moving_vectors);
        let (moving, still) = (moving.split_at(moving_rotations), still.split_at(still_rotations));

        let (still_rows, key_rows) =
            self.rows[header.first_row as usize..].split_at(header.still_rows as usize);
        let (width, next) =
            (header.rows_per_key as usize, (key + 1).min(header.key_count as usize - 1));
        let rows = [&key_rows[key * width..][..width], &key_rows[next * width..][..width]];
        ClipKeys {
            moving: Frames { rotations: moving.0, vectors: moving.1, rows },
            fraction: 0.0,
            still: Frames { rotations: still.0, vectors: still.1, rows: [still_rows] },
        }
    }

    pub(crate) fn push(&mut self, layout: &Layout, clip: &ClipWriter<'_>) {
        let offset = |len: usize| u32::try_from(len).expect("baking limits the size of the clips");
        let targets = [(true, true), (true, false), (false, true), (false, false)].map(|kind| {
            let groups = layout.groups.iter().zip(clip.moves).enumerate();
            let of_kind =
                groups.filter(|(_, (group, moves))| (**moves, group.holds_rotations()) == kind);
            of_kind
                .flat_map(|(index, (group, _))| [offset(index), offset(group.rows.start)])
                .collect::<Vec<_>>()
        });
        let header = Header {
            duration: clip.duration,
            buckets_per_second: ((clip.times.len() * BUCKETS_PER_KEY) as f32 / clip.duration)
                .min(f32::MAX),
            first_key: offset(self.keys.len()),
            key_count: offset(clip.times.len()),
            first_index: offset(self.indices.len()),
            groups: targets.each_ref().map(|targets| offset(targets.len() / 2)),
            first_row: offset(self.rows.len()),
            still_rows: offset(clip.still_rows.len()),
            rows_per_key: offset(clip.key_rows.len() / clip.times.len()),
        };
        self.headers.push(header);

        let ends = clip.times[1..].iter().chain([&f32::INFINITY]);
        self.keys.extend(clip.times.iter().zip(ends).map(|(&time, &end)| {
            let rate = (end - time).recip();
            Key { time, rate: if rate.is_finite() { rate } else { 0.0 } }
        }));
        self.keys.push(Key { time: f32::INFINITY, rate: 0.0 });

        // Each bucket names the last key that is in an earlier bucket.
        let keys_before = |bucket| clip.times.partition_point(|&time| header.bucket(time) < bucket);
        self.indices.extend(
            (0..header.buckets()).map(|bucket| offset(keys_before(bucket).saturating_sub(1))),
        );
        self.indices.extend(targets.concat());
        self.rows.extend(clip.still_rows.iter().chain(clip.key_rows));
    }
}

#[cold]
fn last_key_by(keys: &[Key], time: f32) -> usize {
    keys.partition_point(|key| key.time <= time) - 1
}
