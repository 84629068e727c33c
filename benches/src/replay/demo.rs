//! The requests of the demo's own scene, in which the crowd in view and its trees differ in every frame.

use anim_demo::{
    bake::bake,
    graph::GraphFile,
    import,
    scene::{Cast, Scene},
};

use super::traces::{Request, SCRIPTS, Script};
use crate::crowd::replay::Replay;

/// Every sixth frame, so that the scripts span ten seconds.
pub fn record() -> Vec<Script> {
    let model = import::load_bytes("humanoid", anim_demo_assets::HUMANOID).expect("it is built in");
    let rig = bake(&model).expect("it is built in");
    let GraphFile { graph, habits } =
        GraphFile::from_bytes("humanoid", anim_demo_assets::HUMANOID_GRAPH.as_bytes(), &rig)
            .expect("it is built in");
    let scene =
        Scene { cast: Cast::new(rig, graph), habits: Some(habits), characters: 1000, seed: 0 };
    let mut app = scene.into_app().expect("the crowd fits in memory");
    let script = |_| {
        (0..6).for_each(|_| app.update());
        Replay::of(app.world()).layouts().map(|layouts| {
            layouts
                .into_iter()
                .filter(|layout| layout.size() > 0)
                .map(Request::for_the_frame)
                .collect()
        })
    };
    (0..SCRIPTS).map(script).collect()
}
