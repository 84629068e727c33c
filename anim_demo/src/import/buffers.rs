//! The bytes of buffers and buffer views, each fetched at most once and only when asked for.

use std::{
    cell::{Cell, OnceCell},
    path::Path,
};

use super::{
    error::{Fault, Within, lookup, prefix, slice},
    extensions::refuse_required,
    limits, meshopt,
    schema::{Document, Meshopt},
    storage,
};

/// The binary data of one model.
pub struct Buffers<'a> {
    document: &'a Document<'a>,
    binary: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    /// One for each buffer.
    fetched: Vec<OnceCell<Vec<u8>>>,
    /// One for each view.
    decompressed: Vec<OnceCell<Vec<u8>>>,
    /// A running total, since many buffers can name one file and many views one compressed range.
    bytes_held: Cell<usize>,
}

/// The contents of a buffer view.
pub struct ViewData<'a> {
    pub bytes: &'a [u8],
    /// From the start of one element to the next, unless they are tightly packed.
    pub stride: Option<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document<'a>,
        binary: Option<&'a [u8]>,
        folder: Option<&'a Path>,
    ) -> Self {
        Self {
            document,
            binary,
            folder,
            fetched: vec![OnceCell::new(); document.buffers.len()],
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
            bytes_held: Cell::new(0),
        }
    }

    pub fn view(&self, index: usize) -> Result<ViewData<'_>, Fault> {
        let view = lookup(&self.document.buffer_views, "buffer view", index)?;
        let read = || {
            refuse_required(&view.extensions.unknown)?;
            // A compressed view's own buffer is a fallback, which often has no data at all.
            if let Some(layout) = &view.extensions.meshopt {
                return fill(&self.decompressed[index], || self.decompress(layout));
            }
            slice(self.buffer(view.buffer.0)?, "buffer", view.byte_offset.0, view.byte_length.0)
        };
        let bytes = read().within("buffer view", index)?;
        // Zero is how early drafts of the format said "tightly packed".
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0);
        Ok(ViewData { bytes, stride })
    }

    fn buffer(&self, index: usize) -> Result<&[u8], Fault> {
        let buffer = lookup(&self.document.buffers, "buffer", index)?;
        let len = buffer.byte_length.0;
        let bytes = match &buffer.uri {
            Some(uri) => fill(&self.fetched[index], || self.fetch(&uri.0, len)),
            None => self.binary.filter(|_| index == 0).ok_or(Fault::NoBufferData),
        };
        bytes.and_then(|bytes| prefix(bytes, len)).within("buffer", index)
    }

    /// The contents of a URI, which count towards the limit. A file must have `len` bytes or more.
    pub fn fetch(&self, uri: &str, len: usize) -> Result<Vec<u8>, Fault> {
        // The viewer goes on after a texture fails, so failures must not be free to repeat.
        self.charge(0)?;
        let bytes = storage::read_uri(uri, self.folder, len)
            .inspect_err(|_| _ = self.charge(len.max(uri.len())))?;
        self.charge(bytes.len())?;
        Ok(bytes)
    }

    fn decompress(&self, layout: &Meshopt) -> Result<Vec<u8>, Fault> {
        let buffer = self.buffer(layout.buffer.0)?;
        let compressed = slice(buffer, "buffer", layout.byte_offset.0, layout.byte_length.0)?;
        self.charge(meshopt::decoded_len(layout))?;
        meshopt::decode(layout, compressed)
    }

    fn charge(&self, bytes: usize) -> Result<(), Fault> {
        self.bytes_held.update(|held| held.saturating_add(bytes));
        Ok(limits::BUFFER_BYTES.check(self.bytes_held.get())?)
    }
}

fn fill(
    cell: &OnceCell<Vec<u8>>,
    read: impl FnOnce() -> Result<Vec<u8>, Fault>,
) -> Result<&[u8], Fault> {
    if let Some(bytes) = cell.get() {
        return Ok(bytes);
    }
    let bytes = read()?;
    Ok(cell.get_or_init(|| bytes))
}
