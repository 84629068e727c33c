//! Takes a small game from heap-heavy to allocation-free, fixing the top of the audit's ranking each time.
//!
//! `cargo run -p bevy_frame_memory --features audit --example heap_audit`

use std::collections::HashMap;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::{
    CountingAllocator, Meters, assert_warm_frames_do_not_allocate, audit_frames, prelude::*,
};

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);

/// Monsters walk round a ring of this many cells.
const CELLS: u32 = 100;
const RANGE: u32 = 5;

#[derive(Component)]
struct Monster {
    cell: u32,
    pace: u32,
}

#[derive(Component)]
struct Tower {
    cell: u32,
}

/// What the game comes to, which no fix may change.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
struct Score {
    hits: u32,
    largest_crowd: u32,
    letters_drawn: usize,
}

fn walk(mut monsters: Query<&mut Monster>) {
    for mut monster in &mut monsters {
        monster.cell = (monster.cell + monster.pace) % CELLS;
    }
}

fn distances(tower: &Tower, monsters: &Query<&Monster>) -> impl Iterator<Item = u32> {
    monsters.iter().map(|monster| monster.cell.abs_diff(tower.cell)).filter(|&far| far <= RANGE)
}

/// Near monsters are worth more, and a tower hits three.
fn hits(distances: &mut [u32]) -> u32 {
    distances.sort_unstable();
    distances.iter().take(3).map(|far| RANGE - far).sum()
}

/// The game as it was first written.
mod heap {
    use super::*;

    pub fn label(monsters: Query<&Monster>, mut score: ResMut<Score>) {
        for monster in &monsters {
            score.letters_drawn += format!("monster at {}", monster.cell).len();
        }
    }

    pub fn shoot(towers: Query<&Tower>, monsters: Query<&Monster>, mut score: ResMut<Score>) {
        for tower in &towers {
            let mut near: Vec<_> = distances(tower, &monsters).collect();
            score.hits += hits(&mut near);
        }
    }

    pub fn count_crowds(monsters: Query<&Monster>, mut score: ResMut<Score>) {
        let mut crowds = HashMap::new();
        monsters.iter().for_each(|monster| *crowds.entry(monster.cell).or_insert(0) += 1);
        score.largest_crowd = crowds.values().copied().fold(score.largest_crowd, u32::max);
    }
}

/// The same systems on frame memory.
mod arena {
    use super::*;

    pub fn label(frame: Frame, monsters: Query<&Monster>, mut score: ResMut<Score>) {
        for monster in &monsters {
            score.letters_drawn += frame.format(format_args!("monster at {}", monster.cell)).len();
        }
    }

    pub fn shoot(
        frame: Frame,
        towers: Query<&Tower>,
        monsters: Query<&Monster>,
        mut score: ResMut<Score>,
    ) {
        for tower in &towers {
            score.hits += hits(frame.alloc_iter(distances(tower, &monsters)));
        }
    }

    pub fn count_crowds(frame: Frame, monsters: Query<&Monster>, mut score: ResMut<Score>) {
        let mut crowds = frame.map();
        monsters.iter().for_each(|monster| *crowds.entry(monster.cell).or_insert(0) += 1);
        score.largest_crowd = crowds.values().copied().fold(score.largest_crowd, u32::max);
    }
}

/// Each step keeps the fixes before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Fixed {
    Nothing,
    Labels,
    Shooting,
    Crowds,
}

fn game(app: &mut App, fixed: Fixed) {
    app.add_plugins(FrameMemoryPlugin::default()).init_resource::<Score>();
    app.world_mut().spawn_batch((0..500).map(|n| Monster { cell: n % CELLS, pace: 1 + n % 7 }));
    app.world_mut().spawn_batch((0..20).map(|n| Tower { cell: n * 5 }));

    app.add_systems(PreUpdate, walk);
    match fixed >= Fixed::Labels {
        true => app.add_systems(Update, arena::label),
        false => app.add_systems(Update, heap::label),
    };
    match fixed >= Fixed::Shooting {
        true => app.add_systems(Update, arena::shoot),
        false => app.add_systems(Update, heap::shoot),
    };
    match fixed >= Fixed::Crowds {
        true => app.add_systems(Update, arena::count_crowds),
        false => app.add_systems(Update, heap::count_crowds),
    };
}

fn play(fixed: Fixed) -> App {
    let mut app = App::new();
    game(&mut app, fixed);
    (0..100).for_each(|_| app.update());
    app
}

fn main() {
    for (fixed, step) in [
        (Fixed::Nothing, "As first written"),
        (Fixed::Labels, "With `frame.format` for `format!`"),
        (Fixed::Shooting, "With `frame.alloc_iter` for `collect`"),
        (Fixed::Crowds, "With `frame.map` for `HashMap::new`"),
    ] {
        println!("{step}: {}\n", audit_frames(10, 100, |app| game(app, fixed)));
    }

    // This line, in a test, keeps it so.
    assert_warm_frames_do_not_allocate(|app| game(app, Fixed::Crowds));

    let (before, after) = (play(Fixed::Nothing), play(Fixed::Crowds));
    assert_eq!(before.world().resource::<Score>(), after.world().resource::<Score>());
    println!("The score is the same, and the memory now comes from here:\n");
    println!("{}", Meters::report(after.world()));
}
