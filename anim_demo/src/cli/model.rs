//! Opening the model that the command line names.

use std::path::Path;

use anim_demo_assets::BuiltIn;

use super::Failure;
use crate::{
    bake::bake,
    graph::{GraphFile, guess},
    import,
    rig::{ClipId, Rig},
};

/// An error lists at most this many clips.
const LISTED_CLIPS: usize = 12;

pub(super) struct Model {
    pub name: String,
    pub rig: Rig,
    /// Which of our own rigs it is, if any.
    pub built_in: Option<BuiltIn>,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = path.display().to_string();
        let built_in = name.strip_prefix("builtin:").and_then(BuiltIn::named);
        let source = built_in
            .map_or_else(|| import::load_file(path), |rig| import::load_bytes(&name, rig.model))?;
        let rig = bake(&source).map_err(|error| Failure::in_file(&name, error))?;
        Ok(Self { name, rig, built_in })
    }

    /// The graph file that it plays unless it is given another.
    pub fn default_graph(&self) -> String {
        self.built_in.map_or_else(|| guess(&self.rig).to_file(&self.rig), |rig| rig.graph.into())
    }

    pub fn graph(&self, file: Option<&Path>) -> Result<GraphFile, Failure> {
        Ok(match file {
            Some(path) => GraphFile::open(path, &self.rig)?,
            None => {
                let name = format!("the graph for {}", self.name);
                GraphFile::from_bytes(&name, self.default_graph().as_bytes(), &self.rig)?
            }
        })
    }

    pub fn fault(&self, cause: impl ToString) -> Failure {
        Failure::in_file(&self.name, cause)
    }

    pub fn clip(&self, wanted: &str) -> Result<ClipId, Failure> {
        self.rig.find_clip(wanted).or_else(|| self.rig.find_clip(wanted.trim())).ok_or_else(|| {
            let mut clips: Vec<_> = self.rig.clip_ids().collect();
            let lower = wanted.trim().to_lowercase();
            clips.sort_by_key(|clip| {
                !self.rig.clip_names[clip.index()].to_lowercase().contains(&lower)
            });
            let listed: Vec<_> =
                clips.iter().take(LISTED_CLIPS).map(|&clip| self.label(clip)).collect();
            self.fault(match clips.len() {
                0 => format!("has no clip {wanted:?}, nor any other"),
                1..=LISTED_CLIPS => format!("has no clip {wanted:?}; it has {}", listed.join(", ")),
                all => format!(
                    "has no clip {wanted:?}; it has {}, … (`anim_demo inspect` lists all {all})",
                    listed.join(", ")
                ),
            })
        })
    }

    /// What to call a clip in text for a terminal.
    pub fn label(&self, clip: ClipId) -> String {
        match self.rig.clip_names.get(clip.index()) {
            None => "the rest pose".into(),
            Some(name) if name.is_empty() => clip.index().to_string(),
            Some(name) => printable(name),
        }
    }
}

/// A name from a file, without control characters that a terminal would obey.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
