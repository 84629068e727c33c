//! Frame memory is charged to the system or call site that took it.

use bevy_app::prelude::*;
use bevy_ecs::{prelude::*, system::RunSystemOnce};
use bevy_frame_memory::{Measured, prelude::*};

use crate::support::{KB, MB};

fn ranking(arena: &impl Measured) -> Vec<(String, usize, usize)> {
    arena.users().iter().map(|share| (share.user.to_string(), share.used, share.peak)).collect()
}

fn take<const BYTES: usize>(frame: Frame) {
    frame.alloc_filled(BYTES, 0_u8);
}

fn name(bytes: usize) -> String {
    format!("profiling::users::take<{bytes}>")
}

#[test]
fn lanes_are_charged_to_their_call_sites_with_their_scratch() {
    let mut arena = FrameArena::default();
    let (keeps, rewinds) = (line!() + 2, line!() + 3);
    for _ in 0..4 {
        arena.lane().alloc_filled(100 * KB, 0_u8);
        arena.owned_lease().lane().scope(|scratch| _ = scratch.alloc_filled(MB, 0_u8));
    }
    let site = |line| format!("{}:{line}", file!());
    assert_eq!(ranking(&arena), [(site(rewinds), MB, MB), (site(keeps), 400 * KB, 400 * KB)]);
    arena.reset();
    assert_eq!(ranking(&arena), [(site(rewinds), 0, MB), (site(keeps), 0, 400 * KB)]);
}

#[test]
fn a_lasting_arena_has_one_row_for_a_user_of_several_frames() {
    let mut arena = FrameArena::<Lasting<3>>::labelled(FrameSettings::default());
    for size in [MB, 3 * MB, 2 * MB] {
        arena.reset();
        arena.lane().alloc_filled(size, 0_u8);
    }
    assert!(matches!(ranking(&arena)[..], [(_, used, peak)] if (used, peak) == (2 * MB, 3 * MB)));
}

#[test]
fn a_one_shot_system_keeps_its_row_and_users_past_the_table_share_one() {
    let mut world = World::new();
    world.init_resource::<FrameArena>();
    (0..3).for_each(|_| world.run_system_once(take::<64_000>).unwrap());
    assert_eq!(ranking(world.resource::<FrameArena>()), [(name(64_000), 192_000, 192_000)]);

    for index in 0..300 {
        let system = IntoSystem::into_system(take::<6400>).with_name(format!("system {index}"));
        world.run_system_once(system).unwrap();
    }
    let users = ranking(world.resource::<FrameArena>());
    assert_eq!((users.len(), &*users[0].0), (256, "(all others)"));
    assert_eq!(users.iter().map(|user| user.1).sum::<usize>(), 192_000 + 300 * 6400);
}

#[test]
fn passing_a_budget_warns_once_and_names_the_three_largest_users() {
    let log = crate::support::capture_log(log::LevelFilter::Warn);

    let settings = FrameSettings { budget: Some(123_456), ..Default::default() };
    let mut app = App::new();
    app.add_plugins(FrameMemoryPlugin::new(settings))
        .add_systems(Update, (take::<6400>, take::<128_000>, take::<32_000>, take::<64_000>));
    (0..5).for_each(|_| app.update());

    let warnings = log.take();
    let ours: Vec<_> = warnings.iter().filter(|warning| warning.contains("123456")).collect();
    let largest = [128_000, 64_000, 32_000].map(|bytes| format!("{} ({bytes} bytes)", name(bytes)));
    let named = format!("the largest users: {}.", largest.join(", "));
    assert!(matches!(ours[..], [only] if only.contains(&named)), "{ours:?}");
    assert_eq!(app.world().resource::<FrameArena>().stats().overruns, 4);
}
