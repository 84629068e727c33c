//! Bevy's own extraction and render thread, with no GPU behind them.

use std::{
    sync::mpsc::{Receiver, channel},
    thread,
};

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    render::{extract_plugin::ExtractPlugin, pipelined_rendering::PipelinedRenderingPlugin},
};
use bevy_frame_memory::CountingAllocator;

use super::*;
use crate::{
    bake::bake,
    graph::Graph,
    import::load_bytes,
    scene::{Cast, Scene},
    viewer::built_in,
};

static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);

/// What the render thread found in one frame.
struct Seen {
    thread: thread::ThreadId,
    matrices: Option<Vec<Mat4>>,
    last_frame_is_stale: bool,
    growths: u64,
}

fn stage() -> Stage {
    let rig = bake(&load_bytes("humanoid", anim_demo_assets::HUMANOID).unwrap()).unwrap();
    let graph = Graph::fixed_blend(&rig, &[(rig.find_clip("Run").unwrap(), 1.0)]).unwrap();
    let scene = Scene { cast: Cast::new(rig, graph), habits: None, characters: 40, seed: 0 };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    Stage::new(
        scene,
        &built_in(anim_demo_assets::BuiltIn::named("humanoid").unwrap()),
        threads,
        &HEAP,
    )
    .unwrap()
}

/// An app whose render thread looks at its poses only once `go` lets it.
fn pipelined_app(go: Receiver<()>) -> (App, Receiver<Seen>) {
    let mut app = App::new();
    let extraction = ExtractPlugin::<RenderApp>::new(
        |_, _| {},
        Render::base_schedule,
        Render.intern(),
        RenderSystems::ExtractCommands.intern(),
        RenderSystems::PostCleanup.intern(),
    );
    app.add_plugins((TaskPoolPlugin::default(), extraction, PipelinedRenderingPlugin, plugin));

    let ((report, seen), go) = (channel(), std::sync::Mutex::new(go));
    let mut last = FrameRef::default();
    let look = move |arena: Res<FrameArena<RenderFrame>>, poses: Res<Poses>| {
        _ = go.lock().unwrap().recv();
        _ = report.send(Seen {
            thread: thread::current().id(),
            matrices: arena.get(poses.matrices).map(<[_]>::to_vec),
            last_frame_is_stale: arena.get(std::mem::replace(&mut last, poses.matrices)).is_none(),
            growths: arena.stats().growths,
        });
    };
    let render = app.sub_app_mut(RenderApp);
    render.update_schedule = Some(Render.intern());
    render.add_systems(Render, look.in_set(RenderSystems::Render));
    // So that the render thread runs the system itself.
    render
        .edit_schedule(Render, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.finish();
    app.cleanup();
    (app, seen)
}

#[test]
fn the_render_thread_keeps_its_frame_while_the_scene_resets_and_moves_on() {
    let (go, gate) = channel();
    let (mut app, seen) = pipelined_app(gate);
    // Dropped before the app, which waits for the render thread, if an assertion fails.
    let go = go;
    app.insert_resource(stage());
    let step = |app: &mut App| {
        let mut stage = app.world_mut().resource_mut::<Stage>();
        stage.step();
        stage.world.resource::<SkinningBuffer>().matrices().to_vec()
    };

    let (mut extracted, mut growths) = (step(&mut app), Vec::new());
    for _ in 0..30 {
        app.update();
        let next = step(&mut app);
        assert!(next != extracted);
        go.send(()).unwrap();

        let seen = seen.recv().unwrap();
        assert_ne!(seen.thread, thread::current().id());
        assert!(seen.matrices.as_ref() == Some(&extracted));
        assert!(seen.last_frame_is_stale);
        let (used, needed) =
            (app.world().resource::<RenderArenaBytes>().get(), size_of_val(&*next));
        assert!((needed..2 * needed).contains(&used), "{used} bytes for {needed}");
        growths.push(seen.growths);
        extracted = next;
    }
    assert_eq!(growths[2], growths[29], "a warm arena takes no more blocks");
}
