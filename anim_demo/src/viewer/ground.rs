//! A bare floor, and a mesh on it for each tile that is in the streaming heap.

use bevy::{asset::RenderAssetUsages, light::NotShadowCaster, mesh::PrimitiveTopology, prelude::*};
use bevy_frame_memory::StreamingHeap;

use super::{Phase, orbit::Orbit, stage::Stage};
use crate::scene::{Level, LoadedTile};

const FLOOR: Color = Color::srgb(0.64, 0.59, 0.5);
/// Tiles alternate, so that each can be seen to come and go.
const GRASS: [Color; 2] = [Color::srgb(0.42, 0.6, 0.33), Color::srgb(0.36, 0.53, 0.3)];
const STONE: Color = Color::srgb(0.62, 0.62, 0.62);

/// In metres. Narrower tiles are drawn flatter, or the rocks of a small crowd's level would be needles.
const FULL_HEIGHT_WIDTH: f32 = 16.0;

/// A tile's place, and the size of the crowd whose level it is from.
#[derive(Component, Clone, Copy, PartialEq)]
struct Tile(IVec2, usize);

#[derive(Component)]
struct Floor;

#[derive(Resource)]
struct TileMaterial(Handle<StandardMaterial>);

pub fn plugin(app: &mut App) {
    let world = app.world_mut();
    let matt = |base_color| StandardMaterial {
        base_color,
        perceptual_roughness: 1.0,
        reflectance: 0.1,
        ..default()
    };
    let plane = world.add_asset(Plane3d::default().mesh().size(16.0, 16.0).subdivisions(15));
    let (floor, tiles) = (world.add_asset(matt(FLOOR)), world.add_asset(matt(Color::WHITE)));
    world.spawn((Floor, Mesh3d(plane), MeshMaterial3d::<StandardMaterial>(floor), NotShadowCaster));
    app.insert_resource(TileMaterial(tiles))
        .add_systems(Update, (spread_floor, follow_heap).in_set(Phase::Draw));
}

/// It reaches into the haze on every side, and lies just far enough under the tiles not to show through.
fn spread_floor(orbit: Res<Orbit>, mut floor: Single<&mut Transform, With<Floor>>) {
    floor.translation = orbit.target.with_y(-0.001 * orbit.distance());
    floor.scale = Vec3::splat(orbit.distance() + 10.0);
}

fn follow_heap(
    stage: Res<Stage>,
    drawn: Query<(Entity, &Tile)>,
    material: Res<TileMaterial>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    let world = &stage.world;
    let Some((level, heap)) =
        world.get_resource::<Level>().zip(world.get_resource::<StreamingHeap>())
    else {
        return;
    };
    let loaded = || level.tiles(heap).map(|tile| (Tile(tile.place, stage.scene.characters), tile));
    for (entity, _) in drawn.iter().filter(|(_, tile)| loaded().all(|(key, _)| key != **tile)) {
        commands.entity(entity).despawn();
    }
    for (key, tile) in loaded().filter(|(key, _)| drawn.iter().all(|(_, tile)| tile != key)) {
        let mesh = meshes.add(mesh(tile, stage.scale));
        commands.spawn((key, Mesh3d(mesh), MeshMaterial3d(material.0.clone())));
    }
}

/// In metres: a square of grass, and a facet of stone wherever a sample rises from it.
fn mesh(LoadedTile { place, corner, width, heights }: LoadedTile, scale: f32) -> Mesh {
    let flattening = (width * scale / FULL_HEIGHT_WIDTH).min(1.0);
    let point = |(column, row): (usize, usize), height: f32| {
        let flat = corner + Vec2::new(column as f32, row as f32) * (width / heights.len() as f32);
        Vec3::new(flat.x, height * flattening, flat.y) * scale
    };
    let square = |x, z, side| {
        [
            [(x, z), (x, z + side), (x + side, z)],
            [(x + side, z), (x, z + side), (x + side, z + side)],
        ]
    };

    let mut positions: Vec<_> =
        square(0, 0, heights.len()).as_flattened().iter().map(|&at| point(at, 0.0)).collect();
    let mut colours = vec![GRASS[(place.element_sum() % 2) as usize].to_linear(); positions.len()];
    let cells = 0..heights.len() - 1;
    for triangle in cells.clone().flat_map(|z| cells.clone().flat_map(move |x| square(x, z, 1))) {
        let corners = triangle.map(|(x, z)| point((x, z), heights[z][x]));
        if corners.iter().any(|corner| corner.y > 0.0) {
            positions.extend(corners);
            colours.extend(corners.map(|corner| STONE.to_linear() * (0.7 + 0.6 * corner.y)));
        }
    }
    let colours: Vec<_> =
        colours.iter().map(|colour| colour.with_alpha(1.0).to_f32_array()).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
        .with_computed_flat_normals()
}
