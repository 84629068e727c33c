//! The file that the scene streams from, and loads that take effect on a set frame.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use bytemuck::Pod;

/// A load takes effect this many frames after it starts, however soon the disk is done, so that every
/// run is the same. If the disk is later than that, the frame waits.
const LATENCY: u64 = 12;

/// A temporary file with no name, so nothing is left behind however the process ends.
#[derive(Resource, Debug)]
pub struct Pack {
    file: Arc<Mutex<File>>,
    len: u64,
    frame: u64,
    /// The last frame that started or finished a load.
    busy_frame: Option<u64>,
    loads: u64,
    fault: Option<LoadError>,
}

/// Where something is in the [`Pack`].
#[derive(Clone, Debug)]
pub(super) struct Entry(Range<u64>);

/// A load under way, and the frame on which it takes effect.
#[derive(Debug)]
pub(super) struct Scheduled<T> {
    pub segment: Segment<[T]>,
    due: u64,
}

impl Entry {
    pub fn bytes(&self) -> usize {
        (self.0.end - self.0.start) as usize
    }
}

impl Pack {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self {
            file: Arc::new(Mutex::new(tempfile::tempfile()?)),
            len: 0,
            frame: 0,
            busy_frame: None,
            loads: 0,
            fault: None,
        })
    }

    /// Appends `values`. All of this is done before the first load.
    pub(super) fn add<T: Pod>(&mut self, values: &[T]) -> io::Result<Entry> {
        self.file
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(bytemuck::cast_slice(values))?;
        let start = self.len;
        self.len += size_of_val(values) as u64;
        Ok(Entry(start..self.len))
    }

    /// The loads that have taken effect.
    pub fn loads(&self) -> u64 {
        self.loads
    }

    /// Whether this frame started or finished a load. No other frame uses the global allocator.
    pub fn is_busy(&self) -> bool {
        self.busy_frame == Some(self.frame)
    }

    /// The first load that failed. The scene goes on without it.
    pub fn fault(&self) -> Option<&LoadError> {
        self.fault.as_ref()
    }

    pub(super) fn frame(&self) -> u64 {
        self.frame
    }

    pub(super) fn start<T: Pod>(
        &mut self,
        heap: &mut StreamingHeap,
        end: End,
        entry: &Entry,
    ) -> Option<Scheduled<T>> {
        let reader = EntryReader { file: Arc::clone(&self.file), left: entry.0.clone() };
        let segment = self.note(heap.load_reader(end, reader, entry.bytes()))?;
        Some(Scheduled { segment, due: self.frame + LATENCY })
    }

    /// Whether `load` takes effect in this frame.
    pub(super) fn finish<T>(&mut self, heap: &mut StreamingHeap, load: &Scheduled<T>) -> bool {
        let finished = load.due == self.frame && self.note(heap.wait(load.segment)).is_some();
        self.loads += u64::from(finished);
        finished
    }

    fn note<T>(&mut self, outcome: Result<T, LoadError>) -> Option<T> {
        self.busy_frame = Some(self.frame);
        outcome.map_err(|error| _ = self.fault.get_or_insert(error)).ok()
    }
}

pub(super) fn count_frame(mut pack: ResMut<Pack>) {
    pack.frame += 1;
}

struct EntryReader {
    file: Arc<Mutex<File>>,
    left: Range<u64>,
}

impl Read for EntryReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.left.start))?;
        let read = (&*file).take(self.left.end - self.left.start).read(buffer)?;
        self.left.start += read as u64;
        Ok(read)
    }
}
