//! Recognises a text or binary glTF 2.0 file, and finds its JSON and its binary chunk.

use serde::Deserialize;

use super::{
    error::{Fault, excerpt, prefix},
    extensions::keep_required,
    limits,
    schema::{Document, Preamble},
};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const GLB_MAGIC: &[u8] = b"glTF";
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The two halves of a file.
pub struct Container<'a> {
    /// Without a byte-order mark or padding, and within the limit on values.
    pub json: &'a [u8],
    /// The contents of the first buffer, in a GLB file that carries them.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        limits::FILE_BYTES.check(bytes.len())?;
        if bytes.is_empty() {
            return Err(Fault::Empty);
        }
        let (json, binary) =
            if bytes.starts_with(GLB_MAGIC) { split_glb(bytes)? } else { (bytes, None) };
        Ok(Self { json: checked_json(json)?, binary })
    }

    pub fn document(&self) -> Result<Document<'a>, Fault> {
        let mut document = from_json(self.json)?;
        keep_required(&mut document);
        Ok(document)
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Fault> {
    let version = word_at(bytes, 4)?;
    if version != 2 {
        return Err(Fault::Version(format!("{version}.0")));
    }
    let bytes = prefix(bytes, word_at(bytes, 8)?)?;

    let (mut json, mut binary) = (None, None);
    let mut offset = GLB_HEADER_BYTES;
    while offset + CHUNK_HEADER_BYTES <= bytes.len() {
        let start = offset + CHUNK_HEADER_BYTES;
        let end = start.saturating_add(word_at(bytes, offset)?);
        let contents = &prefix(bytes, end)?[start..];
        match &bytes[offset + 4..start] {
            b"JSON" => json = json.or(Some(contents)),
            b"BIN\0" => binary = binary.or(Some(contents)),
            _ => {}
        }
        offset = end;
    }
    Ok((json.ok_or(Fault::NotGltf)?, binary))
}

fn word_at(bytes: &[u8], offset: usize) -> Result<usize, Fault> {
    let word = &prefix(bytes, offset + 4)?[offset..];
    Ok(u32::from_le_bytes([word[0], word[1], word[2], word[3]]) as usize)
}

fn checked_json(json: &[u8]) -> Result<&[u8], Fault> {
    let mut json = json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json);
    // Some exporters pad the chunk with zeros instead of spaces.
    while let [rest @ .., 0] = json {
        json = rest;
    }
    // The second test catches UTF-16, which the parser would report as a stray character.
    if !json.trim_ascii_start().starts_with(b"{") || json.get(1) == Some(&0) {
        return Err(Fault::NotGltf);
    }

    limits::JSON_VALUES
        .check(json.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count())?;

    // Version 1 has another layout, so it must be turned away before the rest is parsed.
    let Preamble { asset } = from_json(json)?;
    let version = asset.and_then(|asset| asset.version).ok_or(Fault::NotGltf)?;
    let version = version.get().trim_matches('"');
    if version.split('.').next() != Some("2") {
        return Err(Fault::Version(excerpt(version)));
    }
    Ok(json)
}

fn from_json<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Fault> {
    serde_json::from_slice(json).map_err(|error| {
        if error.is_eof() { Fault::TruncatedJson } else { Fault::Json(excerpt(&error.to_string())) }
    })
}
