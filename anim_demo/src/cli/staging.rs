//! From the options to a [`Scene`].

use super::{Failure, args::RunArgs, model::Model};
use crate::{
    graph::{Graph, guess},
    scene::{Cast, Habits, Scene},
};

pub(super) fn scene(model: Model, args: &RunArgs) -> Result<Scene, Failure> {
    let (graph, habits) = if args.blend.is_empty() {
        let repertoire = guess(&model.rig);
        let mut habits = Habits::new(&model.rig, &repertoire);
        if let Some(speeds) = model.speeds {
            habits = habits.with_speeds(speeds.walk, speeds.run);
        }
        (Graph::new(&model.rig, &repertoire.layers), Some(habits))
    } else {
        let clips = args.blend.iter().map(|entry| Ok((model.clip(&entry.clip)?, entry.weight)));
        (Graph::fixed_blend(&model.rig, &clips.collect::<Result<Vec<_>, Failure>>()?), None)
    };
    let graph = graph.map_err(|error| model.fault(error))?;
    Ok(Scene {
        cast: Cast::new(model.rig, graph),
        habits,
        characters: args.characters as usize,
        seed: args.seed,
    })
}
