//! Turrets fire from a parallel system, bullets fly on rayon, and each that lands bursts into sparks.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

const STEP: f32 = 1.0 / 60.0;

#[derive(Component)]
struct Turret {
    muzzle_speed: f32,
}

struct Bullet {
    fired_by: Entity,
    height: f32,
    speed: f32,
}

struct Spark {
    seconds_left: f32,
}

/// The bullet that the camera follows.
#[derive(Resource, Default)]
struct Followed(PoolHandle<Bullet>);

fn main() {
    let sparks =
        PoolSettings { when_full: WhenFull::ReplaceOldest, ..PoolSettings::with_capacity(20_000) };
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        PoolPlugin::<Bullet>::with_capacity(65_536),
        PoolPlugin::<Spark>::new(sparks).without_handles(),
    ))
    .init_resource::<Followed>()
    .add_systems(Update, (fire, fly, fade, follow).chain());
    app.world_mut().spawn_batch((0..300).map(|n| Turret { muzzle_speed: 2.0 + n as f32 / 50.0 }));

    for second in 1..=4 {
        (0..60).for_each(|_| app.update());
        let world = app.world();
        let (bullets, sparks) =
            (world.resource::<Pool<Bullet>>(), world.resource::<ParticlePool<Spark>>().stats());
        let height =
            bullets.get(world.resource::<Followed>().0).map_or(0.0, |bullet| bullet.height);
        println!(
            "{second} s: {} bullets, {} sparks ({} replaced early), following a bullet {height:.2} m up",
            bullets.len(),
            sparks.len,
            sparks.fallbacks
        );
    }
}

fn fire(bullets: Res<Pool<Bullet>>, turrets: Query<(Entity, &Turret)>) {
    turrets.par_iter().for_each_init(
        || bullets.spawner(),
        |spawner, (fired_by, turret)| {
            spawner.spawn(
                fired_by.to_bits(),
                Bullet { fired_by, height: 1.0, speed: turret.muzzle_speed },
            )
        },
    );
}

fn fly(mut bullets: ResMut<Pool<Bullet>>, sparks: Res<ParticlePool<Spark>>) {
    bullets.par_retain_mut(|bullet| {
        bullet.speed -= 9.8 * STEP;
        bullet.height += bullet.speed * STEP;
        if bullet.height <= 0.0 {
            let mut burst = sparks.spawner();
            (1..=6).for_each(|n| {
                burst.spawn(bullet.fired_by.to_bits(), Spark { seconds_left: n as f32 / 15.0 })
            });
        }
        bullet.height > 0.0
    });
}

fn fade(mut sparks: ResMut<ParticlePool<Spark>>) {
    sparks.retain_mut(|spark| {
        spark.seconds_left -= STEP;
        spark.seconds_left > 0.0
    });
}

fn follow(bullets: Res<Pool<Bullet>>, mut followed: ResMut<Followed>) {
    if !bullets.contains(followed.0) {
        followed.0 = bullets.handles().next_back().unwrap_or_default();
    }
}
