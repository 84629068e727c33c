//! The list of a world's allocators, which reports and diagnostics go through.

use std::any::TypeId;

use bevy_app::App;
use bevy_ecs::prelude::*;

use crate::{Measured, MemoryReport};

/// The allocators of a world. Each of this crate's plugins adds its own.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::{Meters, prelude::*};
/// # struct Bullet;
///
/// let mut app = App::new();
/// app.add_plugins((FrameMemoryPlugin::default(), PoolPlugin::<Bullet>::with_capacity(100))).update();
///
/// let report = Meters::report(app.world());
/// assert_eq!(report.allocators[1].path, "pool/Bullet");
/// println!("{report}");
/// ```
#[derive(Resource, Debug, Default)]
pub struct Meters(Vec<Meter>);

#[derive(Debug)]
pub(super) struct Meter {
    resource: TypeId,
    pub path: String,
    pub read: fn(&World) -> Option<&dyn Measured>,
}

impl Meters {
    /// Adds the resource `R`, for an allocator that you insert yourself. If another type has the same
    /// [path](Measured::path), this one's ends in ` #2`, and so on.
    pub fn add<R: Resource + Measured>(world: &mut World) {
        let (resource, Self(meters)) =
            (TypeId::of::<R>(), world.get_resource_or_init::<Self>().into_inner());
        if meters.iter().any(|meter| meter.resource == resource) {
            return;
        }
        let (mut path, mut namesakes) = (R::path(), 1);
        while meters.iter().any(|meter| meter.path == path) {
            namesakes += 1;
            path = format!("{} #{namesakes}", R::path());
        }
        meters.push(Meter { resource, path, read: |world| Some(world.get_resource::<R>()?) });
    }

    /// Each allocator that `world` still has, with its path. This does not allocate.
    pub fn iter(world: &World) -> impl Iterator<Item = (&str, &dyn Measured)> {
        Self::all(world).iter().filter_map(|meter| Some((&*meter.path, (meter.read)(world)?)))
    }

    /// A report on every allocator of `world`.
    pub fn report(world: &World) -> MemoryReport {
        let add = |report: MemoryReport, (path, allocator)| report.with_named(path, allocator);
        Self::iter(world).fold(MemoryReport::default(), add)
    }

    /// In the order in which they were added. None is ever removed.
    pub(super) fn all(world: &World) -> &[Meter] {
        world.get_resource::<Self>().map_or(&[], |meters| &meters.0)
    }
}

pub(super) fn insert_measured<R: Resource + Measured>(app: &mut App, allocator: R) -> &mut App {
    Meters::add::<R>(app.world_mut());
    app.insert_resource(allocator)
}
