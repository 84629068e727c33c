//! From a file's names to a rig's indices, and so to a graph.

use std::{collections::HashSet, ops::RangeInclusive};

use glam::Vec2;

use super::{
    GraphFile,
    error::Mistake,
    leaf::{AMOUNT, Checked, Names, SHARE, VALUE, is_name, name, number, number_or, within},
    scope::Scope,
    syntax::{self, Document, Leaf, Reference},
};
use crate::{
    graph::{
        Additive, BoneSet, Graph, Habits, Layer, State, Transition, Tree, Weight, limits,
        names::quoted,
    },
    rig::Rig,
};

const DEFAULT_FADE: f32 = 0.25;
const SPEED: RangeInclusive<f32> = 0.001..=1000.0;
/// The fastest that a clip may travel, in the model's widths a second.
const FASTEST_TRAVEL: f32 = 1000.0;

pub fn resolve<'a>(document: &Document<'a>, rig: &Rig) -> Checked<'a, GraphFile> {
    let mut resolver = Resolver { rig, scope: Scope::new(document, rig)?, tree_parts: 0 };
    Names::declare(
        "the graph",
        "layer",
        limits::LAYERS,
        document.layers.iter().map(|layer| layer.name),
    )?;
    let layers = document.layers.iter().map(|layer| resolver.layer(layer));
    let layers = layers.collect::<Result<Vec<_>, _>>()?;
    let travel = resolver.travel(&document.crowd.travel.0)?;
    let firing =
        document.crowd.fire_in.as_ref().map(|names| states_named(names, &layers)).transpose()?;

    let mut graph = Graph::new(rig, &layers).map_err(|error| {
        let place = |(layer, state): (usize, Option<usize>)| {
            let layer = &document.layers[layer];
            state.map_or(layer.name, |state| layer.states[state].name)
        };
        Mistake { at: error.indices.map(place), cause: error.to_string() }
    })?;
    graph.parameters = resolver.scope.parameters;
    Ok(GraphFile { habits: Habits::new(&graph, travel, firing), graph })
}

struct Resolver<'r> {
    rig: &'r Rig,
    scope: Scope,
    /// Those of all the trees so far.
    tree_parts: usize,
}

impl Resolver<'_> {
    fn layer<'a>(&mut self, layer: &syntax::Layer<'a>) -> Checked<'a, Layer> {
        let own_name = name(layer.name)?;
        let (owner, states) = (format!("layer {}", quoted(&own_name)), layer.states.iter());
        let names =
            Names::declare(owner, "state", limits::STATES, states.clone().map(|state| state.name))?;
        within(limits::TRANSITIONS, layer.transitions.iter().map(|transition| transition.to))?;
        let transitions = layer.transitions.iter();
        Ok(Layer {
            name: own_name,
            bones: match layer.bones {
                Some(set) => self.scope.bone_set(set)?,
                None => BoneSet::all(&self.rig.skeleton),
            },
            weight: match layer.weight {
                Some(leaf) if is_name(leaf) => Weight::Parameter(self.scope.number(leaf)?.0),
                leaf => Weight::Fixed(number_or(leaf, 1.0, SHARE)?),
            },
            additive: match layer.additive {
                None => None,
                Some(Reference::FirstFrame) => Some(Additive::FirstFrame),
                Some(Reference::RestPose) => Some(Additive::Pose(self.rig.rest_clip(), 0.0)),
                Some(Reference::Pose(clip, time)) => {
                    Some(Additive::Pose(self.scope.clip(clip)?, number(time, AMOUNT)?))
                }
            },
            states: states.map(|state| self.state(state)).collect::<Result<_, _>>()?,
            transitions: transitions
                .map(|one| self.transition(one, &names))
                .collect::<Result<_, _>>()?,
        })
    }

    fn state<'a>(&mut self, state: &syntax::State<'a>) -> Checked<'a, State> {
        Ok(State {
            name: name(state.name)?,
            tree: state.play.as_ref().map(|tree| self.tree(tree, state.name)).transpose()?,
            looping: state.looping.unwrap_or(true),
            speed: number_or(state.speed, 1.0, SPEED)?,
        })
    }

    fn tree<'a>(&mut self, tree: &syntax::Tree<'a>, state: Leaf<'a>) -> Checked<'a, Tree> {
        self.tree_parts += 1;
        let weights = self.tree_parts * self.rig.skeleton.bones.len();
        (limits::TREE_PARTS.check(self.tree_parts).and(limits::BONE_WEIGHTS.check(weights)))
            .map_err(|cause| Mistake::at(state, cause))?;
        let scope = &self.scope;
        Ok(match tree {
            syntax::Tree::Clip(clip) => Tree::Clip(scope.clip(clip)?),
            syntax::Tree::Blend(parts) => {
                let parts = parts
                    .iter()
                    .map(|(weight, part)| Ok((number(weight, AMOUNT)?, self.tree(part, state)?)));
                Tree::Blend(parts.collect::<Result<_, _>>()?)
            }
            syntax::Tree::Space1D(axis, points) => {
                let points =
                    points.iter().map(|(at, clip)| Ok((number(at, VALUE)?, scope.clip(clip)?)));
                Tree::BlendSpace(scope.number(axis)?.0, points.collect::<Result<_, _>>()?)
            }
            syntax::Tree::Space2D(x, y, points) => {
                let axes = [scope.number(x)?.0, scope.number(y)?.0];
                if axes[0] == axes[1] {
                    return Err(Mistake::at(y, "the two axes need different parameters"));
                }
                let points = points.iter().map(|(x, y, clip)| {
                    Ok((Vec2::new(number(x, VALUE)?, number(y, VALUE)?), scope.clip(clip)?))
                });
                Tree::BlendSpace2d(axes, points.collect::<Result<_, _>>()?)
            }
            syntax::Tree::Mask(set, part) => {
                Tree::Mask(scope.bone_set(set)?, self.tree(part, state)?.into())
            }
        })
    }

    fn transition<'a>(
        &self,
        transition: &syntax::Transition<'a>,
        states: &Names,
    ) -> Checked<'a, Transition> {
        let &syntax::Transition { from, to, ref when, fade } = transition;
        limits::CONDITIONS.check(when.len()).map_err(|cause| Mistake::at(to, cause))?;
        let sources = |leaf: Leaf<'a>| match leaf.into_rust::<Vec<Leaf<'a>>>() {
            Ok(list) if list.is_empty() => {
                Err(Mistake::at(leaf, "this lists no state; leave `from` out to mean any"))
            }
            Ok(list) => list.into_iter().map(|state| states.find(state)).collect(),
            Err(_) => Ok(vec![states.find(leaf)?]),
        };
        Ok(Transition {
            from: from.map(sources).transpose()?,
            to: states.find(to)?,
            when: when.iter().map(|test| self.scope.condition(test)).collect::<Result<_, _>>()?,
            fade: number_or(fade, DEFAULT_FADE, AMOUNT)?,
        })
    }

    /// The velocity of each clip, and of the rest pose.
    fn travel<'a>(&self, entries: &[(Leaf<'a>, syntax::Velocity<'a>)]) -> Checked<'a, Vec<Vec2>> {
        let mut travel = vec![None; self.rig.rest_clip().index() + 1];
        let most = (FASTEST_TRAVEL * self.rig.skeleton.size).ceil();
        for &(clip, syntax::Velocity { forward, right }) in entries {
            let slot = &mut travel[self.scope.clip(clip)?.index()];
            let velocity = Vec2::new(
                number_or(right, 0.0, -most..=most)?,
                number_or(forward, 0.0, -most..=most)?,
            );
            if slot.replace(velocity).is_some() {
                return Err(Mistake::at(clip, "this clip's travel is given twice"));
            }
        }
        Ok(travel.into_iter().map(Option::unwrap_or_default).collect())
    }
}

/// The layer and the index of every state that has one of these names.
fn states_named<'a>(wanted: &[Leaf<'a>], layers: &[Layer]) -> Checked<'a, Vec<(usize, usize)>> {
    let states = layers.iter().enumerate().flat_map(|(index, layer)| {
        layer.states.iter().enumerate().map(move |(own, state)| ((index, own), &state.name))
    });
    let names =
        Names::new("the graph", "state", states.clone().map(|(_, name)| name.clone()).collect());
    let wanted = wanted.iter().map(|leaf| Ok(&names.in_order()[names.find(leaf)?]));
    let wanted = wanted.collect::<Checked<'a, HashSet<_>>>()?;
    Ok(states.filter(|(_, name)| wanted.contains(name)).map(|(place, _)| place).collect())
}
