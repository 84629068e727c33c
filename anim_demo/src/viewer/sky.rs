//! The sun, its shadows, and the haze that the crowd fades into.

use bevy::{
    light::{CascadeShadowConfig, CascadeShadowConfigBuilder},
    prelude::*,
};

use super::{Phase, orbit::Orbit};

/// The way that the light travels.
pub const SUNLIGHT: Vec3 = Vec3::new(0.55, -0.62, -0.56);
const HAZE: Color = Color::srgb(0.66, 0.76, 0.87);

pub fn plugin(app: &mut App) {
    let sun = DirectionalLight {
        color: Color::srgb(1.0, 0.93, 0.82),
        illuminance: 3000.0,
        shadow_maps_enabled: true,
        ..default()
    };
    app.world_mut().spawn((sun, Transform::default().looking_to(SUNLIGHT, Vec3::Y)));
    let skylight =
        GlobalAmbientLight { color: Color::srgb(0.75, 0.83, 1.0), brightness: 520.0, ..default() };
    app.insert_resource(ClearColor(HAZE))
        .insert_resource(skylight)
        .add_systems(Update, fit_to_zoom.in_set(Phase::Draw));
}

/// Shadows reach as far as the haze lets anything be seen, so none is seen to appear.
fn fit_to_zoom(
    orbit: Res<Orbit>,
    camera: Single<(&mut DistanceFog, &mut Projection)>,
    mut shadows: Single<&mut CascadeShadowConfig>,
) {
    let (start, end) = (1.5 * orbit.distance() + 4.0, 3.0 * orbit.distance() + 35.0);
    let (mut fog, mut projection) = camera.into_inner();
    if let Projection::Perspective(lens) = &mut *projection {
        lens.far = end;
    }
    *fog = DistanceFog { color: HAZE, falloff: FogFalloff::Linear { start, end }, ..default() };
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: start,
        maximum_distance: end,
        ..default()
    };
    **shadows = cascades.build();
}
