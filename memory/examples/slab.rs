//! Walkers with paths of different lengths, each replaced whenever it runs out.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

#[derive(Component, Default)]
struct Walker {
    path: SlabBox<[[f32; 2]]>,
    step: usize,
}

fn walk(slab: Res<Slab>, mut walkers: Query<&mut Walker>) {
    for mut walker in &mut walkers {
        walker.step += 1;
        if walker.step >= walker.path.len() {
            let path = slab.boxed_from_fn(fastrand::usize(2..20), |step| [step as f32, 0.0]);
            // The old path goes back to the slab here.
            *walker = Walker { path, step: 0 };
        }
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins(SlabPlugin::default()).add_systems(Update, walk);
    app.world_mut().spawn_batch((0..10_000).map(|_| Walker::default()));
    (0..100).for_each(|_| app.update());

    let stats = app.world().resource::<Slab>().stats();
    println!("{} bytes in use, of {} retained", stats.used, stats.retained);
    for class in stats.classes().iter().filter(|class| class.peak > 0) {
        let [used, peak] = [class.used, class.peak].map(|bytes| bytes / class.size);
        println!("{:4} bytes: {used:4} in use, {peak:4} at the peak", class.size);
    }
}
