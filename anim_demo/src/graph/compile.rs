//! Checks a graph's layers, and compiles them to a [`Graph`].

use std::collections::BTreeSet;

use super::{
    Additive, BoneSet, Graph, Layer, Parameter, Parameters, State, Transition, Tree, Weight,
    limits,
    machine::{Machine, Step, StepKind, Template, TimedClip},
    names::quoted,
    space::Space,
};
use crate::{
    blend::{MaskId, Masks, Op},
    rig::{Addition, ClipId, MOST_REACH, Rig},
};

/// A mistake in a graph.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {fault}")]
pub struct GraphError {
    place: String,
    fault: String,
    /// The index of the layer at fault, and of its state if it is in one.
    pub(super) indices: Option<(usize, Option<usize>)>,
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

impl Graph {
    /// Compiles `layers`, of which the last is on top.
    pub fn new(rig: &Rig, layers: &[Layer]) -> Result<Self, GraphError> {
        let whole = |fault| GraphError { place: "the graph".into(), fault, indices: None };
        require(!layers.is_empty(), "it needs at least one layer").map_err(whole)?;
        limits::LAYERS.check(layers.len()).map_err(|past| whole(past.into()))?;

        let mut compiler = Compiler {
            rig,
            masks: Masks::new(rig),
            clips: BTreeSet::new(),
            ordinary_clips: BTreeSet::new(),
            additions: Vec::new(),
            covered: false,
        };
        let layers = layers.iter().enumerate().map(|(index, layer)| compiler.layer(index, layer));
        let layers = layers.collect::<Result<Vec<_>, _>>()?;
        let Compiler { masks, ordinary_clips, additions, covered, .. } = compiler;

        let most_nodes =
            layers.iter().map(Machine::most_nodes).sum::<usize>() + if covered { 0 } else { 2 };
        limits::NODES_AT_ONCE.check(most_nodes).map_err(|past| whole(past.into()))?;
        let reach = rig.reach(ordinary_clips, &additions);
        require(reach < MOST_REACH, "its additive layers scale the model past what can be posed")
            .map_err(whole)?;
        Ok(Self {
            ordinary: layers.len() - additions.len(),
            layers,
            rest: (!covered).then(|| rig.rest_clip()),
            parameters: Vec::new(),
            masks,
            reach,
            most_nodes,
        })
    }

    /// A graph of one state: these clips, looping, at these weights.
    pub fn fixed_blend(rig: &Rig, clips: &[(ClipId, f32)]) -> Result<Self, GraphError> {
        let tree =
            Tree::Blend(clips.iter().map(|&(clip, weight)| (weight, Tree::Clip(clip))).collect());
        let layer = Layer {
            name: "body".into(),
            bones: BoneSet::all(&rig.skeleton),
            weight: Weight::Fixed(1.0),
            additive: None,
            states: vec![State {
                name: "blend".into(),
                tree: Some(tree),
                looping: true,
                speed: 1.0,
            }],
            transitions: Vec::new(),
        };
        Self::new(rig, &[layer])
    }
}

struct Compiler<'a> {
    rig: &'a Rig,
    masks: Masks,
    /// Those of the layer in hand.
    clips: BTreeSet<ClipId>,
    ordinary_clips: BTreeSet<ClipId>,
    additions: Vec<Addition>,
    /// Whether some layer gives every bone its full weight in every state.
    covered: bool,
}

impl Compiler<'_> {
    fn layer(&mut self, index: usize, layer: &Layer) -> Result<Machine, GraphError> {
        let in_layer = |fault| GraphError {
            place: format!("layer {}", quoted(&layer.name)),
            fault,
            indices: Some((index, None)),
        };
        self.check_layer(layer).map_err(in_layer)?;
        let mask = self.mask(&layer.bones.0).map_err(in_layer)?;

        let mut covers = mask == MaskId::ALL && matches!(layer.weight, Weight::Fixed(1.0));
        let mut states = Vec::new();
        for (own, state) in layer.states.iter().enumerate() {
            let (mut template, is_full) = self.state(state).map_err(|fault| GraphError {
                place: format!("state {}", quoted(&state.name)),
                fault,
                indices: Some((index, Some(own))),
            })?;
            let leaves = |Transition { from, to, .. }: &Transition| {
                from.as_ref().map_or(*to != own, |from| from.contains(&own))
            };
            let exits = layer.transitions.iter().zip(0..).filter(|(exit, _)| leaves(exit));
            template.exits = exits.map(|(_, exit)| exit).collect();
            covers &= is_full;
            states.push(template);
        }

        let clips = std::mem::take(&mut self.clips).into_iter();
        let (additive, reference) = match layer.additive {
            None => (None, None),
            Some(Additive::FirstFrame) => (Some(Op::AddSinceStart), None),
            Some(Additive::Pose(clip, time)) => {
                (Some(Op::AddFrom { clip, time }), Some((clip, time)))
            }
        };
        if additive.is_some() {
            self.additions.push(Addition { clips: clips.collect(), reference });
        } else {
            self.ordinary_clips.extend(clips);
            self.covered |= covers;
        }
        let (name, transitions) = (layer.name.clone(), layer.transitions.clone());
        Ok(Machine { name, mask, weight: layer.weight, additive, states, transitions })
    }

    fn check_layer(&self, layer: &Layer) -> Result<(), String> {
        require(!layer.states.is_empty(), "it needs at least one state")?;
        limits::STATES.check(layer.states.len())?;
        limits::TRANSITIONS.check(layer.transitions.len())?;
        require(
            layer.additive.is_some() || self.additions.is_empty(),
            "it must come before the additive layers, which apply to the finished pose",
        )?;
        if let Some(Additive::Pose(clip, _)) = layer.additive {
            self.check_clip(clip)?;
        }
        if let Weight::Parameter(parameter) = layer.weight {
            check_parameter(parameter)?;
        }
        for Transition { from, to, when, fade } in &layer.transitions {
            require(
                from.iter().flatten().chain([to]).all(|&state| state < layer.states.len()),
                "a transition names a state that it does not have",
            )?;
            require(
                (0.0..f32::INFINITY).contains(fade),
                "a fade must be finite, and not negative",
            )?;
            when.iter().filter_map(|test| test.parameter()).try_for_each(check_parameter)?;
        }
        Ok(())
    }

    /// Also returns whether the state gives every bone its full weight.
    fn state(&mut self, state: &State) -> Result<(Template, bool), String> {
        let &State { ref name, ref tree, looping, speed } = state;
        require(speed > 0.0 && speed.is_finite(), "its speed must be finite, and above zero")?;
        let mut template = Template { name: name.clone(), looping, speed, ..Template::default() };
        let coverage = tree.as_ref().map(|tree| self.tree(tree, 1, [1.0; 2], &mut template));
        let covers = coverage.transpose()?.is_some_and(|coverage| is_full(&coverage));

        // A layer adds up its children anyway, so a plain blend at the top needs no node.
        if let Some(Step { kind: StepKind::Fixed(Op::Blend), .. }) = template.steps.first() {
            template.steps.remove(0);
            template.steps.iter_mut().for_each(|step| step.depth -= 1);
        }
        let leaves = template.steps.iter().filter(|step| !matches!(step.kind, StepKind::Fixed(_)));
        let unmasked = leaves.map(|step| step.unmasked).sum::<f32>().max(f32::MIN_POSITIVE);
        template.steps.iter_mut().for_each(|step| step.unmasked /= unmasked);
        Ok((template, covers))
    }

    /// Adds the steps of `tree`, and returns the weight that they give each bone.
    fn tree(
        &mut self,
        tree: &Tree,
        depth: u8,
        [weight, unmasked]: [f32; 2],
        out: &mut Template,
    ) -> Result<Vec<f32>, String> {
        limits::TREE_LEVELS.check(depth.into())?;
        let step = |kind| Step { depth, weight, unmasked, kind };
        let mut coverage = BoneSet::all(&self.rig.skeleton).0;
        match tree {
            Tree::Clip(clip) => {
                let clip = self.clip(*clip, out)?;
                out.steps.push(step(StepKind::Clip(clip)));
            }
            Tree::BlendSpace(axis, points) => {
                check_parameter(*axis)?;
                let space = Space::line(*axis, self.points(points, out)?)?;
                out.steps.push(step(StepKind::Space(out.spaces.len())));
                out.spaces.push(space);
            }
            Tree::BlendSpace2d(axes, points) => {
                axes.iter().copied().try_for_each(check_parameter)?;
                let space = Space::plane(*axes, &self.points(points, out)?)?;
                out.steps.push(step(StepKind::Space(out.spaces.len())));
                out.spaces.push(space);
            }
            Tree::Mask(bones, tree) => {
                out.steps.push(step(StepKind::Fixed(Op::Mask(self.mask(&bones.0)?))));
                coverage = self
                    .tree(tree, depth + 1, [1.0, 0.0], out)?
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
                    let child = self.tree(child, depth + 1, [share, unmasked * share], out)?;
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

    fn points<P: Copy>(
        &mut self,
        points: &[(P, ClipId)],
        out: &mut Template,
    ) -> Result<Vec<(P, TimedClip)>, String> {
        points.iter().map(|&(at, clip)| Ok((at, self.clip(clip, out)?))).collect()
    }

    fn check_clip(&self, id: ClipId) -> Result<(), String> {
        require(id <= self.rig.rest_clip(), "it plays a clip of another rig")
    }

    fn clip(&mut self, id: ClipId, out: &mut Template) -> Result<TimedClip, String> {
        self.check_clip(id)?;
        let duration = self.rig.clips().duration(id);
        self.clips.insert(id);
        out.duration = out.duration.max(duration);
        Ok(TimedClip {
            id,
            duration,
            loops_per_second: if duration > 0.0 { f64::from(duration).recip() } else { 0.0 },
        })
    }

    fn mask(&mut self, weights: &[f32]) -> Result<MaskId, String> {
        require(
            weights.len() == self.rig.skeleton.bones.len(),
            "it has a bone set of another rig",
        )?;
        if is_full(weights) {
            Ok(MaskId::ALL)
        } else {
            self.masks.add(self.rig, weights).ok_or_else(|| "the graph has too many masks".into())
        }
    }
}

fn is_full(weights: &[f32]) -> bool {
    weights.iter().all(|&weight| weight == 1.0)
}

fn check_parameter(parameter: Parameter) -> Result<(), String> {
    require(
        usize::from(parameter.0) < Parameters::COUNT,
        "it uses a parameter past `Parameters::COUNT`",
    )
}
