use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

use crate::app;

#[test]
fn parallel_systems_spawn_and_the_values_are_there_by_the_end_of_the_frame_in_key_order() {
    fn fire<const KEY: u64>(bullets: Res<Pool<u64>>) {
        bullets.spawn(KEY, KEY);
    }
    let mut app = app();
    app.add_plugins(PoolPlugin::<u64>::with_capacity(5))
        .add_systems(Update, (fire::<3>, fire::<1>, fire::<2>));
    (0..2).for_each(|_| app.update());
    let bullets = app.world().resource::<Pool<u64>>();
    assert_eq!((bullets.as_slice(), bullets.stats().refusals), (&[1, 2, 3, 1, 2][..], 1));
}

#[test]
fn a_pool_that_is_emptied_each_frame_keeps_its_values_past_last() {
    fn add(mut marks: ResMut<ParticlePool<u32>>, mut frame: Local<u32>) -> Result {
        *frame += 1;
        Ok(marks.insert(*frame)?)
    }
    let mut app = App::new();
    app.add_plugins(
        PoolPlugin::<u32>::new(PoolSettings { clear_each_frame: true, ..8.into() })
            .without_handles(),
    );
    app.add_systems(Startup, add).add_systems(First, add);
    for expected in [&[1, 1][..], &[2], &[3]] {
        app.update();
        assert_eq!(app.world().resource::<ParticlePool<u32>>().as_slice(), expected);
    }
}
