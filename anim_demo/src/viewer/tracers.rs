//! Bullets and sparks: one mesh of streaks, made from the pools in each frame.

use bevy::{
    asset::RenderAssetUsages, camera::visibility::NoFrustumCulling, light::NotShadowCaster,
    mesh::PrimitiveTopology, prelude::*,
};
use bevy_frame_memory::{ParticlePool, Pool};

use super::{Phase, orbit::Orbit, stage::Stage};
use crate::scene::{Bullet, Spark};

/// The seconds of flight that a streak covers.
const EXPOSURE: f32 = 0.04;

#[derive(Component)]
struct Tracers;

/// In metres.
struct Streak {
    head: Vec3,
    tail: Vec3,
    half_width: f32,
    /// At the head and at the tail.
    colours: [LinearRgba; 2],
}

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let glow = StandardMaterial { unlit: true, cull_mode: None, ..default() };
    let drawn = (
        Mesh3d(world.add_asset(mesh([], Vec3::ZERO))),
        MeshMaterial3d::<StandardMaterial>(world.add_asset(glow)),
    );
    world.spawn((Tracers, drawn, NoFrustumCulling, NotShadowCaster));
    app.add_systems(Update, draw.in_set(Phase::Draw));
}

fn draw(
    stage: Res<Stage>,
    orbit: Res<Orbit>,
    tracers: Single<&Mesh3d, With<Tracers>>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let streak = |position: Vec3, velocity: Vec3, half_width, colours| Streak {
        head: position * stage.scale,
        tail: (position - velocity * EXPOSURE) * stage.scale,
        half_width,
        colours,
    };
    let bullets = stage.world.get_resource::<Pool<Bullet>>().into_iter().flat_map(Pool::iter);
    let bullets = bullets.map(|bullet| {
        let colours = [LinearRgba::rgb(0.0, 1.0, 1.0), LinearRgba::rgb(0.0, 0.3, 1.0)];
        streak(bullet.position, bullet.velocity, 0.045, colours)
    });
    let sparks = stage.world.get_resource::<ParticlePool<Spark>>().into_iter().flat_map(Pool::iter);
    let sparks = sparks.map(|spark| {
        let heat = (4.0 * spark.seconds_left).min(1.0);
        let colours =
            [LinearRgba::rgb(1.0, 0.1 + 0.6 * heat, 0.0), LinearRgba::rgb(1.0, 0.05, 0.0)];
        streak(spark.position, spark.velocity, 0.012 + 0.018 * heat, colours)
    });
    Ok(meshes.insert(&tracers.0, mesh(bullets.chain(sparks), orbit.transform().translation))?)
}

/// A kite for each streak, turned to face `eye`.
fn mesh(streaks: impl IntoIterator<Item = Streak>, eye: Vec3) -> Mesh {
    // A mesh cannot be empty, so it starts with a triangle of no size.
    let (mut positions, mut colours) = (vec![Vec3::ZERO; 3], vec![[0.0; 4]; 3]);
    for Streak { head, tail, half_width, colours: [bright, dim] } in streaks {
        let towards = (eye - head).normalize_or(Vec3::Y);
        let side = (head - tail).cross(towards).normalize_or(Vec3::X) * half_width;
        let tip = head + towards.cross(side);
        positions.extend([tip, head - side, head + side, head + side, head - side, tail]);
        colours.extend([bright, bright, bright, bright, bright, dim].map(|c| c.to_f32_array()));
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y; positions.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
}
