//! From the scene's skinning buffer to the one that Bevy's shaders read.
//!
//! Extraction holds up both worlds, so it only copies the buffer into the render world's own frame
//! arena. The render thread deals it out to the meshes while the scene is already overwriting it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use bevy::{
    pbr::SkinUniforms,
    prelude::*,
    render::{Extract, Render, RenderApp, RenderSystems},
};
use bevy_frame_memory::{Frame, FrameArena, FrameMemoryPlugin, FrameRef, RenderFrame};

use super::{crowd::SkinnedBy, stage::Stage};
use crate::scene::SkinningBuffer;

/// One frame's poses, in the render world.
#[derive(Resource, Default)]
struct Poses {
    matrices: FrameRef<[Mat4], RenderFrame>,
    figures: FrameRef<[(Entity, SkinnedBy)], RenderFrame>,
    /// The crowd's matrices come before this one, and the hero's from it on.
    hero: usize,
    scale: f32,
    lift: f32,
}

/// The bytes that the last extraction took from the render world's arena. Both worlds have it.
#[derive(Resource, Clone, Default)]
pub struct RenderArenaBytes(Arc<AtomicUsize>);

impl RenderArenaBytes {
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }
}

pub fn plugin(app: &mut App) {
    let bytes = RenderArenaBytes::default();
    app.add_plugins(FrameMemoryPlugin::sub_app(RenderApp)).insert_resource(bytes.clone());
    app.sub_app_mut(RenderApp)
        .init_resource::<Poses>()
        .insert_resource(bytes)
        .add_systems(ExtractSchedule, (extract, measure).chain())
        .add_systems(
            Render,
            deal.in_set(RenderSystems::PrepareMeshes).run_if(resource_exists::<SkinUniforms>),
        );
}

fn extract(
    frame: Frame<RenderFrame>,
    stage: Extract<Option<Res<Stage>>>,
    figures: Extract<Query<(Entity, &SkinnedBy)>>,
    mut poses: ResMut<Poses>,
) {
    let Some(stage) = &*stage else { return };
    let buffer = stage.world.resource::<SkinningBuffer>();
    *poses = Poses {
        matrices: frame.keep_slice(buffer.matrices()),
        figures: frame.keep_iter(figures.iter().map(|(entity, range)| (entity, range.clone()))),
        hero: buffer.matrices().len() - buffer.hero().len(),
        scale: stage.scale,
        lift: stage.lift,
    };
}

fn measure(arena: Res<FrameArena<RenderFrame>>, bytes: Res<RenderArenaBytes>) {
    bytes.0.store(arena.stats().used, Relaxed);
}

fn deal(arena: Res<FrameArena<RenderFrame>>, poses: Res<Poses>, mut skins: ResMut<SkinUniforms>) {
    let (Some(matrices), Some(figures)) = (arena.get(poses.matrices), arena.get(poses.figures))
    else {
        return;
    };
    let to_metres = Vec3::splat(poses.scale).extend(1.0);
    for (entity, SkinnedBy(range)) in figures {
        // It moves whenever the entity comes into view.
        let Some(first) = skins.skin_index((*entity).into()) else { continue };
        let lift = if range.start < poses.hero { Vec4::Y * poses.lift } else { Vec4::ZERO };
        let targets = &mut skins.current_staging_buffer[first as usize..];
        for (target, matrix) in targets.iter_mut().zip(&matrices[range.clone()]) {
            let [x, y, z, w] = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.w_axis + lift]
                .map(|column| column * to_metres);
            *target = Mat4::from_cols(x, y, z, w);
        }
    }
}

#[cfg(test)]
mod tests;
