//! Running the scene up to one frame, and taking its picture once all of it can be drawn.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use bevy::{
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_resource::PipelineCache,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
};

use super::{Phase, stage::Stage};

/// A mesh takes a few frames to go from the main world to a queued pipeline.
const SETTLED_FRAMES: u32 = 4;

#[derive(Resource)]
pub struct Picture(pub image::RgbImage);

/// The frames in a row that the renderer has drawn with no new pipeline and none waiting. Both worlds have it.
#[derive(Resource, Clone, Default)]
pub struct Settled(Arc<AtomicU32>);

/// The frames before `frame` are run, and not drawn.
pub fn schedule(app: &mut App, frame: u32) {
    let mut stage = app.world_mut().resource_mut::<Stage>();
    (stage.paused, stage.extra_steps) = (true, frame);
    let settled = Settled::default();
    app.insert_resource(settled.clone()).add_systems(Update, request.in_set(Phase::Draw));
    app.sub_app_mut(RenderApp)
        .insert_resource(settled)
        .add_systems(Render, watch.in_set(RenderSystems::Cleanup));
}

fn watch(pipelines: Res<PipelineCache>, settled: Res<Settled>, mut known: Local<usize>) {
    let before = std::mem::replace(&mut *known, pipelines.pipelines().count());
    if *known == before && pipelines.waiting_pipelines().next().is_none() {
        settled.0.fetch_add(1, Relaxed);
    } else {
        settled.0.store(0, Relaxed);
    }
}

fn request(settled: Res<Settled>, mut commands: Commands, mut requested: Local<bool>) {
    if settled.0.load(Relaxed) >= SETTLED_FRAMES && !std::mem::replace(&mut *requested, true) {
        commands.spawn(Screenshot::primary_window()).observe(keep);
    }
}

fn keep(
    captured: On<ScreenshotCaptured>,
    mut commands: Commands,
    mut exit: MessageWriter<AppExit>,
) {
    match captured.image.clone().try_into_dynamic() {
        Ok(picture) => {
            commands.insert_resource(Picture(picture.into_rgb8()));
            exit.write(AppExit::Success);
        }
        Err(error) => {
            error!("the window's pixels cannot be read: {error}");
            exit.write(AppExit::error());
        }
    }
}
