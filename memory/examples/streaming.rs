//! A window of level tiles slides along a world that is many times the size of the heap, while the
//! hero changes now and then.
//!
//! `cargo run -p bevy_frame_memory --example streaming`

use std::{collections::VecDeque, fs, path::PathBuf, thread, time::Duration};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

const KB: usize = 1 << 10;
const TILES: usize = 60;
const WINDOW: usize = 5;

/// The game's files, which are written for this run and removed after it.
#[derive(Resource)]
struct Files(PathBuf);

#[derive(Resource, Default)]
struct Journey {
    /// The tile that the camera is on, and those ahead of it.
    window: VecDeque<Segment<[f32]>>,
    requested: usize,
    passed: usize,
    hero: Segment<[u8]>,
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), StreamingHeapPlugin::with_capacity(4096 * KB)))
        .insert_resource(Files::write()?)
        .init_resource::<Journey>()
        .add_systems(Update, (report_failures, travel, load_ahead).chain());
    while app.world().resource::<Journey>().passed < TILES {
        app.update();
        thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

fn report_failures(mut finished: MessageReader<LoadFinished>) -> Result {
    finished.read().try_for_each(|load| Ok(load.result.clone()?))
}

/// Crosses the nearest tile once it has arrived, and changes the hero on every tenth.
fn travel(
    mut heap: ResMut<StreamingHeap>,
    mut journey: ResMut<Journey>,
    files: Res<Files>,
) -> Result {
    let Some(&tile) = journey.window.front() else { return Ok(()) };
    let Some(heights) = heap.get(tile) else { return Ok(()) };
    if journey.passed.is_multiple_of(10) {
        let stats = heap.stats();
        println!(
            "tile {:2} at height {:2}: levels {:4} KB, characters {:3} KB, stranded {:3} KB, moved {:5} KB",
            journey.passed,
            heights[0],
            stats.level.live / KB,
            stats.character.live / KB,
            stats.stranded() / KB,
            stats.moved / KB as u64,
        );
        heap.unload(journey.hero);
        journey.hero = heap.load(End::Character, files.hero(journey.passed / 10 % 2))?;
    }
    heap.unload(tile);
    journey.window.pop_front();
    journey.passed += 1;
    Ok(())
}

fn load_ahead(
    mut heap: ResMut<StreamingHeap>,
    mut journey: ResMut<Journey>,
    files: Res<Files>,
) -> Result {
    while journey.window.len() < WINDOW && journey.requested < TILES {
        let tile = heap.load(End::Level, files.tile(journey.requested))?;
        journey.window.push_back(tile);
        journey.requested += 1;
    }
    Ok(())
}

impl Files {
    fn write() -> Result<Self> {
        let files = Self(std::env::temp_dir().join(format!("streaming-{}", std::process::id())));
        fs::create_dir(&files.0)?;
        for tile in 0..TILES {
            let heights = (64 + tile * 37 % 200) * KB / size_of::<f32>();
            fs::write(files.tile(tile), (tile as f32).to_ne_bytes().repeat(heights))?;
        }
        fs::write(files.hero(0), vec![0; 200 * KB])?;
        fs::write(files.hero(1), vec![1; 500 * KB])?;
        Ok(files)
    }

    fn tile(&self, index: usize) -> PathBuf {
        self.0.join(format!("tile{index}.bin"))
    }

    fn hero(&self, index: usize) -> PathBuf {
        self.0.join(format!("hero{index}.bin"))
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        // A folder that cannot be removed is left to the system.
        _ = fs::remove_dir_all(&self.0);
    }
}
