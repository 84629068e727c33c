//! Notes on the frames that loaded something, to explain their spikes. They differ in length and are
//! freed one at a time, so they live in a slab.

use std::{collections::VecDeque, fmt::Write};

use arrayvec::ArrayString;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

use super::{Hero, Level, Pack};

const NOTES_KEPT: usize = 256;

/// What streaming did in the latest frames in which it did anything.
#[derive(Resource, Debug)]
pub struct Journal {
    /// By frame, oldest first.
    notes: VecDeque<(u64, SlabBox<str>)>,
    loads: u64,
}

impl Journal {
    /// The note on the app's update of this number, counting from 1.
    pub fn note(&self, frame: u64) -> Option<&str> {
        self.notes.iter().find(|note| note.0 == frame).map(|note| &*note.1)
    }
}

pub(super) fn plugin(app: &mut App) {
    // Looking for empty pages uses the heap, and the notes never fill more than a few.
    app.add_plugins(SlabPlugin::new(Trim::Never))
        .insert_resource(Journal { notes: VecDeque::with_capacity(NOTES_KEPT), loads: 0 })
        .add_systems(PostUpdate, write.run_if(|pack: Res<Pack>| pack.is_busy()));
}

fn write(
    slab: Res<Slab>,
    (pack, level, hero): (Res<Pack>, Res<Level>, Res<Hero>),
    mut journal: ResMut<Journal>,
) {
    let (tiles, form) = (level.loaded_tiles(), hero.form().unwrap_or("none"));
    let mut text = ArrayString::<128>::new();
    match pack.loads() - std::mem::replace(&mut journal.loads, pack.loads()) {
        0 => write!(text, "started loading"),
        loads => write!(text, "loads finished: {loads}; tiles: {tiles}; hero: {form}"),
    }
    .expect("a note is short");
    if journal.notes.len() == NOTES_KEPT {
        journal.notes.pop_front();
    }
    journal.notes.push_back((pack.frame(), slab.boxed_str(&text)));
}
