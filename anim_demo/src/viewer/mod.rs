//! A [`Scene`] in a window.
//!
//! The scene keeps a world of its own, and runs the same schedule there as it does without a window.
//! The viewer's world steps it and reads it: there is an entity for each material of each character
//! in view, and none for a joint, a bullet or a spark.

mod controls;
mod crowd;
mod ground;
mod looks;
mod orbit;
mod overlay;
mod readings;
mod screenshot;
mod skinning;
mod sky;
mod stage;
mod tracers;
mod window;

use std::sync::mpsc;

use anim_demo_assets::BuiltIn;
use bevy::{prelude::*, window::ExitSystems};
use bevy_frame_memory::CountingAllocator;

use crate::scene::{Scene, SceneError};
pub use looks::{Looks, LooksError};
pub use readings::Readings;
use stage::Stage;

/// What to show.
pub struct Viewer {
    /// What to call the model.
    pub name: String,
    /// Its rig must have the [rigid skins](Looks::add_rigid_skins) of `looks`.
    pub scene: Scene,
    /// The crowd's meshes and materials.
    pub looks: Looks,
    /// The scene runs on these, and nothing else may.
    pub threads: rayon::ThreadPool,
    /// The process's global allocator.
    pub heap: &'static CountingAllocator,
    /// The frame to take a picture of, after which the window closes.
    pub screenshot: Option<u32>,
}

/// How things stood when the window closed.
pub struct Ending {
    /// The scene's world, with its last frame's memory not yet reset.
    pub scene: World,
    /// What the overlay showed.
    pub readings: Readings,
    /// The screenshot, if one was taken.
    pub picture: Option<image::RgbImage>,
}

/// Why a scene cannot be shown.
#[derive(Debug, thiserror::Error)]
pub enum ViewError {
    /// The scene cannot be set up.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The crowd's matrices would not fit in a GPU's buffer.
    #[error(
        "the viewer draws at most {most} of these characters; lower --characters, or run without `view`"
    )]
    TooMany {
        /// The largest crowd that would.
        most: usize,
    },
    /// There is no display, or its libraries are missing.
    #[error(
        "cannot open a window: {0}; on a machine with no display, use `xvfb-run`, or run without `view`"
    )]
    NoDisplay(String),
    /// There is nothing to render with.
    #[error(
        "no GPU adapter is usable with Vulkan, Metal or DirectX 12; install a driver (on Debian, mesa-vulkan-drivers also renders without a GPU), or run without `view`"
    )]
    NoAdapter,
    /// The renderer gave up, and has logged why.
    #[error("the renderer stopped, for the reason given above")]
    Stopped,
}

/// The looks of a built-in rig.
pub fn built_in(rig: BuiltIn) -> Looks {
    Looks::read(rig.model, None).expect("a built-in rig can be drawn")
}

/// The parts of a displayed frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Input,
    Step,
    Draw,
}

impl Viewer {
    /// Shows the scene until the window closes. Call it once, on the main thread.
    pub fn run(self) -> Result<Ending, ViewError> {
        let Self { name, scene, looks, threads, heap, screenshot } = self;
        let stage = Stage::new(scene, &looks, threads, heap)?;
        let mut app = window::open(&name, screenshot.is_some())?;
        let crowd = crowd::Crowd::new(looks, app.world_mut());
        app.insert_resource(orbit::Orbit::framing(&stage))
            .insert_resource(stage)
            .insert_resource(crowd)
            .configure_sets(
                Update,
                (Phase::Input, Phase::Step, Phase::Draw).chain().run_if(resource_exists::<Stage>),
            )
            .add_plugins((stage::plugin, orbit::plugin, readings::plugin, overlay::plugin))
            .add_plugins((
                sky::plugin,
                ground::plugin,
                crowd::plugin,
                skinning::plugin,
                tracers::plugin,
            ));
        match screenshot {
            Some(frame) => screenshot::schedule(&mut app, frame),
            None => _ = app.add_plugins(controls::plugin),
        }

        // The event loop consumes the app.
        let (sender, endings) = mpsc::channel();
        let end = move |world: &mut World| {
            let Some(stage) = world.remove_resource::<Stage>() else { return };
            _ = sender.send(Ending {
                scene: stage.world,
                readings: world.resource::<Readings>().clone(),
                picture: world.remove_resource().map(|screenshot::Picture(picture)| picture),
            });
        };
        let exit =
            app.add_systems(Last, end.after(ExitSystems).run_if(on_message::<AppExit>)).run();
        // Ctrl+C in the terminal asks for this code.
        let asked_for = [AppExit::Success, AppExit::from_code(130)].contains(&exit);
        endings.try_recv().ok().filter(|_| asked_for).ok_or(ViewError::Stopped)
    }
}
