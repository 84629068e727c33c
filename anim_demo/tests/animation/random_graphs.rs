//! Seeded graphs with every feature, against the reference.

use anim_demo::{
    bake::bake,
    graph::*,
    rig::{BoneId, ClipId, Rig},
    source::SourceModel,
};
use fastrand::Rng;
use fearless_simd::Level;
use glam::{Vec2, Vec3};

use crate::{fixtures::*, reference_graph::Player};

const AXES: [Parameter; 2] = [Parameter(0), Parameter(1)];
const CHOICE: Parameter = Parameter(2);

struct Maker<'a> {
    rig: &'a Rig,
    rng: &'a mut Rng,
}

impl Maker<'_> {
    fn clip(&mut self) -> ClipId {
        self.rig.clip_ids().nth(self.rng.usize(..self.rig.clip_names.len())).unwrap()
    }

    fn several<T>(&mut self, most: usize, mut make: impl FnMut(&mut Self, usize) -> T) -> Vec<T> {
        (0..self.rng.usize(1..=most)).map(|index| make(self, index)).collect()
    }

    fn bones(&mut self) -> BoneSet {
        let skeleton = &self.rig.skeleton;
        let start = if self.rng.bool() { BoneSet::all(skeleton) } else { BoneSet::none(skeleton) };
        (0..self.rng.usize(..5)).fold(start, |set, _| {
            let bone = BoneId(self.rng.u32(..skeleton.bones.len().min(12) as u32));
            set.with(skeleton, bone, 2.0 * self.rng.f32() - 0.5)
        })
    }

    fn tree(&mut self, depth: u8) -> Tree {
        match self.rng.u8(..if depth < 3 { 6 } else { 3 }) {
            0 => Tree::Clip(self.clip()),
            1 => Tree::BlendSpace(
                AXES[0],
                self.several(4, |make, at| (0.4 * at as f32 - 0.3, make.clip())),
            ),
            2 => Tree::BlendSpace2d(
                AXES,
                self.several(7, |make, _| {
                    (Vec2::new(make.rng.f32(), 3.0 * make.rng.f32()), make.clip())
                }),
            ),
            3 => Tree::Mask(self.bones(), self.tree(depth + 1).into()),
            _ => Tree::Blend(
                self.several(3, |make, _| (0.01 + make.rng.f32(), make.tree(depth + 1))),
            ),
        }
    }

    fn layer(&mut self, additive: Option<Additive>) -> Layer {
        let states = self.several(4, |make, _| State {
            name: String::new(),
            tree: (make.rng.u8(..5) > 0).then(|| make.tree(0)),
            looping: make.rng.bool(),
            speed: 0.3 + 2.0 * make.rng.f32(),
        });
        let transitions = self.several(8, |Maker { rng, .. }, _| {
            let tests = [
                Condition::Above(AXES[0], rng.f32()),
                Condition::Below(AXES[1], rng.f32()),
                Condition::Is(CHOICE, rng.u8(..3).into()),
                Condition::IsNot(CHOICE, 0.0),
                Condition::After(rng.f32()),
                Condition::Finished,
            ];
            Transition {
                from: rng
                    .bool()
                    .then(|| vec![rng.usize(..states.len()), rng.usize(..states.len())]),
                to: rng.usize(..states.len()),
                when: rng.choose_multiple(tests, 2),
                fade: (rng.f32() - 0.1).max(0.0),
            }
        });
        let weights =
            [Weight::Fixed(1.0), Weight::Fixed(self.rng.f32()), Weight::Parameter(AXES[0])];
        let weight = self.rng.choice(weights).unwrap();
        Layer { weight, additive, transitions, ..layer(self.bones(), states) }
    }

    fn layers(&mut self) -> Vec<Layer> {
        let mut layers = self.several(3, |make, _| make.layer(None));
        for _ in 0..self.rng.usize(..4) {
            let reference = match self.rng.u8(..3) {
                0 => Additive::FirstFrame,
                1 => Additive::Pose(self.rig.rest_clip(), 0.0),
                _ => Additive::Pose(self.clip(), 0.7 * self.rng.f32()),
            };
            layers.push(self.layer(Some(reference)));
        }
        layers
    }
}

/// Plays a random graph, and counts the frames that were compared and those of them in a fade.
fn compare(model: &SourceModel, rig: &Rig, seed: u64, tolerance: f32) -> [usize; 2] {
    let rng = &mut Rng::with_seed(seed);
    let layers = Maker { rig, rng }.layers();
    let graph = Graph::new(rig, &layers).unwrap();
    let (mut animator, mut player) = (Animator::new(&graph, 0.0), Player::new(model, rig, &layers));
    let (mut parameters, mut counts) = (Parameters::default(), [0; 2]);
    for frame in 0..25 {
        parameters[AXES[0]] = 1.6 * rng.f32() - 0.3;
        parameters[AXES[1]] = 4.0 * rng.f32() - 1.0;
        parameters[CHOICE] = rng.u8(..3).into();
        let seconds = 0.3 * rng.f32();
        animator.advance(&graph, &parameters, seconds);
        player.advance(&parameters, seconds.into());

        clips(&graph, &animator, &parameters);
        let level = if frame % 2 == 0 { Level::new() } else { Level::baseline() };
        let posed = pose_with(level, rig, &graph, &animator, &parameters);
        let [low, high] = model.skins[0].mesh_bounds.unwrap();
        let corners = posed
            .iter()
            .flat_map(|matrix| [low, high].map(|corner| matrix.transform_point3(corner)));
        assert!(
            corners.map(Vec3::length).all(|distance| distance <= graph.reach() * 1.0001),
            "seed {seed}"
        );

        let Some(expected) = player.pose(&parameters) else { continue };
        let error = difference(&posed, &expected);
        assert!(error < tolerance, "seed {seed}, frame {frame}: {error}");
        counts = [counts[0] + 1, counts[1] + usize::from(player.is_fading())];
    }
    counts
}

fn assert_most_were_compared(counts: impl Iterator<Item = [usize; 2]>) {
    let [compared, fading] = counts.fold([0; 2], |sum, one| [sum[0] + one[0], sum[1] + one[1]]);
    assert!(compared > 800 && fading > 400, "{compared} of 1000 frames, {fading} in a fade");
}

#[test]
fn random_graphs_pose_the_humanoid_as_the_reference_does_and_within_their_reach() {
    let (model, rig) = humanoid();
    assert_most_were_compared((0..40).map(|seed| compare(&model, &rig, seed, 2e-3)));
}

#[test]
fn random_graphs_pose_awkward_models_as_the_reference_does_and_within_their_reach() {
    assert_most_were_compared((100..140).map(|seed| {
        let mut model = random_model(&mut Rng::with_seed(seed));
        model.nodes.iter_mut().enumerate().for_each(|(index, node)| node.name = index.to_string());
        model.clips[1].duration = 2.7;
        compare(&model, &bake(&model).unwrap(), seed, 2e-3)
    }));
}
