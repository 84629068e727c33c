//! `files` ties the committed files to the generator, so what the others prove of a rig holds for
//! its file too.

mod files;
mod motion;
mod structure;

use crate::{clip::Clip, creature, humanoid, rig::Rig};

fn rigs() -> [Rig; 2] {
    [humanoid::rig(), creature::rig()]
}

fn clip<'a>(rig: &'a Rig, name: &str) -> &'a Clip {
    let found = rig.clips.iter().find(|clip| clip.name == name);
    found.unwrap_or_else(|| panic!("{} has no clip named {name}", rig.name))
}
