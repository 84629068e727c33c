//! One character's state machines, and the blend tree that they come to each frame.

use std::ops::{Index, IndexMut};

use arrayvec::ArrayVec;
use bevy_ecs::component::Component;
use bevy_frame_memory::FrameVec;

use super::{
    Condition, Graph, Parameter, Transition,
    compile::{Machine, Space, StepKind, Template, TimedClip},
};
use crate::blend::{MaskId, Node, Op};

/// The numbers that a character's graph reads.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameters([f32; Self::COUNT]);

impl Parameters {
    /// How many a character has.
    pub const COUNT: usize = 8;
}

impl Index<Parameter> for Parameters {
    type Output = f32;

    fn index(&self, parameter: Parameter) -> &f32 {
        &self.0[usize::from(parameter.0)]
    }
}

impl IndexMut<Parameter> for Parameters {
    fn index_mut(&mut self, parameter: Parameter) -> &mut f32 {
        &mut self.0[usize::from(parameter.0)]
    }
}

/// Where one character is in a [`Graph`]. Give every call the graph that it was made with.
#[derive(Component, Clone, Debug)]
pub struct Animator {
    layers: ArrayVec<Playing, { Self::LAYERS }>,
}

/// A state that is left keeps playing, and fades from the weight that it had. The current state has
/// the weight that those leave, so no change of state makes any weight jump.
#[derive(Clone, Debug)]
struct Playing {
    current: Clock,
    fading: ArrayVec<Fading, { Animator::FADING }>,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    seconds: f64,
    /// How far its blend spaces are through their cycle.
    phase: f32,
    state: u16,
}

#[derive(Clone, Copy, Debug)]
struct Fading {
    clock: Clock,
    weight: f32,
    loss_per_second: f32,
}

impl Animator {
    /// The most layers that a graph may have.
    pub const LAYERS: usize = 4;
    /// The most states that a layer fades out at once. A further change waits for one to finish.
    pub const FADING: usize = 3;

    /// Starts each layer in its first state, as if that had already played for `seconds`.
    pub fn new(graph: &Graph, seconds: f64) -> Self {
        let start = |layer: &Machine| {
            let seconds = if layer.states[0].looping { seconds } else { 0.0 };
            Playing {
                current: Clock { seconds, phase: fraction(seconds) as f32, state: 0 },
                fading: ArrayVec::new(),
            }
        };
        Self { layers: graph.layers.iter().map(start).collect() }
    }

    /// The name of the state that a layer is in, or fading into.
    pub fn state<'g>(&self, graph: &'g Graph, layer: usize) -> &'g str {
        &graph.layers[layer].state(&self.layers[layer].current).name
    }

    /// Moves time on by `seconds`, however many loops that is, and then takes any transition that applies.
    #[inline]
    pub fn advance(&mut self, graph: &Graph, parameters: &Parameters, seconds: f32) {
        for (Playing { current, fading }, machine) in self.layers.iter_mut().zip(&graph.layers) {
            current.advance(machine.state(current), parameters, seconds);
            if !fading.is_empty() {
                fading.retain(|old| {
                    old.clock.advance(machine.state(&old.clock), parameters, seconds);
                    old.weight -= old.loss_per_second * seconds;
                    old.weight > 0.0
                });
            }

            let due = machine
                .transitions
                .iter()
                .find(|transition| transition.applies(machine, current, parameters));
            let Some(&Transition { to, fade, .. }) = due else { continue };
            let weight = weight_left(fading);
            if fade == 0.0 {
                fading.clear();
            } else if fading
                .try_push(Fading { clock: *current, weight, loss_per_second: weight / fade })
                .is_err()
            {
                continue;
            }
            // Handing on the phase keeps the feet in step from one gait to the next.
            let phase = if machine.states[to].looping { current.phase } else { 0.0 };
            *current = Clock { seconds: 0.0, phase, state: to as u16 };
        }
    }

    /// Appends the tree that poses the character now, of at most [`Graph::most_nodes`].
    #[inline]
    pub fn add_tree(&self, graph: &Graph, parameters: &Parameters, tree: &mut FrameVec<'_, Node>) {
        let layer = |mask| Node { depth: 0, weight: 1.0, op: Op::Layer(mask) };
        for (Playing { current, fading }, machine) in self.layers.iter().zip(&graph.layers).rev() {
            if fading.is_empty() && machine.state(current).steps.is_empty() {
                continue;
            }
            tree.push(layer(machine.mask));
            for old in fading {
                old.clock.add_nodes(machine.state(&old.clock), parameters, old.weight, tree);
            }
            current.add_nodes(machine.state(current), parameters, weight_left(fading), tree);
        }
        if let Some(clip) = graph.rest {
            tree.extend([
                layer(MaskId::ALL),
                Node { depth: 1, weight: 1.0, op: Op::Clip { clip, time: 0.0 } },
            ]);
        }
    }
}

fn weight_left(fading: &[Fading]) -> f32 {
    fading.iter().fold(1.0, |left, old| left - old.weight).max(0.0)
}

/// The part after the point of a number that is not negative. `fract` is a library call on x86-64.
fn fraction(cycles: f64) -> f64 {
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
    // The nearest whole number to a half less is the floor, or for a whole number may be one below.
    let fraction = cycles - ((cycles - 0.5 + ROUNDER) - ROUNDER);
    if (0.0..1.0).contains(&fraction) { fraction } else { 0.0 }
}

impl Machine {
    fn state(&self, clock: &Clock) -> &Template {
        &self.states[usize::from(clock.state)]
    }
}

impl Transition {
    #[inline]
    fn applies(&self, machine: &Machine, clock: &Clock, parameters: &Parameters) -> bool {
        let state = usize::from(clock.state);
        self.from.map_or(self.to != state, |from| from == state)
            && self.when.iter().all(|condition| match *condition {
                Condition::Above(parameter, value) => parameters[parameter] > value,
                Condition::Below(parameter, value) => parameters[parameter] < value,
                Condition::Is(parameter, value) => parameters[parameter] == value,
                Condition::Finished => {
                    clock.seconds >= f64::from(machine.state(clock).duration - self.fade)
                }
            })
    }
}

impl Space {
    /// The clips on either side of the parameter, with their weights.
    #[inline]
    fn mix(&self, parameters: &Parameters) -> [(TimedClip, f32); 2] {
        let value = parameters[self.parameter];
        let above = self.points.iter().take_while(|(position, _)| *position <= value).count();
        let ((from, low), (to, high)) =
            (self.points[above.saturating_sub(1)], self.points[above.min(self.points.len() - 1)]);
        let share = if from < to { (value - from) / (to - from) } else { 0.0 };
        [(low, 1.0 - share), (high, share)]
    }
}

impl Clock {
    #[inline]
    fn advance(&mut self, state: &Template, parameters: &Parameters, seconds: f32) {
        self.seconds += f64::from(seconds);
        let Some(space) = state.spaces.first() else { return };
        let cycle: f32 =
            space.mix(parameters).iter().map(|(clip, weight)| clip.duration * weight).sum();
        if cycle > 0.0 {
            let phase = f64::from(self.phase) + f64::from(seconds) / f64::from(cycle);
            self.phase = if state.looping { fraction(phase) } else { phase.min(1.0) } as f32;
        }
    }

    #[inline(always)]
    fn add_nodes(
        &self,
        state: &Template,
        parameters: &Parameters,
        state_weight: f32,
        tree: &mut FrameVec<'_, Node>,
    ) {
        if state_weight <= 0.0 {
            return;
        }
        for step in &state.steps {
            let (depth, weight) = (
                step.depth,
                if step.depth == 1 { step.weight * state_weight } else { step.weight },
            );
            match step.kind {
                StepKind::Fixed(op) => tree.push(Node { depth, weight, op }),
                StepKind::Clip(clip) => {
                    let time = if state.looping {
                        fraction(self.seconds * clip.loops_per_second) as f32 * clip.duration
                    } else {
                        (self.seconds as f32).min(clip.duration)
                    };
                    tree.push(Node { depth, weight, op: Op::Clip { clip: clip.id, time } });
                }
                StepKind::Space(space) => {
                    for (clip, share) in state.spaces[space]
                        .mix(parameters)
                        .into_iter()
                        .filter(|(_, share)| *share > 0.0)
                    {
                        let op = Op::Clip { clip: clip.id, time: self.phase * clip.duration };
                        tree.push(Node { depth, weight: weight * share, op });
                    }
                }
            }
        }
    }
}
