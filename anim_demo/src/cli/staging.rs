//! From the options to a [`Scene`].

use super::{Failure, args::RunArgs, model::Model};
use crate::{
    graph::{Graph, GraphFile},
    scene::{Cast, Scene},
};

pub(super) fn scene(model: Model, args: &RunArgs) -> Result<Scene, Failure> {
    let (graph, habits) = if args.blend.is_empty() {
        let GraphFile { graph, habits } = model.graph(args.graph.as_deref())?;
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
