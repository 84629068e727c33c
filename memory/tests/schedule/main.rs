//! The arenas in a Bevy app.

mod lifetimes;
mod pools;
#[path = "../support/mod.rs"]
mod support;
mod systems;

use bevy_app::prelude::*;
use bevy_frame_memory::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

/// An app with the default arena, and enough workers to be parallel on any machine.
fn app() -> App {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(4).build());
    let mut app = App::new();
    app.add_plugins(FrameMemoryPlugin::default());
    app
}
