//! A million frames of the demo's scene, with spikes, after which it must hold no more memory than before.

use std::hint::black_box;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

use crate::{
    Case, child, crowd,
    race::Row,
    usage::{self, MB},
};

const FRAMES: usize = 1_000_000;
const CHARACTERS: usize = 200;
const FRAMES_A_SPIKE: usize = 20_000;

pub fn cases() -> Vec<Case> {
    let rows = || {
        let tenths: Vec<f64> = child::Job::Soak.in_child(None);
        let most = tenths[1..].iter().copied().fold(0.0, f64::max);
        vec![
            Row::of("the most later, against the first tenth", most, tenths[0], "MB")
                .aiming_at(0.95),
        ]
    };
    cfg!(target_os = "linux").then(|| Case::new("soak", rows)).into_iter().collect()
}

/// The most megabytes that are resident in each tenth of the run.
pub fn run() -> Vec<f64> {
    let settings = PoolSettings {
        when_full: WhenFull::Grow,
        clear_each_frame: true,
        ..PoolSettings::with_capacity(100)
    };
    let threads = crate::race::thread_pool(2);
    threads.install(|| {
        let mut app = crowd::built_in_scene(CHARACTERS);
        app.add_plugins(PoolPlugin::<[u64; 4]>::new(settings)).add_systems(Update, spike);
        let mut stretch = |_| {
            (0..1000).for_each(|_| app.update());
            usage::resident() / MB
        };
        (0..10).map(|_| (0..FRAMES / 10_000).map(&mut stretch).fold(0.0, f64::max)).collect()
    })
}

fn spike(frame: Frame, mut pool: ResMut<Pool<[u64; 4]>>, mut frames: Local<usize>) {
    *frames += 1;
    if frames.is_multiple_of(FRAMES_A_SPIKE) {
        black_box(frame.alloc_filled(32 << 20, 1_u8));
        pool.insert_batch((0..200_000).map(|id| [id; 4])).expect("it grows");
    }
}
