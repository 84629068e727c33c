//! Checks a graph, and flattens each state into the nodes that its tree is built from each frame.

use super::{Animator, BoneSet, Condition, Layer, Parameter, Parameters, State, Transition, Tree};
use crate::{
    blend::{MaskId, Masks, Node, Op},
    rig::{ClipId, Rig},
};

/// A checked graph for one rig, which any number of [`Animator`]s play.
#[derive(Debug)]
pub struct Graph {
    pub(super) layers: Vec<Machine>,
    /// The rest pose, unless the layers always cover every bone.
    pub(super) rest: Option<ClipId>,
    masks: Masks,
    reach: f32,
    most_nodes: usize,
}

#[derive(Debug)]
pub(super) struct Machine {
    pub mask: MaskId,
    pub states: Vec<Template>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug, Default)]
pub(super) struct Template {
    pub name: String,
    pub steps: Vec<Step>,
    pub spaces: Vec<Space>,
    pub looping: bool,
    /// That of its longest clip.
    pub duration: f32,
}

/// A node of a state's tree, without what changes from frame to frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub depth: u8,
    pub weight: f32,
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

#[derive(Debug)]
pub(super) struct Space {
    pub parameter: Parameter,
    /// At least one, in increasing order.
    pub points: Vec<(f32, TimedClip)>,
}

/// A mistake in a graph.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {fault}")]
pub struct GraphError {
    place: String,
    fault: &'static str,
}

fn require(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(fault) }
}

impl Graph {
    /// Compiles `layers`, of which the last is on top.
    pub fn new(rig: &Rig, layers: &[Layer]) -> Result<Self, GraphError> {
        if layers.len() > Animator::LAYERS {
            return Err(GraphError {
                place: "the graph".into(),
                fault: "has more layers than `Animator::LAYERS`",
            });
        }
        let mut compiler =
            Compiler { rig, masks: Masks::new(rig), clips: Vec::new(), covered: false };
        let layers: Vec<_> =
            layers.iter().map(|layer| compiler.layer(layer)).collect::<Result<_, _>>()?;
        let Compiler { masks, mut clips, covered, .. } = compiler;
        clips.sort_unstable();
        clips.dedup();
        let most_nodes =
            layers.iter().map(Machine::most_nodes).sum::<usize>() + if covered { 0 } else { 2 };
        Ok(Self {
            most_nodes,
            layers,
            rest: (!covered).then(|| rig.rest_clip()),
            masks,
            reach: rig.reach(clips),
        })
    }

    /// A graph of one state: these clips, looping, at these weights.
    pub fn fixed_blend(rig: &Rig, clips: &[(ClipId, f32)]) -> Result<Self, GraphError> {
        let tree =
            Tree::Blend(clips.iter().map(|&(clip, weight)| (weight, Tree::Clip(clip))).collect());
        let states = vec![State { name: "blend".into(), tree: Some(tree), looping: true }];
        Self::new(
            rig,
            &[Layer {
                name: "body".into(),
                bones: BoneSet::all(&rig.skeleton),
                states,
                transitions: Vec::new(),
            }],
        )
    }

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
}

impl Machine {
    fn most_nodes(&self) -> usize {
        let state = self
            .states
            .iter()
            .map(|state| state.steps.len() + state.spaces.len())
            .max()
            .unwrap_or(0);
        1 + state * if self.transitions.is_empty() { 1 } else { Animator::FADING + 1 }
    }
}

struct Compiler<'a> {
    rig: &'a Rig,
    masks: Masks,
    clips: Vec<ClipId>,
    /// Whether some layer gives every bone its full weight in every state.
    covered: bool,
}

impl Compiler<'_> {
    fn layer(&mut self, layer: &Layer) -> Result<Machine, GraphError> {
        let in_layer = |fault| GraphError { place: format!("layer {:?}", layer.name), fault };
        check_transitions(layer).map_err(in_layer)?;
        let mask = self.mask(&layer.bones.0).map_err(in_layer)?;

        let (mut states, mut covers) = (Vec::new(), mask == MaskId::ALL);
        for State { name, tree, looping } in &layer.states {
            let mut template =
                Template { name: name.clone(), looping: *looping, ..Template::default() };
            let coverage =
                tree.as_ref().map(|tree| self.tree(tree, 1, 1.0, &mut template)).transpose();
            let coverage =
                coverage.map_err(|fault| GraphError { place: format!("state {name:?}"), fault })?;
            covers &= coverage.is_some_and(|coverage| is_full(&coverage));
            states.push(template);
        }
        self.covered |= covers;
        Ok(Machine { mask, states, transitions: layer.transitions.clone() })
    }

    /// Adds the steps of `tree`, and returns the weight that they give each bone.
    fn tree(
        &mut self,
        tree: &Tree,
        depth: u8,
        weight: f32,
        out: &mut Template,
    ) -> Result<Vec<f32>, &'static str> {
        require(usize::from(depth) < Node::LEVELS, "its tree has more levels than `Node::LEVELS`")?;
        let step = |kind| Step { depth, weight, kind };
        let mut coverage = BoneSet::all(&self.rig.skeleton).0;
        match tree {
            Tree::Clip(clip) => {
                let clip = self.clip(*clip, out)?;
                out.steps.push(step(StepKind::Clip(clip)));
            }
            Tree::BlendSpace(parameter, points) => {
                check_parameter(*parameter)?;
                let mut points = points
                    .iter()
                    .map(|&(at, clip)| Ok((at, self.clip(clip, out)?)))
                    .collect::<Result<Vec<_>, _>>()?;
                points.sort_by(|a, b| a.0.total_cmp(&b.0));
                let distinct = points.is_sorted_by(|a, b| a.0 < b.0)
                    && points.iter().all(|point| point.0.is_finite());
                require(
                    distinct && !points.is_empty(),
                    "a blend space needs one or more clips, at different finite positions",
                )?;
                out.steps.push(step(StepKind::Space(out.spaces.len())));
                out.spaces.push(Space { parameter: *parameter, points });
            }
            Tree::Mask(bones, tree) => {
                out.steps.push(step(StepKind::Fixed(Op::Mask(self.mask(&bones.0)?))));
                coverage = self
                    .tree(tree, depth + 1, 1.0, out)?
                    .iter()
                    .zip(&bones.0)
                    .map(|(a, b)| a * b)
                    .collect();
            }
            Tree::Blend(children) => {
                let total: f64 = children.iter().map(|(weight, _)| f64::from(*weight)).sum();
                let valid = total > 0.0
                    && total.is_finite()
                    && children.iter().all(|(weight, _)| *weight >= 0.0);
                require(valid, "a blend's weights must be finite, not negative, and not all zero")?;

                let own = out.steps.len();
                out.steps.push(step(StepKind::Fixed(Op::Blend)));
                coverage.fill(0.0);
                let (mut sums, mut masked) = (coverage.clone(), false);
                for (weight, child) in children.iter().filter(|(weight, _)| *weight > 0.0) {
                    let share = (f64::from(*weight) / total) as f32;
                    let child = self.tree(child, depth + 1, share, out)?;
                    masked |= !is_full(&child);
                    for ((most, sum), covered) in coverage.iter_mut().zip(&mut sums).zip(child) {
                        (*most, *sum) = (most.max(covered), *sum + share * covered);
                    }
                }
                if masked {
                    // The weights are fixed, so sharing out each bone among the children is a fixed mask.
                    let shared = coverage
                        .iter()
                        .zip(sums)
                        .map(|(most, sum)| if sum > 1e-30 { most / sum } else { 0.0 });
                    out.steps[own].kind =
                        StepKind::Fixed(Op::Mask(self.mask(&shared.collect::<Vec<_>>())?));
                }
            }
        }
        Ok(coverage)
    }

    fn clip(&mut self, id: ClipId, out: &mut Template) -> Result<TimedClip, &'static str> {
        require(id <= self.rig.rest_clip(), "it plays a clip of another rig")?;
        let duration = self.rig.clips().duration(id);
        self.clips.push(id);
        out.duration = out.duration.max(duration);
        Ok(TimedClip {
            id,
            duration,
            loops_per_second: if duration > 0.0 { f64::from(duration).recip() } else { 0.0 },
        })
    }

    fn mask(&mut self, weights: &[f32]) -> Result<MaskId, &'static str> {
        require(
            weights.len() == self.rig.skeleton.bones.len(),
            "it has a bone set of another rig",
        )?;
        if is_full(weights) {
            Ok(MaskId::ALL)
        } else {
            self.masks.add(self.rig, weights).ok_or("the graph has too many masks")
        }
    }
}

fn is_full(weights: &[f32]) -> bool {
    weights.iter().all(|&weight| weight == 1.0)
}

fn check_parameter(parameter: Parameter) -> Result<(), &'static str> {
    require(
        usize::from(parameter.0) < Parameters::COUNT,
        "it uses a parameter past `Parameters::COUNT`",
    )
}

fn check_transitions(layer: &Layer) -> Result<(), &'static str> {
    require(
        (1..=usize::from(u16::MAX)).contains(&layer.states.len()),
        "it needs from 1 to 65,535 states",
    )?;
    for Transition { from, to, when, fade } in &layer.transitions {
        require(
            from.unwrap_or(0).max(*to) < layer.states.len(),
            "a transition names a state that it does not have",
        )?;
        require((0.0..f32::INFINITY).contains(fade), "a fade must be finite, and not negative")?;
        for condition in when {
            if let Condition::Above(parameter, _)
            | Condition::Below(parameter, _)
            | Condition::Is(parameter, _) = condition
            {
                check_parameter(*parameter)?;
            }
        }
    }
    Ok(())
}
