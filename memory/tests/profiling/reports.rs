//! The report, printed and as JSON, and its suggestions.

use bevy_app::prelude::*;
use bevy_frame_memory::{Measured, MemoryReport, Meters, prelude::*};
use serde_json::json;

use crate::support::{KB, MB};

struct Bullet(#[expect(dead_code, reason = "it only takes room")] u64);

mod other {
    pub struct Bullet;
}

#[test]
fn following_the_suggestions_ends_in_a_limit_that_is_enough() {
    let (mut limit, mut rounds) = (100 * KB, 0);
    let suggestion = loop {
        let arena =
            FrameArena::new(FrameSettings { limit: Limit::Hard(limit), ..Default::default() });
        let fitted = (0..10).all(|_| arena.lane().try_alloc_filled(100 * KB, 0_u8).is_ok());
        let suggestion = arena.suggestion().unwrap();
        assert_eq!((suggestion.setting, suggestion.ran_out), ("FrameSettings::limit", !fitted));
        if fitted {
            break suggestion;
        }
        (limit, rounds) = (suggestion.suggested, rounds + 1);
    };
    assert_eq!((rounds, suggestion.suggested), (3, 1280 * KB));
}

#[test]
fn the_report_is_a_table_and_the_same_as_json() {
    let mut bullets = Pool::with_capacity(1000);
    bullets.insert_batch((0..100).map(Bullet)).unwrap();
    let mut heap = StreamingHeap::with_capacity(100 * MB).unwrap();
    heap.push_zeroed::<u8>(End::Level, 4 * MB).unwrap();
    let (arena, slab) = (FrameArena::default(), Slab::default());
    let (_, site) = (arena.lane().alloc_filled(MB, 0_u8), format!("{}:{}", file!(), line!()));
    let _name = slab.boxed_str("ogre");
    let report = MemoryReport::default().with(&arena).with(&bullets).with(&heap).with(&slab);

    let text = report.to_string();
    let lines: Vec<_> =
        text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    for line in [
        "allocator used peak retained limit growths fallbacks refusals",
        "stream/level 4.0 MiB 4.0 MiB 4.0 MiB 100.0 MiB 1 0 0",
        "slab/16 16 B 16 B 64.0 KiB - 1 0 0",
        "arena/MainFrame FrameSettings::budget = 1310720 (1.2 MiB), now unset",
        "pool/Bullet PoolSettings::capacity = 128, now 1000",
        &format!("1.0 MiB {site}"),
    ] {
        assert!(lines.iter().any(|printed| printed == line), "no `{line}` in\n{text}");
    }
    assert!(!text.contains("slab/32"), "an unused class has no row");

    let json = serde_json::to_value(&report).unwrap();
    let [arena, _, heap, slab] = &json["allocators"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(arena["users"], json!([{ "user": site, "used": MB, "peak": MB }]));
    assert_eq!([&heap["path"], &heap["parts"][0]["peak"]], [&json!("stream"), &json!(4 * MB)]);
    assert_eq!(
        heap["suggestion"],
        json!({
            "setting": "StreamSettings::capacity",
            "unit": "bytes",
            "current": 100 * MB,
            "suggested": 5 * MB,
            "ran_out": false,
        })
    );
    assert!(slab["suggestion"].is_null() && slab["limit"].is_null());
}

#[test]
fn every_plugin_is_in_the_report_under_a_path_of_its_own() {
    let mut app = App::new();
    assert_eq!(Meters::report(app.world()), MemoryReport::default());
    app.add_plugins((
        FrameMemoryPlugin::default(),
        FrameMemoryPlugin::fixed_step(),
        FrameMemoryPlugin::lasting::<2>(),
        PoolPlugin::<Bullet>::with_capacity(1),
        PoolPlugin::<Bullet>::with_capacity(1).without_handles(),
        PoolPlugin::<other::Bullet>::with_capacity(1),
        StreamingHeapPlugin::with_capacity(MB),
        SlabPlugin::default(),
    ));
    Meters::add::<Slab>(app.world_mut());
    app.world_mut().remove_resource::<StreamingHeap>();

    let paths = Vec::from_iter(Meters::iter(app.world()).map(|(path, _)| path));
    let arenas = ["arena/MainFrame", "arena/FixedStep", "arena/Lasting<2>"];
    let pools = ["pool/Bullet", "particles/Bullet", "pool/Bullet #2"];
    assert_eq!(paths, [&arenas[..], &pools, &["slab"]].concat());
}

#[cfg(feature = "bevy")]
#[test]
fn stacks_that_are_inserted_as_resources_can_be_added_to_the_report() {
    use bevy_frame_memory::{Meters, ScratchStack, SharedStack};

    let mut world = bevy_ecs::world::World::new();
    world.insert_resource(SharedStack::with_capacity(64));
    world.insert_resource(ScratchStack::with_capacity(1 << 20));
    Meters::add::<SharedStack>(&mut world);
    Meters::add::<ScratchStack>(&mut world);
    let paths: Vec<_> = Meters::iter(&world).map(|(path, _)| path).collect();
    assert_eq!(paths, ["shared_stack", "scratch_stack"]);
}
