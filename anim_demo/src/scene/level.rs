//! The ground, in tiles that stream in around the camera, at the level end of the heap.

use std::io;

use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use fastrand::Rng;
use glam::{IVec2, Vec2};

use super::{
    Camera,
    pack::{Entry, Pack, Scheduled},
};

/// The tiles along each side of the level.
const TILES: i32 = 12;
/// Tiles this near to the camera's are loaded.
const REACH: i32 = 1;
/// A tile is a square of this many heights a side.
const SAMPLES: usize = 64;
const ROCKS_PER_TILE: usize = 6;

/// Flat ground with rocks on it, which stop bullets.
#[derive(Resource, Debug)]
pub struct Level {
    tiles: Vec<Tile>,
    half_width: f32,
}

#[derive(Debug)]
struct Tile {
    entry: Entry,
    load: Option<Scheduled<f32>>,
    in_effect: bool,
}

/// A tile that is in effect, with its heights where they lie in the heap.
#[derive(Clone, Copy, Debug)]
pub struct LoadedTile<'a> {
    /// Its column and row in the level.
    pub place: IVec2,
    /// Its lowest x and z.
    pub corner: Vec2,
    /// The length of a side.
    pub width: f32,
    /// Rows along x, in order of z.
    pub heights: &'a [[f32; SAMPLES]],
}

impl Level {
    /// What the tiles may take at once: the camera's window, and a row that is still being let go.
    pub(super) const MOST_BYTES: usize =
        (2 * REACH as usize + 2).pow(2) * SAMPLES * SAMPLES * size_of::<f32>();

    /// Writes a level to `pack`. Its rocks are up to `height` high.
    pub(super) fn generate(
        pack: &mut Pack,
        half_width: f32,
        height: f32,
        rng: &mut Rng,
    ) -> io::Result<Self> {
        let tile =
            |_| Ok(Tile { entry: pack.add(&rocks(height, rng))?, load: None, in_effect: false });
        Ok(Self { tiles: (0..TILES * TILES).map(tile).collect::<io::Result<_>>()?, half_width })
    }

    /// The number of tiles that are in effect.
    pub fn loaded_tiles(&self) -> usize {
        self.tiles.iter().filter(|tile| tile.in_effect).count()
    }

    /// The tiles that are in effect.
    pub fn tiles<'a>(&'a self, heap: &'a StreamingHeap) -> impl Iterator<Item = LoadedTile<'a>> {
        let width = 2.0 * self.half_width / TILES as f32;
        self.tiles.iter().zip(0..).filter_map(move |(tile, index)| {
            let place = IVec2::new(index % TILES, index / TILES);
            let corner = place.as_vec2() * width - self.half_width;
            Some(LoadedTile { place, corner, width, heights: tile.heights(heap)?.as_chunks().0 })
        })
    }

    /// The height of the ground at this x and z, or `None` if its tile is not in effect.
    pub fn height(&self, heap: &StreamingHeap, position: Vec2) -> Option<f32> {
        let place = self.place(position);
        if place.min_element() < 0.0 || place.max_element() >= TILES as f32 {
            return None;
        }
        let corner = place.as_ivec2();
        let tile = &self.tiles[(corner.y * TILES + corner.x) as usize];
        let heights = tile.heights(heap)?;
        let sample = ((place - corner.as_vec2()) * SAMPLES as f32).as_uvec2();
        heights.get(sample.y as usize * SAMPLES + sample.x as usize).copied()
    }

    /// In tiles from the level's corner.
    fn place(&self, position: Vec2) -> Vec2 {
        (position / self.half_width + 1.0) * (TILES as f32 / 2.0)
    }
}

impl Tile {
    #[inline]
    fn heights<'a>(&self, heap: &'a StreamingHeap) -> Option<&'a [f32]> {
        heap.get(self.load.as_ref().filter(|_| self.in_effect)?.segment)
    }
}

fn rocks(height: f32, rng: &mut Rng) -> Vec<f32> {
    let mut heights = vec![0.0; SAMPLES * SAMPLES];
    for _ in 0..ROCKS_PER_TILE {
        let radius = rng.usize(2..6);
        let (x, z, top) = (
            rng.usize(radius..SAMPLES - radius),
            rng.usize(radius..SAMPLES - radius),
            height * rng.f32(),
        );
        for (row, column) in (z - radius..z + radius)
            .flat_map(|row| (x - radius..x + radius).map(move |column| (row, column)))
        {
            let outwards =
                (row.abs_diff(z).pow(2) + column.abs_diff(x).pow(2)) as f32 / radius.pow(2) as f32;
            let sample = &mut heights[row * SAMPLES + column];
            *sample = (top * (1.0 - outwards)).max(*sample);
        }
    }
    heights
}

pub(super) fn stream_tiles(
    camera: Res<Camera>,
    mut level: ResMut<Level>,
    mut pack: ResMut<Pack>,
    mut heap: ResMut<StreamingHeap>,
) {
    zone!("stream tiles");
    let centre = level.place(camera.focus).as_ivec2();
    let is_near = |index: i32| {
        (IVec2::new(index % TILES, index / TILES) - centre).abs().max_element() <= REACH
    };
    // Those that go first, so that the new ones can have their room.
    for (tile, _) in level.tiles.iter_mut().zip(0..).filter(|&(_, index)| !is_near(index)) {
        if let Some(load) = tile.load.take() {
            heap.unload(load.segment);
            tile.in_effect = false;
        }
    }
    for (tile, _) in level.tiles.iter_mut().zip(0..).filter(|&(_, index)| is_near(index)) {
        match &tile.load {
            None => tile.load = pack.start(&mut heap, End::Level, &tile.entry),
            Some(load) => tile.in_effect |= pack.finish(&mut heap, load),
        }
    }
}
