//! `--dump`: the last frame as JSON.

use std::io::{self, Write};

use bevy_ecs::world::World;
use bevy_frame_memory::FrameArena;
use glam::Mat4;
use serde::Serialize;

use crate::{
    blend::played,
    scene::{BlendTrees, Cast, SkinningBuffer},
};

#[derive(Serialize)]
struct Dump<'a> {
    characters: Vec<Character<'a>>,
}

#[derive(Serialize)]
struct Character<'a> {
    transform: [f32; 16],
    clips: Vec<Clip>,
    matrices: &'a [[f32; 16]],
}

#[derive(Serialize)]
struct Clip {
    clip: usize,
    time: f32,
    weight: f32,
}

/// Call it after an update, while that frame's trees are still in the arena.
pub(super) fn write(world: &World, mut file: impl Write) -> io::Result<()> {
    let (arena, rest) = (world.resource::<FrameArena>(), world.resource::<Cast>().rig.rest_clip());
    let posed = world.resource::<BlendTrees>().characters(arena);
    let characters =
        posed.zip(world.resource::<SkinningBuffer>().characters()).map(|(posed, matrices)| {
            let clips = played(posed.tree).filter(|played| played.clip != rest);
            Character {
                transform: Mat4::from(posed.transform).to_cols_array(),
                clips: clips
                    .map(|played| Clip {
                        clip: played.clip.index(),
                        time: played.time,
                        weight: played.weight,
                    })
                    .collect(),
                matrices: bytemuck::cast_slice(matrices),
            }
        });

    serde_json::to_writer(&mut file, &Dump { characters: characters.collect() })?;
    writeln!(file)
}
