//! What a crowd needs to know of a graph, besides how to play it.

use std::collections::VecDeque;

use bevy_ecs::resource::Resource;
use glam::Vec2;

use super::{Animator, Graph, Parameters, Transition, machine::Machine};

/// How the characters that play one graph travel, fire, and find their way from state to state.
#[derive(Resource, Clone, Debug)]
pub struct Habits {
    /// For each clip and the rest pose, its speed to the right and forwards.
    travel: Vec<Vec2>,
    slowest: f32,
    /// The layers and states in which a character fires, if the file says.
    firing: Option<Vec<(usize, usize)>>,
    /// For each layer, goal and state, the transition that starts a shortest way to the goal.
    routes: Vec<Vec<Vec<Option<u16>>>>,
}

impl Habits {
    pub(super) fn new(
        graph: &Graph,
        travel: Vec<Vec2>,
        firing: Option<Vec<(usize, usize)>>,
    ) -> Self {
        let speeds = travel.iter().map(|velocity| velocity.length()).filter(|&speed| speed > 0.0);
        let slowest = speeds.fold(f32::MAX, f32::min);
        Self { travel, slowest, firing, routes: graph.layers.iter().map(routes).collect() }
    }

    /// A character's speed to its right and forwards, in the model's units a second.
    #[inline]
    pub fn velocity(&self, graph: &Graph, animator: &Animator, parameters: &Parameters) -> Vec2 {
        animator.velocity(graph, parameters, |clip| self.travel[clip.index()])
    }

    /// The speed of the slowest clip that travels at all.
    pub fn walking_pace(&self) -> f32 {
        self.slowest
    }

    /// Whether a character is in a state that fires, or `None` if the file does not say which do.
    #[inline]
    pub fn is_firing(&self, animator: &Animator) -> Option<bool> {
        let is_in = |&(layer, state): &(usize, usize)| animator.state_index(layer) == state;
        self.firing.as_ref().map(|states| states.iter().any(is_in))
    }

    /// The next transition on the way from one of a layer's states to another.
    pub(super) fn route<'g>(
        &self,
        graph: &'g Graph,
        layer: usize,
        from: usize,
        goal: usize,
    ) -> Option<&'g Transition> {
        Some(&graph.layers[layer].transitions[usize::from(self.routes[layer][goal][from]?)])
    }
}

/// Searches breadth first, backwards from each goal.
fn routes(layer: &Machine) -> Vec<Vec<Option<u16>>> {
    let mut entries = vec![Vec::<(usize, u16)>::new(); layer.states.len()];
    for (from, state) in layer.states.iter().enumerate() {
        for &exit in &state.exits {
            let entries = &mut entries[layer.transitions[usize::from(exit)].to];
            if entries.last().is_none_or(|&(last, _)| last != from) {
                entries.push((from, exit));
            }
        }
    }
    let towards = |goal: usize| {
        let (mut next, mut pending) = (vec![None; entries.len()], VecDeque::from([goal]));
        while let Some(state) = pending.pop_front() {
            for &(from, exit) in &entries[state] {
                if from != goal && next[from].is_none() {
                    next[from] = Some(exit);
                    pending.push_back(from);
                }
            }
        }
        next
    };
    (0..entries.len()).map(towards).collect()
}
