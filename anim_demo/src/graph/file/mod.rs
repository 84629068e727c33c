//! Graph files, whose format docs/graphs.md gives.

mod error;
mod leaf;
mod resolve;
mod scope;
mod syntax;

use std::path::Path;

use ron::{Options, extensions::Extensions};

use super::{Graph, Habits, limits};
use crate::{import, rig::Rig};
pub use error::FileError;
use error::Mistake;
use syntax::{Document, Header};

/// How far the parser may recurse: enough for the deepest tree that is allowed, and for little more.
const RECURSION: usize = 32 + 8 * limits::TREE_LEVELS.max;

/// What a graph file holds, checked against one rig.
#[derive(Debug)]
pub struct GraphFile {
    /// What characters play.
    pub graph: Graph,
    /// How a crowd of them behaves.
    pub habits: Habits,
}

impl GraphFile {
    /// The newest version of the format, which is read along with all earlier ones.
    pub const VERSION: u64 = 1;

    /// Reads the regular file at `path`.
    pub fn open(path: &Path, rig: &Rig) -> Result<Self, FileError> {
        let name = path.display().to_string();
        let bytes = import::read_file(path, limits::FILE_BYTES)
            .map_err(|fault| FileError::whole(&name, fault.to_string()))?;
        Self::from_bytes(&name, &bytes, rig)
    }

    /// Reads a file from memory. Errors call it `name`. No input makes it panic.
    pub fn from_bytes(name: &str, bytes: &[u8], rig: &Rig) -> Result<Self, FileError> {
        limits::FILE_BYTES
            .check(bytes.len())
            .map_err(|past| FileError::whole(name, past.into()))?;
        // This follows a byte-order mark, so UTF-16 from a Windows shell is read too.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\0') {
            return Err(FileError::whole(name, "is not text, so it is not a graph file".into()));
        }
        if text.trim().is_empty() {
            let cause =
                "is empty; `anim_demo inspect MODEL --print-graph` prints a graph to start from";
            return Err(FileError::whole(name, cause.into()));
        }
        let options = Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .with_recursion_limit(RECURSION);
        let located = |mistake: Mistake<'_>| FileError::of(name, &text, mistake);

        // A newer file may have anything in it, so its version is looked at first. If not even that
        // can be read, the full parse says more about why.
        if let Ok(header) = options.from_str::<Header<'_>>(&text) {
            check_version(&header).map_err(located)?;
        }
        let document: Document<'_> =
            options.from_str(&text).map_err(|error| FileError::of_syntax(name, &text, error))?;
        resolve::resolve(&document, rig).map_err(located)
    }
}

fn check_version<'a>(header: &Header<'a>) -> Result<(), Mistake<'a>> {
    let newest = GraphFile::VERSION;
    let Some(version) = header.version else {
        let cause = format!("has no version; a graph file starts `Graph(version: {newest},`");
        return Err(Mistake { at: None, cause });
    };
    match version.into_rust::<u64>() {
        Ok(1..=GraphFile::VERSION) => Ok(()),
        Ok(newer @ 1..) => Err(Mistake::at(
            version,
            format!(
                "this is a version {newer} graph, and this anim_demo reads up to version {newest}; use a newer anim_demo"
            ),
        )),
        _ => Err(Mistake::at(version, format!("expected a version, such as {newest}"))),
    }
}
