//! A graph as it is played: each state flattened into the nodes that its tree is built from.

use super::{
    Condition, Declared, Kind, Parameter, Transition, Weight, animator::FADING, space::Space,
};
use crate::{
    blend::{MaskId, Masks, Op},
    rig::ClipId,
};

/// A checked graph for one rig, which any number of [`Animator`](super::Animator)s play.
#[derive(Debug)]
pub struct Graph {
    pub(super) layers: Vec<Machine>,
    /// How many of the layers are not additive. They come first.
    pub(super) ordinary: usize,
    /// The rest pose, unless the layers always cover every bone.
    pub(super) rest: Option<ClipId>,
    pub(super) parameters: Vec<Declared>,
    pub(super) masks: Masks,
    pub(super) reach: f32,
    pub(super) most_nodes: usize,
}

#[derive(Debug)]
pub(super) struct Machine {
    pub name: String,
    pub mask: MaskId,
    pub weight: Weight,
    /// The node that marks it as additive.
    pub additive: Option<Op>,
    pub states: Vec<Template>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug, Default)]
pub(super) struct Template {
    pub name: String,
    pub steps: Vec<Step>,
    pub spaces: Vec<Space>,
    /// The indices of the transitions that can leave it, in order.
    pub exits: Vec<u16>,
    pub looping: bool,
    pub speed: f32,
    /// That of its longest clip.
    pub duration: f32,
}

/// A node of a state's tree, without what changes from frame to frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub depth: u8,
    /// Its share of its parent.
    pub weight: f32,
    /// Its share of the state, among the parts that no mask is above.
    pub unmasked: f32,
    pub kind: StepKind,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum StepKind {
    Clip(TimedClip),
    /// An index into [`Template::spaces`].
    Space(usize),
    Fixed(Op),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TimedClip {
    pub id: ClipId,
    pub duration: f32,
    /// Zero for a clip of no length.
    pub loops_per_second: f64,
}

impl Graph {
    /// The masks that its trees name.
    pub fn masks(&self) -> &Masks {
        &self.masks
    }

    /// No vertex of a character that plays this graph gets further than this from its origin.
    pub fn reach(&self) -> f32 {
        self.reach
    }

    /// The most nodes that a character's tree can have.
    #[inline]
    pub fn most_nodes(&self) -> usize {
        self.most_nodes
    }

    /// The parameters that its file declares, in order. A graph that is built in code has none.
    pub fn parameters(&self) -> &[Declared] {
        &self.parameters
    }

    /// The names of a choice's options, in the order of their values. Any other parameter has none.
    pub fn options(&self, choice: Parameter) -> &[String] {
        match self.parameters.get(usize::from(choice.0)) {
            Some(Declared { kind: Kind::Choice(options), .. }) => options,
            _ => &[],
        }
    }

    /// The name of each layer, from the bottom, with the names of its states.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = (&str, Vec<&str>)> {
        self.layers
            .iter()
            .map(|layer| (&*layer.name, layer.states.iter().map(|state| &*state.name).collect()))
    }
}

impl Machine {
    pub fn most_nodes(&self) -> usize {
        let states = if self.transitions.is_empty() { 1 } else { FADING + 1 };
        let largest = self.states.iter().map(Template::most_nodes).max().unwrap_or(0);
        1 + usize::from(self.additive.is_some()) + states * largest
    }

    /// The transitions that can leave `state`, in order.
    #[inline]
    pub fn exits(&self, state: &Template) -> impl Iterator<Item = &Transition> {
        state.exits.iter().map(|&exit| &self.transitions[usize::from(exit)])
    }
}

impl Template {
    fn most_nodes(&self) -> usize {
        self.steps.len() + self.spaces.iter().map(|space| space.most_clips() - 1).sum::<usize>()
    }

    /// The time on the state's own clock from which a condition holds, if it is about time.
    #[inline]
    pub fn deadline(&self, condition: Condition, fade: f32) -> Option<f32> {
        match condition {
            Condition::Finished => Some(self.duration - fade * self.speed),
            Condition::After(seconds) => Some(seconds * self.speed),
            _ => None,
        }
    }

    /// The time on the state's own clock before which `exit` cannot be taken.
    pub fn wait(&self, exit: &Transition) -> f32 {
        exit.when.iter().filter_map(|&test| self.deadline(test, exit.fade)).fold(0.0, f32::max)
    }
}
