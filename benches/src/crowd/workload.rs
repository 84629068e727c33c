//! The models and blends that the crowd is timed on.

use std::path::{Path, PathBuf};

use anim_demo::{
    bake::bake,
    graph::{Graph, GraphFile},
    import,
    rig::{ClipId, Rig},
    scene::{Cast, Scene},
    source::SourceModel,
};
use bevy_app::App;

const WEIGHTS: [f32; 3] = [0.5, 0.25, 0.25];

#[derive(Clone)]
pub struct Workload {
    pub name: &'static str,
    model: Model,
    clips: [&'static str; 3],
}

#[derive(Clone)]
enum Model {
    File(PathBuf),
    BuiltIn(&'static [u8]),
}

impl Workload {
    /// A humanoid and an animal, from `folder` if it has them.
    pub fn all(folder: &Path) -> [Self; 2] {
        let file = |name, file: &str, clips| {
            let path = folder.join(file);
            path.is_file().then_some(Self { name, model: Model::File(path), clips })
        };
        let built_in = |name, bytes| Self {
            name,
            model: Model::BuiltIn(bytes),
            clips: ["Walk", "Run", "Idle"],
        };
        [
            file(
                "humanoid",
                "UniversalAnimationLibrary.gltf",
                ["Walk_Loop", "Jog_Fwd_Loop", "Sprint_Loop"],
            )
            .unwrap_or(built_in("built-in humanoid", anim_demo_assets::HUMANOID)),
            file("fox", "Fox.glb", ["Survey", "Walk", "Run"])
                .unwrap_or(built_in("built-in creature", anim_demo_assets::CREATURE)),
        ]
    }

    pub fn import(&self) -> SourceModel {
        let model = match &self.model {
            Model::File(path) => import::load_file(path),
            Model::BuiltIn(bytes) => import::load_bytes(self.name, bytes),
        };
        model.unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn load(&self) -> (SourceModel, Rig, Vec<(ClipId, f32)>) {
        let model = self.import();
        let rig = bake(&model).unwrap_or_else(|error| panic!("{}: {error}", self.name));
        let clips = self.clips.map(|clip| {
            rig.find_clip(clip).unwrap_or_else(|| panic!("{} has no clip {clip}", self.name))
        });
        (model, rig, clips.into_iter().zip(WEIGHTS).collect())
    }

    /// What `anim_demo --blend` plays.
    pub fn cast(&self) -> Cast {
        let (_, rig, blend) = self.load();
        let graph = Graph::fixed_blend(&rig, &blend).expect("the weights are valid");
        Cast::new(rig, graph)
    }

    /// The size of ozz-animation's clips, where that has been measured.
    pub fn ozz_bytes(&self) -> Option<f64> {
        (self.name == "humanoid").then_some(342e3)
    }
}

/// What `anim_demo` runs with no arguments.
pub fn built_in_scene(characters: usize) -> App {
    let model = import::load_bytes("humanoid", anim_demo_assets::HUMANOID).expect("it is built in");
    let rig = bake(&model).expect("it is built in");
    let GraphFile { graph, habits } =
        GraphFile::from_bytes("humanoid", anim_demo_assets::HUMANOID_GRAPH.as_bytes(), &rig)
            .expect("it is built in");
    let scene = Scene { cast: Cast::new(rig, graph), habits: Some(habits), characters, seed: 0 };
    scene.into_app().expect("the crowd fits in memory")
}
