//! Opening the model that the command line names.

use std::path::Path;

use anim_demo_assets::{CREATURE, CREATURE_GRAPH, HUMANOID, HUMANOID_GRAPH};

use super::Failure;
use crate::{
    bake::bake,
    graph::{GraphFile, guess},
    import,
    rig::{ClipId, Rig},
};

const BUILT_IN: [(&str, &[u8], &str); 2] = [
    ("builtin:humanoid", HUMANOID, HUMANOID_GRAPH),
    ("builtin:creature", CREATURE, CREATURE_GRAPH),
];

/// An error lists at most this many clips.
const LISTED_CLIPS: usize = 12;

pub(super) struct Model {
    pub name: String,
    pub rig: Rig,
    /// The graph file that comes with one of our own rigs.
    own_graph: Option<&'static str>,
}

impl Model {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = path.display().to_string();
        let built_in = BUILT_IN.iter().find(|(known, ..)| *known == name);
        let source = built_in.map_or_else(
            || import::load_file(path),
            |(_, bytes, _)| import::load_bytes(&name, bytes),
        )?;
        let rig = bake(&source).map_err(|error| Failure::in_file(&name, error))?;
        Ok(Self { name, rig, own_graph: built_in.map(|(.., graph)| *graph) })
    }

    /// The graph file that it plays unless it is given another.
    pub fn default_graph(&self) -> String {
        self.own_graph.map_or_else(|| guess(&self.rig).to_file(&self.rig), String::from)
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
