//! Invariant: a mapped file does not change while it is mapped. Only the user can promise that.

use std::{fs::File, io, path::Path};

use memmap2::{Mmap, MmapMut, MmapOptions};

use super::{End, LoadError, Segment, StreamingHeap, segment::Id, slots::Content};

/// What may be done to a mapped pack. Neither way changes the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapMode {
    /// [`StreamingHeap::get_mut`] gives `None`.
    ReadOnly,
    /// A page that is written becomes a private copy.
    CopyOnWrite,
}

pub(super) enum Mapping {
    ReadOnly(Mmap),
    CopyOnWrite(MmapMut),
}

impl Mapping {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::ReadOnly(map) => map,
            Self::CopyOnWrite(map) => map,
        }
    }

    pub fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::ReadOnly(_) => None,
            Self::CopyOnWrite(map) => Some(map),
        }
    }
}

impl StreamingHeap {
    /// Maps a file instead of reading it. The segment is ready at once, starts on a page, takes none of
    /// the block, and is unloaded, rewound and cleared with the others at `end`. The first touch of each
    /// page may wait for the disk. It needs the `mmap` feature.
    ///
    /// # Safety
    /// Nothing, in this process or another, may change or shorten the file until the segment is
    /// unloaded or the heap dropped.
    pub unsafe fn map_pack(
        &mut self,
        end: End,
        path: impl AsRef<Path>,
        mode: MapMode,
    ) -> Result<Segment<[u8]>, LoadError> {
        let path = path.as_ref();
        let map = |file: File| -> io::Result<Mapping> {
            // SAFETY: the caller vouches for the file.
            unsafe {
                match mode {
                    MapMode::ReadOnly => MmapOptions::new().map(&file).map(Mapping::ReadOnly),
                    MapMode::CopyOnWrite => {
                        MmapOptions::new().map_copy(&file).map(Mapping::CopyOnWrite)
                    }
                }
            }
        };
        let mapping = self.slots.try_reserve().map_err(io::Error::from);
        let mapping = mapping.and_then(|()| File::open(path)).and_then(map);
        let mapping = mapping.map_err(|error| LoadError::new(Some(path.into()), error))?;
        Ok(self.slots.insert(Id::next(), end, Content::Mapped(mapping)))
    }
}
