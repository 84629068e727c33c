//! Fetches bytes from files and data URIs, and decides which of them a model may name.

use std::{
    fs::{self, File},
    io::Read,
    path::{Component, Path, PathBuf},
};

use data_url::{DataUrl, DataUrlError};
use percent_encoding::percent_decode_str;

use super::{
    error::{Fault, Within, excerpt, prefix},
    limits::FILE_BYTES,
};
use crate::Limit;

const LFS_SIGNATURE: &[u8] = b"version https://git-lfs.";

/// Reads the whole of a regular file, whose size is held to `limit`. Symbolic links are followed.
pub fn read_file(path: &Path, limit: Limit) -> Result<Vec<u8>, Fault> {
    // Asked before opening, because opening a pipe waits for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Fault::NotRegularFile);
    }
    let len = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limit.check(len)?;

    let mut bytes = Vec::with_capacity(len);
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    if bytes.starts_with(LFS_SIGNATURE) {
        return Err(Fault::LfsPointer);
    }
    Ok(bytes)
}

/// Reads a buffer's URI. Paths start from `folder`, and are refused if there is none, or if the file
/// is shorter than `len`.
pub fn read_uri(uri: &str, folder: Option<&Path>, len: usize) -> Result<Vec<u8>, Fault> {
    match DataUrl::process(uri) {
        Ok(data) => match data.decode_to_vec() {
            Ok((bytes, _fragment)) => Ok(bytes),
            Err(error) => Err(Fault::DataUri(error.to_string())),
        },
        Err(DataUrlError::NotADataUrl) => {
            read_relative(uri, folder, len).within("at", excerpt(uri))
        }
        Err(error) => Err(Fault::DataUri(error.to_string())),
    }
}

fn read_relative(uri: &str, folder: Option<&Path>, len: usize) -> Result<Vec<u8>, Fault> {
    let path = relative_path(uri).ok_or(Fault::ForbiddenUri)?;
    let bytes = read_file(&folder.ok_or(Fault::NoFolder)?.join(path), FILE_BYTES)?;
    prefix(&bytes, len)?;
    Ok(bytes)
}

fn relative_path(uri: &str) -> Option<PathBuf> {
    // A colon in the first segment ends a scheme or a drive letter.
    if uri.split(['/', '\\']).next()?.contains(':') {
        return None;
    }
    // Exporters on Windows write their own separator. Roots are looked for after decoding, since
    // an escape can spell one.
    let path = PathBuf::from(percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/"));
    let rooted =
        matches!(path.components().next(), Some(Component::Prefix(_) | Component::RootDir));
    (!rooted).then_some(path)
}
