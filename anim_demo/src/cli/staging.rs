//! What a run needs with or without a window: its [`Scene`], its threads, and a last check.

use bevy_ecs::world::World;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Failure, args::RunArgs, model::Model};
use crate::{
    graph::{Graph, GraphFile},
    scene::{Cast, Pack, Scene, Squad},
};

/// The most that a crowd's blend trees may need in one frame.
const MOST_TREE_BYTES: u64 = 2 << 30;

pub(super) fn scene(model: Model, args: &RunArgs) -> Result<Scene, Failure> {
    let (graph, habits) = if args.blend.is_empty() {
        let GraphFile { graph, habits } = model.graph(args.graph.as_deref())?;
        if let Some(path) = &args.graph {
            check_room(&graph, args.characters)
                .map_err(|cause| Failure::in_file(path.display(), cause))?;
        }
        (graph, Some(habits))
    } else {
        let clips = args.blend.iter().map(|entry| Ok((model.clip(&entry.clip)?, entry.weight)));
        let graph = Graph::fixed_blend(&model.rig, &clips.collect::<Result<Vec<_>, Failure>>()?);
        (graph.map_err(|error| model.fault(error))?, None)
    };
    Ok(Scene {
        cast: Cast::new(model.rig, graph),
        habits,
        characters: args.characters as usize,
        seed: args.seed,
    })
}

pub(super) fn threads(args: &RunArgs) -> Result<ThreadPool, Failure> {
    Ok(ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from)).build()?)
}

/// Fails if a load did, in the scene that has run in `world`.
pub(super) fn check_loads(world: &World) -> Result<(), Failure> {
    let fault = world.get_resource().and_then(Pack::fault);
    fault.map_or(Ok(()), |fault| Err(Failure::in_file("the level's temporary file", fault)))
}

/// The arena sets aside room for every character to play the graph's largest tree at once.
fn check_room(graph: &Graph, characters: u32) -> Result<(), String> {
    let most = MOST_TREE_BYTES / Squad::most_bytes(graph) as u64 * Squad::SIZE as u64;
    if u64::from(characters) <= most {
        return Ok(());
    }
    let limit = MOST_TREE_BYTES >> 30;
    Err(format!(
        "its blend trees fit the limit of {limit} GiB a frame for {most} characters, not {characters}"
    ))
}
