use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;

#[derive(Component)]
struct Path(SlabBox<[u32]>);

fn app_with_paths() -> App {
    let mut app = App::new();
    app.add_plugins(SlabPlugin::new(Trim::AtOnce));
    app.add_systems(Startup, |slab: Res<Slab>, mut commands: Commands| {
        (0..1000).for_each(|_| _ = commands.spawn(Path(slab.boxed_slice(&[7; 64]))));
    });
    app.update();
    app
}

#[test]
fn despawning_frees_the_blocks_and_the_plugin_trims_their_pages() {
    let mut app = app_with_paths();
    assert_eq!(app.world().resource::<Slab>().stats().used, 256_000);
    app.add_systems(Update, |paths: Query<Entity, With<Path>>, mut commands: Commands| {
        paths.iter().for_each(|entity| commands.entity(entity).despawn());
    });
    (0..5).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Slab>().stats().retained, 0);
}

#[test]
fn boxes_outlive_the_resource_and_the_world() {
    let mut app = app_with_paths();
    app.world_mut().remove_resource::<Slab>();
    app.update();
    let world = app.world_mut();
    let mut paths = world.query::<&mut Path>();
    let kept = std::mem::take(&mut paths.iter_mut(world).next().unwrap().0);
    drop(app);
    assert_eq!(*kept, [7; 64]);
}
