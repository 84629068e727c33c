//! Bullets, and the sparks that their hits burst into. All of them live in pools.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Cast, LIGHT_TASK, Level, Placement, STEP, tasks::share, wander::Field};

// Distances are in widths of a character, so that any model looks alike.

/// The muzzle, forward and up, is clear of the square that its owner stands in.
const MUZZLE: Vec2 = Vec2::new(0.75, 0.75);
const BULLET_SPEED: f32 = 12.0;
const SPARK_SPEED: f32 = 3.0;
const GRAVITY: f32 = 5.0;
/// Half the width of the column that counts as a character.
const BODY: f32 = 0.25;
const SECONDS_BETWEEN_SHOTS: f32 = 0.25;
const SPARKS_PER_HIT: usize = 8;

/// A shot in flight, in a `Pool<Bullet>`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bullet {
    /// In the world.
    pub position: Vec3,
    /// In the world's units a second.
    pub velocity: Vec3,
    /// Differs from every other bullet's. It orders and seeds the bullet's sparks.
    id: u64,
}

/// A fleck of a hit, in a `ParticlePool<Spark>`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Spark {
    /// In the world.
    pub position: Vec3,
    /// In the world's units a second.
    pub velocity: Vec3,
    /// Until it is gone.
    pub seconds_left: f32,
}

/// A character's gun, which fires for as long as its trigger is held.
#[derive(Component, Debug)]
pub(super) struct Gun {
    pub trigger_held: bool,
    seconds_to_reload: f32,
    /// The character's number in the high half, and the shots that it has fired in the low.
    next_id: u64,
}

impl Gun {
    pub fn new(character: usize, rng: &mut Rng) -> Self {
        Self {
            trigger_held: false,
            seconds_to_reload: rng.f32() * SECONDS_BETWEEN_SHOTS,
            next_id: (character as u64) << 32,
        }
    }
}

/// Adds pools with room for every gun to fire at once.
pub(super) fn add_pools(app: &mut App, characters: usize) {
    let bullets =
        PoolSettings { spawn_capacity: characters, ..PoolSettings::with_capacity(4 * characters) };
    let sparks = SPARKS_PER_HIT * (characters / 2 + 8);
    let sparks = PoolSettings {
        when_full: WhenFull::ReplaceOldest,
        spawn_capacity: sparks,
        ..PoolSettings::with_capacity(sparks)
    };
    app.add_plugins((
        PoolPlugin::<Bullet>::new(bullets),
        PoolPlugin::<Spark>::new(sparks).without_handles(),
    ));
}

pub(super) fn fire(
    cast: Res<Cast>,
    bullets: Res<Pool<Bullet>>,
    mut characters: Query<(&mut Gun, &Placement)>,
) {
    zone!("fire");
    let size = cast.rig.skeleton.size;
    for (mut guns, placements) in
        characters.contiguous_iter_mut().expect("these components are stored in tables")
    {
        share(guns.chunks_mut(LIGHT_TASK).zip(placements.chunks(LIGHT_TASK)), |tasks| {
            let mut spawner = bullets.spawner();
            for (guns, placements) in tasks {
                for (gun, &Placement { position, facing }) in
                    guns.iter_mut().zip(placements).filter(|(gun, _)| gun.trigger_held)
                {
                    gun.seconds_to_reload -= STEP;
                    if gun.seconds_to_reload > 0.0 {
                        continue;
                    }
                    gun.seconds_to_reload += SECONDS_BETWEEN_SHOTS;
                    gun.next_id += 1;
                    let position =
                        (position + facing * (MUZZLE.x * size)).extend(MUZZLE.y * size).xzy();
                    let velocity = (facing * (BULLET_SPEED * size)).extend(0.0).xzy();
                    spawner.spawn(gun.next_id, Bullet { position, velocity, id: gun.next_id });
                }
            }
        });
    }
}

pub(super) fn fly_bullets(
    frame: Frame,
    cast: Res<Cast>,
    (field, level, heap): (Res<Field>, Res<Level>, Res<StreamingHeap>),
    characters: Query<&Placement>,
    mut bullets: ResMut<Pool<Bullet>>,
    sparks: Res<ParticlePool<Spark>>,
) {
    zone!("fly bullets");
    let size = cast.rig.skeleton.size;
    frame.scope(|scratch| {
        let bodies = Bodies::new(
            scratch,
            field.half_width,
            size,
            characters.iter().map(|placement| placement.position),
        );
        bullets.par_retain_mut(|bullet| {
            fall(&mut bullet.position, &mut bullet.velocity, size);
            let ground = level.height(&heap, bullet.position.xz()).unwrap_or(0.0);
            let hit = bullet.position.y <= ground || bodies.contain(bullet.position.xz());
            if hit {
                let (mut burst, mut rng) = (sparks.spawner(), Rng::with_seed(bullet.id));
                for _ in 0..SPARKS_PER_HIT {
                    let velocity = Vec3::new(rng.f32() - 0.5, rng.f32(), rng.f32() - 0.5)
                        * (SPARK_SPEED * size);
                    burst.spawn(
                        bullet.id,
                        Spark {
                            position: bullet.position,
                            velocity,
                            seconds_left: 0.15 + 0.3 * rng.f32(),
                        },
                    );
                }
            }
            !hit
        });
    });
}

pub(super) fn fade_sparks(cast: Res<Cast>, mut sparks: ResMut<ParticlePool<Spark>>) {
    zone!("fade sparks");
    let size = cast.rig.skeleton.size;
    sparks.par_retain_mut(|spark| {
        fall(&mut spark.position, &mut spark.velocity, size);
        spark.seconds_left -= STEP;
        spark.seconds_left > 0.0
    });
}

fn fall(position: &mut Vec3, velocity: &mut Vec3, size: f32) {
    velocity.y -= GRAVITY * size * STEP;
    *position += *velocity * STEP;
}

/// Where the characters stand this frame, as a bit for each square of the ground that is a body wide.
struct Bodies<'a> {
    taken: &'a mut [u64],
    side: u32,
    half_width: f32,
    squares_per_unit: f32,
}

impl<'a> Bodies<'a> {
    fn new(
        scratch: &Region<'a>,
        half_width: f32,
        size: f32,
        positions: impl Iterator<Item = Vec2>,
    ) -> Self {
        // Characters stray a few widths past the field's edge before they have turned.
        let (half_width, squares_per_unit) = (half_width + 4.0 * size, 1.0 / (2.0 * BODY * size));
        let side = (2.0 * half_width * squares_per_unit) as u32 + 1;
        let taken = scratch.alloc_filled((side as usize).pow(2).div_ceil(64), 0);
        let bodies = Self { taken, side, half_width, squares_per_unit };
        for position in positions {
            if let Some(square) = bodies.square(position) {
                bodies.taken[square / 64] |= 1 << (square % 64);
            }
        }
        bodies
    }

    fn contain(&self, position: Vec2) -> bool {
        self.square(position)
            .is_some_and(|square| self.taken[square / 64] >> (square % 64) & 1 == 1)
    }

    fn square(&self, position: Vec2) -> Option<usize> {
        let inside = position.abs().max_element() < self.half_width;
        let UVec2 { x, y } = ((position + self.half_width) * self.squares_per_unit)
            .as_uvec2()
            .min(UVec2::splat(self.side - 1));
        inside.then_some((y * self.side + x) as usize)
    }
}
