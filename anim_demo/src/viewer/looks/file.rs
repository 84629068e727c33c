//! A model's JSON, and the bytes of its buffer views and images.

use std::{cell::OnceCell, fs, path::Path};

use data_url::DataUrl;
use meshoptimizer_rs::{
    Workspace,
    codec::{self, Mode},
};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    error::{Allowance, Result, fault, within},
    schema::{Document, ExtensionNames, View},
};
use crate::import::limits;

pub struct File<'a> {
    pub document: Document,
    binary: &'a [u8],
    folder: Option<&'a Path>,
    /// One for each buffer.
    fetched: Vec<OnceCell<Vec<u8>>>,
    /// One for each view.
    unpacked: Vec<OnceCell<Vec<u8>>>,
    bytes: Allowance,
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self> {
        let json = if bytes.starts_with(b"glTF") { chunk(bytes, b"JSON") } else { bytes };
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        // Reading one value from a stream leaves any padding after it alone.
        let value = serde_json::Deserializer::from_slice(json).into_iter().next();
        let document: Document = value
            .ok_or_else(|| fault("is empty"))?
            .and_then(|mut value| {
                respell_whole_numbers(&mut value);
                serde_json::from_value(value)
            })
            .map_err(|error| fault(format!("its meshes or materials cannot be parsed: {error}")))?;
        Ok(Self {
            binary: chunk(bytes, b"BIN\0"),
            folder,
            fetched: vec![OnceCell::new(); document.buffers.len()],
            unpacked: vec![OnceCell::new(); document.buffer_views.len()],
            bytes: Allowance::new(limits::BUFFER_BYTES.max, limits::BUFFER_BYTES.unit),
            document,
        })
    }

    /// Fails if the file says that data carrying these extensions cannot be read without them.
    pub fn refuse_required(&self, extensions: &ExtensionNames) -> Result<()> {
        match self.document.extensions_required.iter().find(|name| extensions.contains_key(*name)) {
            Some(name) => Err(fault(format!(
                "needs the extension {name:?}, which the viewer cannot decode; export the model without it"
            ))),
            None => Ok(()),
        }
    }

    /// A view's bytes and its stride, which is zero if its elements are tightly packed.
    pub fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        within(&self.document.buffer_views, "buffer view", index, |view| {
            self.refuse_required(&view.extensions.others)?;
            let Some(packed) = &view.extensions.meshopt else {
                return Ok((self.range(view)?, view.byte_stride));
            };
            let bytes = once(&self.unpacked[index], || {
                self.bytes.spend(packed.count.saturating_mul(packed.byte_stride))?;
                unpack(packed, self.range(packed)?)
                    .map_err(|error| fault(format!("has damaged meshopt data: {error}")))
            })?;
            Ok((bytes, view.byte_stride))
        })
    }

    fn range(&self, view: &View) -> Result<&[u8]> {
        let buffer = within(&self.document.buffers, "buffer", view.buffer, |buffer| {
            let Some(uri) = &buffer.uri else { return Ok(self.binary) };
            once(&self.fetched[view.buffer], || self.fetch(uri))
        })?;
        let range = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        range.ok_or_else(|| fault("reaches past the end of its buffer"))
    }

    /// The bytes of a data URI, or of a regular file at a relative path.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Ok(data) = DataUrl::process(uri) {
            self.bytes.spend(uri.len() / 4 * 3)?;
            let invalid = |error| fault(format!("has an invalid data URI: {error}"));
            return Ok(data.decode_to_vec().map_err(invalid)?.0);
        }
        let failed = |cause: &dyn ToString| {
            let shown: String = uri.chars().take(200).collect();
            fault(format!("at {shown:?}: {}", cause.to_string()))
        };
        let path = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let relative = path.split('/').next().is_some_and(|s| !s.is_empty() && !s.contains(':'));
        let Some(folder) = self.folder.filter(|_| relative) else {
            return Err(failed(&"is refused: only data URIs and relative paths are followed"));
        };
        let (path, unreadable) = (folder.join(path), |e| failed(&format!("cannot be read: {e}")));
        let metadata = fs::metadata(&path).map_err(unreadable)?;
        // Files that claim no length, as the kernel's do, may never end.
        if !metadata.is_file() || metadata.len() == 0 {
            return Err(failed(&"is empty, or not a regular file"));
        }
        self.bytes.spend(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
        fs::read(path).map_err(unreadable)
    }
}

/// A GLB file's first chunk of this kind, or nothing.
fn chunk<'a>(glb: &'a [u8], kind: &[u8; 4]) -> &'a [u8] {
    let mut rest = glb.strip_prefix(b"glTF").and_then(|rest| rest.get(8..)).unwrap_or_default();
    while let Some((&[a, b, c, d, ref found @ ..], tail)) = rest.split_first_chunk::<8>()
        && let Some((contents, next)) =
            tail.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)
    {
        if found == kind {
            return contents;
        }
        rest = next;
    }
    &[]
}

/// glTF lets a file spell the index 100 as `100.0` or `1e2`.
fn respell_whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell_whole_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_whole_numbers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&n| f64::from(n as u32) == n) {
                *value = (whole as u32).into();
            }
        }
    }
}

fn once(cell: &OnceCell<Vec<u8>>, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    match cell.get() {
        Some(bytes) => Ok(bytes),
        None => read().map(|bytes| &**cell.get_or_init(|| bytes)),
    }
}

fn unpack(view: &View, packed: &[u8]) -> std::result::Result<Vec<u8>, meshoptimizer_rs::Error> {
    let (count, stride, room) = (view.count, view.byte_stride, &mut Workspace::default());
    let decode = match Mode::parse(&view.mode)? {
        Mode::Attributes => codec::decode_vertex_buffer,
        Mode::Triangles => codec::decode_index_buffer,
        Mode::Indices => codec::decode_index_sequence,
    };
    let mut bytes = decode(count, stride, packed, room)?;
    let filter = match &*view.filter {
        "" | "NONE" => return Ok(bytes),
        "OCTAHEDRAL" => codec::decode_filter_oct,
        "EXPONENTIAL" => codec::decode_filter_exp,
        "COLOR" => codec::decode_filter_color,
        _ => return Err(meshoptimizer_rs::Error::InvalidParameter),
    };
    filter(&mut bytes, count, stride, room).map(|()| bytes)
}
