//! Reads the nodes, skins and clips of a glTF 2.0 file.
//!
//! The file is not trusted: every index and range is checked where it is used, and every count is
//! held to [`limits`] before memory is set aside for it. Parts that the demo has no use for, such
//! as images and vertices, are neither read nor checked, unless the viewer asks for them.

mod accessor;
mod buffers;
mod clips;
mod container;
mod error;
mod extensions;
pub mod limits;
mod meshopt;
mod nodes;
mod schema;
mod skins;
mod storage;
mod transform;

use std::path::Path;

pub use error::ImportError;

use crate::source::SourceModel;
pub(crate) use accessor::Accessors;
pub(crate) use buffers::Buffers;
pub(crate) use container::Container;
pub(crate) use error::Fault;
#[cfg(feature = "viewer")]
pub(crate) use schema::Whole;
pub(crate) use storage::read_file;

/// Loads a `.gltf` or `.glb` file, told apart by content, and the buffers that it names.
///
/// # Errors
///
/// If the file or a buffer that it needs is missing, damaged or past a limit, or it has no skin.
pub fn load_file(path: &Path) -> Result<SourceModel, ImportError> {
    read_file(path, limits::FILE_BYTES)
        .and_then(|bytes| load(&bytes, path.parent()))
        .map_err(|fault| ImportError::new(path.display().to_string(), fault))
}

/// Loads a self-contained model from memory. Errors call it `name`.
///
/// # Errors
///
/// As for [`load_file`], and if the model needs another file.
pub fn load_bytes(name: &str, bytes: &[u8]) -> Result<SourceModel, ImportError> {
    load(bytes, None).map_err(|fault| ImportError::new(name.to_owned(), fault))
}

fn load(bytes: &[u8], folder: Option<&Path>) -> Result<SourceModel, Fault> {
    let container = Container::parse(bytes)?;
    let document = container.document()?;
    let accessors = Accessors::new(&document, Buffers::new(&document, container.binary, folder));

    let mut nodes = nodes::read(&document)?;
    let skins = skins::read(&document, &accessors)?;
    let clips = clips::read(&document, &accessors)?;
    nodes::decompose_animated(&mut nodes, &clips)?;
    Ok(SourceModel { nodes, skins, clips })
}
