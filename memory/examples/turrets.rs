//! Turrets find their targets in parallel, hand them to a later system, and report their hits,
//! with no heap allocation of their own.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

#[derive(Component)]
struct Position(f32);

#[derive(Component)]
struct Enemy;

#[derive(Component, Default)]
struct Targets(FrameRef<[Entity]>);

struct Hit(Entity);

fn main() {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), FrameMemoryPlugin::default()))
        .init_resource::<Collector<Hit>>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (advance, find, fire, report).chain());
    for _ in 0..5 {
        app.update();
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn_batch((0..200).map(|n| (Position(n as f32 * 5.0), Targets::default())));
    commands.spawn_batch((0..500).map(|n| (Position(n as f32 * -2.0), Enemy)));
}

fn advance(mut enemies: Query<&mut Position, With<Enemy>>) {
    for mut position in &mut enemies {
        position.0 += 100.0;
    }
}

fn find(
    arena: Res<FrameArena>,
    mut turrets: Query<(&Position, &mut Targets)>,
    enemies: Query<(Entity, &Position), With<Enemy>>,
) {
    turrets.par_iter_mut().for_each_init(
        || arena.lane(),
        |lane, (turret, mut targets)| {
            let in_range = enemies.iter().filter(|(_, enemy)| (enemy.0 - turret.0).abs() < 10.0);
            targets.0 = lane.keep_iter(in_range.map(|(entity, _)| entity));
        },
    );
}

fn fire(arena: Res<FrameArena>, turrets: Query<&Targets>, hits: Res<Collector<Hit>>) {
    turrets.par_iter().for_each_init(
        || hits.appender(&arena),
        |hits, targets| {
            hits.extend(arena.get(targets.0).into_iter().flatten().map(|&enemy| Hit(enemy)))
        },
    );
}

fn report(frame: Frame, hits: Res<Collector<Hit>>) {
    let arena = frame.arena();
    let mut wounded = frame.set();
    wounded.extend(hits.iter(arena).map(|hit| hit.0));
    println!(
        "{} hits on {} enemies, in {} bytes of frame memory",
        hits.len(arena),
        wounded.len(),
        arena.stats().used
    );
}
