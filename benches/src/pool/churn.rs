//! A frame in which every bullet moves, and those that end are replaced.

use std::ops::Range;

use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor, system::ScheduleSystem};
use bevy_frame_memory::prelude::*;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};

use super::Bullet;
use crate::race::{Contender, Race, Row, Unit, settled_turn, timed};

/// The size that the targets are for.
const TARGET_SIZE: usize = 100_000;

/// Makes the bullets that a frame is short of.
struct Gun {
    live: usize,
    fired: u32,
}

impl Gun {
    fn refill(&mut self, len: usize) -> std::iter::Map<Range<u32>, impl Fn(u32) -> Bullet + use<>> {
        let first = self.fired;
        self.fired += (self.live - len) as u32;
        (first..self.fired).map(Bullet::new)
    }
}

/// Runs `frame` until ages are evenly mixed, and returns it.
fn steady<S>(live: usize, mut store: S, mut frame: impl FnMut(&mut S, &mut Gun)) -> impl FnMut() {
    let mut gun = Gun { live, fired: 0 };
    let mut frame = move || frame(&mut store, &mut gun);
    (0..80).for_each(|_| frame());
    frame
}

fn ours(live: usize, retain: impl Fn(&mut Pool<Bullet>) + Send) -> impl FnMut() + Send {
    steady(live, Pool::with_capacity(live), move |pool, gun| {
        retain(pool);
        pool.insert_batch(gun.refill(pool.len())).expect("they fit");
    })
}

/// A peer with handles, which all have these two calls.
macro_rules! keyed {
    ($live:expr, $store:expr) => {
        timed(steady($live, $store, |store, gun| {
            store.retain(|_, bullet: &mut Bullet| bullet.advance());
            gun.refill(store.len()).for_each(|bullet| _ = store.insert(bullet));
        }))
    };
}

fn against_keyed(race: Race<'static>, live: usize, target: f64) -> Race<'static> {
    let target = (live == TARGET_SIZE).then_some(target);
    race.against("slotmap", target, keyed!(live, SlotMap::<DefaultKey, _>::with_capacity(live)))
        .against(
            "slotmap, dense",
            target,
            keyed!(live, DenseSlotMap::<DefaultKey, _>::with_capacity(live)),
        )
        .against("slab", target, keyed!(live, slab::Slab::with_capacity(live)))
}

pub fn one_thread(live: usize) -> Vec<Row> {
    let race =
        Race::new(Unit::each_of(live), timed(ours(live, |pool| pool.retain_mut(Bullet::advance))));
    let bare = steady(live, Vec::with_capacity(live), |bullets, gun| {
        // Faster than `Vec::retain_mut`, which keeps the order.
        let mut index = 0;
        while let Some(bullet) = bullets.get_mut(index) {
            if Bullet::advance(bullet) { index += 1 } else { _ = bullets.swap_remove(index) }
        }
        bullets.extend(gun.refill(bullets.len()));
    });
    let particles = steady(live, ParticlePool::without_handles(live), |pool, gun| {
        pool.retain_mut(Bullet::advance);
        pool.insert_batch(gun.refill(pool.len())).expect("they fit");
    });
    against_keyed(race, live, 1.2)
        .against("a bare Vec, with no handles", None, timed(bare))
        .against("our ParticlePool, with no handles", None, timed(particles))
        .against(
            "entities, through Commands",
            (live == TARGET_SIZE).then_some(5.0),
            entities(live, through_commands),
        )
        .against("entities, in batches", None, entities(live, in_batches))
        .run()
}

/// The peers have no parallel way to remove.
pub fn two_threads(live: usize) -> Vec<Row> {
    let threads = crate::race::thread_pool(2);
    let mut frame = threads.install(|| ours(live, |pool| pool.par_retain_mut(Bullet::advance)));
    let ours = Box::new(move || threads.install(|| settled_turn(&mut frame)));
    against_keyed(Race::new(Unit::each_of(live), ours), live, 2.0).run()
}

#[derive(Resource)]
struct Armoury(Gun);

fn entities<M>(
    live: usize,
    system: impl IntoScheduleConfigs<ScheduleSystem, M>,
) -> Contender<'static> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.insert_resource(Armoury(Gun { live, fired: 0 }));
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(system);
    timed(steady(live, world, move |world, _| schedule.run(world)))
}

fn through_commands(
    mut commands: Commands,
    mut bullets: Query<(Entity, &mut Bullet)>,
    mut armoury: ResMut<Armoury>,
) {
    let mut flying = 0;
    bullets.iter_mut().for_each(|(entity, mut bullet)| {
        if bullet.advance() { flying += 1 } else { commands.entity(entity).despawn() }
    });
    armoury.0.refill(flying).for_each(|bullet| _ = commands.spawn(bullet));
}

/// Bevy's fastest way: plain slices with no change detection, and the world itself for the rest.
fn in_batches(
    world: &mut World,
    bullets: &mut QueryState<(Entity, &mut Bullet)>,
    mut ended: Local<Vec<Entity>>,
) {
    let mut flying = 0;
    for (entities, mut bullets) in
        bullets.contiguous_iter_mut(world).expect("bullets are stored in tables")
    {
        for (&entity, bullet) in entities.iter().zip(bullets.bypass_change_detection()) {
            if bullet.advance() { flying += 1 } else { ended.push(entity) }
        }
    }
    ended.drain(..).for_each(|entity| _ = world.despawn(entity));
    let new = world.resource_mut::<Armoury>().0.refill(flying);
    world.spawn_batch(new);
}
