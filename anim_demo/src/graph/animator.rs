//! One character's state machines, and the blend tree that they come to each frame.

use arrayvec::ArrayVec;
use bevy_ecs::component::Component;
use bevy_frame_memory::FrameVec;
use glam::Vec2;
use smallvec::SmallVec;

use super::{
    Graph, Parameters, Transition,
    machine::{Machine, StepKind, Template},
};
use crate::{
    blend::{MaskId, Node, Op},
    rig::ClipId,
};

/// The most states that a layer fades out at once. A further change waits for one to finish.
pub const FADING: usize = 3;

/// A blend space with a shorter cycle, in seconds, does not travel: its speed could overflow.
const SHORTEST_CYCLE: f32 = 1e-6;

/// Where one character is in a [`Graph`]. Give every call the graph that it was made with.
#[derive(Component, Clone, Debug)]
pub struct Animator {
    /// Most graphs fit in place, so a crowd's machines lie together in their table.
    layers: SmallVec<[Playing; 4]>,
}

/// A state that is left keeps playing, and fades from the weight that it had. The current state has
/// the weight that those leave, so no change of state makes any weight jump.
#[derive(Clone, Debug)]
struct Playing {
    current: Clock,
    fading: ArrayVec<Fading, FADING>,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    /// How far its clips have played, which the state's speed scales.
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
    /// Starts each layer in its first state. One that loops has already played for `seconds`, though
    /// never for so long that every transition that waits for a time is due.
    pub fn new(graph: &Graph, seconds: f64) -> Self {
        let start = |layer: &Machine| {
            let first = &layer.states[0];
            let wait = layer.exits(first).map(|exit| first.wait(exit)).fold(0.0, f32::max);
            let seconds = match first.looping {
                false => 0.0,
                true if wait > 0.0 => seconds % f64::from(wait),
                true => seconds,
            };
            Playing {
                current: Clock { seconds, phase: fraction(seconds) as f32, state: 0 },
                fading: ArrayVec::new(),
            }
        };
        Self { layers: graph.layers.iter().map(start).collect() }
    }

    /// The name of the state that a layer is in, or fading into.
    pub fn state<'g>(&self, graph: &'g Graph, layer: usize) -> &'g str {
        &graph.layers[layer].states[self.state_index(layer)].name
    }

    /// The index of the state that a layer is in, or fading into.
    #[inline]
    pub fn state_index(&self, layer: usize) -> usize {
        self.layers[layer].current.state.into()
    }

    /// The seconds until a layer has been in its state long enough to take `exit`.
    pub(super) fn seconds_until(&self, graph: &Graph, layer: usize, exit: &Transition) -> f32 {
        let clock = &self.layers[layer].current;
        let state = graph.layers[layer].state(clock);
        (state.wait(exit) - clock.seconds as f32).max(0.0) / state.speed
    }

    /// Moves time on by `seconds`, however many loops that is, and then takes any transition that applies.
    #[inline]
    pub fn advance(&mut self, graph: &Graph, parameters: &Parameters, seconds: f32) {
        for (Playing { current, fading }, machine) in self.layers.iter_mut().zip(&graph.layers) {
            let state = machine.state(current);
            current.advance(state, parameters, seconds);
            if !fading.is_empty() {
                fading.retain(|old| {
                    old.clock.advance(machine.state(&old.clock), parameters, seconds);
                    old.weight -= old.loss_per_second * seconds;
                    old.weight > 0.0
                });
            }

            let due = machine.exits(state).find(|exit| current.may_take(exit, state, parameters));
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
        let layers = || self.layers.iter().zip(&graph.layers);
        for (playing, machine) in layers().take(graph.ordinary).rev() {
            playing.add_nodes(machine, parameters, tree);
        }
        if let Some(clip) = graph.rest {
            tree.extend([
                Node { depth: 0, weight: 1.0, op: Op::Layer(MaskId::ALL) },
                Node { depth: 1, weight: 1.0, op: Op::Clip { clip, time: 0.0 } },
            ]);
        }
        if graph.ordinary < graph.layers.len() {
            self.add_additive_layers(graph, parameters, tree);
        }
    }

    /// Out of line, so that a graph with none runs through less code.
    #[inline(never)]
    fn add_additive_layers(
        &self,
        graph: &Graph,
        parameters: &Parameters,
        tree: &mut FrameVec<'_, Node>,
    ) {
        for (playing, machine) in self.layers.iter().zip(&graph.layers).skip(graph.ordinary) {
            playing.add_nodes(machine, parameters, tree);
        }
    }

    /// How fast the bottom layer carries the character, given how fast each clip does at its own rate.
    #[inline]
    pub(super) fn velocity(
        &self,
        graph: &Graph,
        parameters: &Parameters,
        of_clip: impl Fn(ClipId) -> Vec2,
    ) -> Vec2 {
        let (Playing { current, fading }, machine) = (&self.layers[0], &graph.layers[0]);
        let of_state = |clock: &Clock| clock.velocity(machine.state(clock), parameters, &of_clip);
        fading.iter().fold(of_state(current) * weight_left(fading), |sum, old| {
            sum + of_state(&old.clock) * old.weight
        })
    }
}

impl Playing {
    #[inline(always)]
    fn add_nodes(&self, machine: &Machine, parameters: &Parameters, tree: &mut FrameVec<'_, Node>) {
        let (Self { current, fading }, weight) = (self, machine.weight.value(parameters));
        if weight == 0.0 || fading.is_empty() && machine.state(current).steps.is_empty() {
            return;
        }
        if let Some(op) = machine.additive {
            tree.push(Node { depth: 0, weight: 1.0, op });
        }
        tree.push(Node { depth: 0, weight, op: Op::Layer(machine.mask) });
        for old in fading {
            old.clock.add_nodes(machine.state(&old.clock), parameters, old.weight, tree);
        }
        current.add_nodes(machine.state(current), parameters, weight_left(fading), tree);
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

impl Clock {
    #[inline(always)]
    fn advance(&mut self, state: &Template, parameters: &Parameters, seconds: f32) {
        let seconds = f64::from(seconds * state.speed);
        self.seconds += seconds;
        let Some(space) = state.spaces.first() else { return };
        let cycle = space.cycle(parameters);
        if cycle > 0.0 {
            let phase = f64::from(self.phase) + seconds / f64::from(cycle);
            self.phase = if state.looping { fraction(phase) } else { phase.min(1.0) } as f32;
        }
    }

    #[inline]
    fn may_take(&self, exit: &Transition, state: &Template, parameters: &Parameters) -> bool {
        exit.when.iter().all(|&condition| match state.deadline(condition, exit.fade) {
            Some(deadline) => self.seconds >= f64::from(deadline),
            None => condition.parameter().is_none_or(|id| condition.allows(parameters[id])),
        })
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
                StepKind::Space(space) => state.spaces[space].mix(parameters, |clip, share| {
                    let op = Op::Clip { clip: clip.id, time: self.phase * clip.duration };
                    tree.push(Node { depth, weight: weight * share, op });
                }),
            }
        }
    }

    #[inline(always)]
    fn velocity(
        &self,
        state: &Template,
        parameters: &Parameters,
        of_clip: &impl Fn(ClipId) -> Vec2,
    ) -> Vec2 {
        let (mut velocity, mut stride) = (Vec2::ZERO, Vec2::ZERO);
        for step in &state.steps {
            match step.kind {
                StepKind::Clip(clip) if state.looping || (self.seconds as f32) < clip.duration => {
                    velocity += of_clip(clip.id) * step.unmasked;
                }
                StepKind::Space(space) => state.spaces[space].mix(parameters, |clip, share| {
                    stride += of_clip(clip.id) * (clip.duration * share * step.unmasked);
                }),
                _ => {}
            }
        }
        // A stretched clip covers the same ground, in the time of the cycle.
        if stride != Vec2::ZERO && (state.looping || self.phase < 1.0) {
            let cycle = state.spaces[0].cycle(parameters);
            velocity += if cycle > SHORTEST_CYCLE { stride / cycle } else { Vec2::ZERO };
        }
        velocity * state.speed
    }
}
