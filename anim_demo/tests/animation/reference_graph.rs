//! A graph played as docs/graphs.md words it, a joint at a time in `f64`. It shares no code with the demo.

use anim_demo::{
    graph::{Additive, BoneSet, Condition, FADING, Layer, Parameters, State, Tree, Weight},
    rig::{BoneId, ClipId, Rig},
    source::SourceModel,
};
use glam::{DVec2, Mat4};

use crate::reference::{self, Local};

/// The nodes of its model must have different names.
pub struct Player<'a> {
    model: &'a SourceModel,
    rig: &'a Rig,
    layers: &'a [Layer],
    /// For each layer, the states that are fading out, and then the current one.
    running: Vec<Vec<Running>>,
}

#[derive(Clone, Copy, Default)]
struct Running {
    state: usize,
    seconds: f64,
    phase: f64,
    /// The weight that it had when it was left, and the seconds of its fade, in all and so far.
    fade: Option<(f64, f64, f64)>,
}

impl Running {
    fn fading_weight(&self) -> f64 {
        self.fade.map_or(0.0, |(weight, length, gone)| weight * (1.0 - gone / length))
    }
}

/// A clip, its time and its weight.
type Sample = (ClipId, f64, f64);

impl<'a> Player<'a> {
    pub fn new(model: &'a SourceModel, rig: &'a Rig, layers: &'a [Layer]) -> Self {
        Self { model, rig, layers, running: vec![vec![Running::default()]; layers.len()] }
    }

    pub fn is_fading(&self) -> bool {
        self.running.iter().any(|states| states.len() > 1)
    }

    pub fn advance(&mut self, parameters: &Parameters, seconds: f64) {
        for (index, layer) in self.layers.iter().enumerate() {
            let mut running = self.running[index].clone();
            for one in &mut running {
                let state = &layer.states[one.state];
                one.seconds += seconds;
                one.fade = one.fade.map(|(weight, length, gone)| (weight, length, gone + seconds));
                let Some(cycle) = state.tree.iter().find_map(|tree| self.cycle(tree, parameters))
                else {
                    continue;
                };
                one.phase += seconds * f64::from(state.speed) / cycle;
                one.phase = if state.looping { one.phase.fract() } else { one.phase.min(1.0) };
            }
            running.retain(|one| one.fade.is_none() || one.fading_weight() > 0.0);

            let current = *running.last().unwrap();
            let due = layer.transitions.iter().find(|exit| {
                let holds = |test: &Condition| match *test {
                    Condition::Above(id, value) => parameters[id] > value,
                    Condition::Below(id, value) => parameters[id] < value,
                    Condition::Is(id, value) => parameters[id] == value,
                    Condition::IsNot(id, value) => parameters[id] != value,
                    Condition::After(seconds) => current.seconds >= f64::from(seconds),
                    Condition::Finished => {
                        let state = &layer.states[current.state];
                        let longest = state.tree.as_ref().map_or(0.0, |tree| self.longest(tree));
                        current.seconds + f64::from(exit.fade) >= longest / f64::from(state.speed)
                    }
                };
                exit.from
                    .as_ref()
                    .map_or(exit.to != current.state, |from| from.contains(&current.state))
                    && exit.when.iter().all(holds)
            });
            if let Some(exit) = due.filter(|exit| exit.fade == 0.0 || running.len() <= FADING) {
                let weight = 1.0 - running.iter().map(Running::fading_weight).sum::<f64>();
                running.last_mut().unwrap().fade = Some((weight, exit.fade.into(), 0.0));
                running.retain(|_| exit.fade > 0.0);
                let phase = if layer.states[exit.to].looping { current.phase } else { 0.0 };
                running.push(Running { state: exit.to, phase, ..Running::default() });
            }
            self.running[index] = running;
        }
    }

    /// The matrices, unless some rotation is so near a half turn that rounding picks the way round.
    pub fn pose(&self, parameters: &Parameters) -> Option<Vec<Mat4>> {
        let margin = std::cell::Cell::new(1.0_f64);
        let note = |(local, own): (Local, f64)| {
            margin.set(margin.get().min(own));
            local
        };
        let matrices = reference::matrices(self.model, &|node| {
            let name = &self.model.nodes[node].name;
            let bone =
                BoneId(self.rig.skeleton.names.iter().position(|own| own == name).unwrap() as u32);
            let local = |clip: ClipId, time| {
                reference::local(
                    self.model,
                    node,
                    (clip != self.rig.rest_clip()).then_some(clip.index()),
                    time,
                )
            };
            let (mut parts, mut left) = (Vec::new(), 1.0);
            for layer in
                (0..self.layers.len()).rev().filter(|&layer| self.layers[layer].additive.is_none())
            {
                let room = left;
                for (clip, time, weight) in self.layer(layer, bone, parameters) {
                    parts.push((local(clip, time), weight * room));
                    left -= weight * room;
                }
            }
            parts.push((local(self.rig.rest_clip(), 0.0), left));
            let mut pose = note(reference::blend(parts.into_iter()));
            for (index, layer) in self.layers.iter().enumerate() {
                let Some(additive) = layer.additive else { continue };
                let part = |(clip, time, weight): Sample| match additive {
                    Additive::FirstFrame => (local(clip, time), local(clip, 0.0), weight),
                    Additive::Pose(from, at) => (local(clip, time), local(from, at.into()), weight),
                };
                pose = note(reference::add(
                    pose,
                    self.layer(index, bone, parameters).into_iter().map(part),
                ));
            }
            pose
        });
        (margin.get() > 2e-3).then_some(matrices)
    }

    fn layer(&self, index: usize, bone: BoneId, parameters: &Parameters) -> Vec<Sample> {
        let (layer, running) = (&self.layers[index], &self.running[index]);
        let own = weight_of(&layer.bones, bone)
            * f64::from(match layer.weight {
                Weight::Fixed(weight) => weight,
                Weight::Parameter(id) => parameters[id].clamp(0.0, 1.0),
            });
        let left = 1.0 - running.iter().map(Running::fading_weight).sum::<f64>();
        let of_state = |one: &Running| {
            let (state, share) =
                (&layer.states[one.state], one.fade.map_or(left, |_| one.fading_weight()));
            let samples =
                state.tree.as_ref().map(|tree| self.tree(tree, state, one, bone, parameters));
            scaled(samples.unwrap_or_default(), own * share)
        };
        running.iter().flat_map(of_state).collect()
    }

    fn tree(
        &self,
        tree: &Tree,
        state: &State,
        running: &Running,
        bone: BoneId,
        parameters: &Parameters,
    ) -> Vec<Sample> {
        let below = |tree| self.tree(tree, state, running, bone, parameters);
        match tree {
            &Tree::Clip(clip) => {
                let (time, length) = (running.seconds * f64::from(state.speed), self.length(clip));
                vec![(
                    clip,
                    if state.looping && length > 0.0 { time % length } else { time.min(length) },
                    1.0,
                )]
            }
            Tree::Mask(set, tree) => scaled(below(tree), weight_of(set, bone)),
            Tree::Blend(parts) => {
                let total = |samples: &[Sample]| samples.iter().map(|sample| sample.2).sum::<f64>();
                let reach = parts.iter().map(|(_, part)| total(&below(part))).fold(0.0, f64::max);
                let all: Vec<_> = parts
                    .iter()
                    .flat_map(|(weight, part)| scaled(below(part), (*weight).into()))
                    .collect();
                let share = reach / total(&all).max(1e-300);
                scaled(all, share)
            }
            space => (mix(space, parameters).into_iter())
                .map(|(clip, weight)| (clip, running.phase * self.length(clip), weight))
                .collect(),
        }
    }

    /// That of the tree's first blend space.
    fn cycle(&self, tree: &Tree, parameters: &Parameters) -> Option<f64> {
        match tree {
            Tree::Clip(_) => None,
            Tree::Mask(_, tree) => self.cycle(tree, parameters),
            Tree::Blend(parts) => parts.iter().find_map(|(_, part)| self.cycle(part, parameters)),
            space => Some(
                mix(space, parameters)
                    .iter()
                    .map(|&(clip, weight)| self.length(clip) * weight)
                    .sum(),
            ),
        }
    }

    fn longest(&self, tree: &Tree) -> f64 {
        let lengths: Vec<_> = match tree {
            Tree::Clip(clip) => vec![self.length(*clip)],
            Tree::Mask(_, tree) => vec![self.longest(tree)],
            Tree::Blend(parts) => parts.iter().map(|(_, part)| self.longest(part)).collect(),
            Tree::BlendSpace(_, points) => {
                points.iter().map(|point| self.length(point.1)).collect()
            }
            Tree::BlendSpace2d(_, points) => {
                points.iter().map(|point| self.length(point.1)).collect()
            }
        };
        lengths.into_iter().fold(0.0, f64::max)
    }

    fn length(&self, clip: ClipId) -> f64 {
        self.model.clips[clip.index()].duration.into()
    }
}

fn weight_of(set: &BoneSet, bone: BoneId) -> f64 {
    set.weight(bone).into()
}

fn scaled(samples: Vec<Sample>, by: f64) -> Vec<Sample> {
    samples.into_iter().map(|(clip, time, weight)| (clip, time, weight * by)).collect()
}

/// The weights of a blend space. A line is a plane of no height.
fn mix(space: &Tree, parameters: &Parameters) -> Vec<(ClipId, f64)> {
    let (value, points): (_, Vec<_>) = match space {
        Tree::BlendSpace(x, points) => (
            DVec2::X * f64::from(parameters[*x]),
            points.iter().map(|&(at, clip)| (DVec2::X * f64::from(at), clip)).collect(),
        ),
        Tree::BlendSpace2d(axes, points) => (
            DVec2::from(axes.map(|axis| f64::from(parameters[axis]))),
            points.iter().map(|&(at, clip)| (at.as_dvec2(), clip)).collect(),
        ),
        _ => unreachable!(),
    };
    let low = points.iter().fold(DVec2::MAX, |low, point| low.min(point.0));
    let high = points.iter().fold(DVec2::MIN, |high, point| high.max(point.0));
    let (value, unit) = (value.clamp(low, high), (high - low).max(DVec2::splat(1e-30)));
    let weight = |own: DVec2| {
        let towards =
            points.iter().filter(|other| other.0 != own).map(|other| (other.0 - own) / unit);
        towards
            .map(|way| 1.0 - ((value - own) / unit).dot(way) / way.dot(way))
            .fold(1.0, f64::min)
            .max(0.0)
    };
    let total: f64 = points.iter().map(|point| weight(point.0)).sum();
    points.iter().map(|&(at, clip)| (clip, weight(at) / total)).collect()
}
