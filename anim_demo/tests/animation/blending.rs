use anim_demo::{
    graph::{Animator, BoneSet, Graph, Parameter, Parameters, Tree},
    rig::Rig,
    source::SourceModel,
};
use fearless_simd::Level;

use crate::{fixtures::*, reference};

/// Before the end of every clip, so that none has looped.
const TIME: f32 = 0.61;

/// The weights of a bone set, by source node.
fn by_node(model: &SourceModel, rig: &Rig, set: &BoneSet) -> impl Fn(usize) -> f64 + use<> {
    let weights: Vec<f32> = model
        .nodes
        .iter()
        .map(|node| {
            if rig.skeleton.names.contains(&node.name) {
                set.weight(bone(rig, &node.name))
            } else {
                0.0
            }
        })
        .collect();
    move |node| weights[node].into()
}

fn index(rig: &Rig, name: &str) -> Option<usize> {
    Some(clip(rig, name).index())
}

fn assert_poses_as(model: &SourceModel, rig: &Rig, graph: &Graph, parts: &[reference::Part<'_>]) {
    let (animator, expected) = (Animator::new(graph, TIME.into()), reference::pose(model, parts));
    for level in [Level::new(), Level::baseline()] {
        let error =
            difference(&pose_with(level, rig, graph, &animator, &Parameters::default()), &expected);
        assert!(error < 1e-3, "{level:?}: {error}");
    }
}

#[test]
fn weights_are_normalised_at_each_level_of_a_tree() {
    let (model, rig) = humanoid();
    let play = |name| Tree::Clip(clip(&rig, name));
    let tree = Tree::Blend(vec![
        (6.0, play("Walk")),
        (0.0, play("Aim")),
        (2.0, Tree::Blend(vec![(0.1, play("Run")), (0.3, play("Crouch"))])),
    ]);
    let graph =
        Graph::new(&rig, &[layer(BoneSet::all(&rig.skeleton), vec![state("", tree)])]).unwrap();
    let parts: [reference::Part<'_>; 3] = [
        (index(&rig, "Walk"), TIME, &|_| 0.75),
        (index(&rig, "Run"), TIME, &|_| 0.0625),
        (index(&rig, "Crouch"), TIME, &|_| 0.1875),
    ];
    assert_poses_as(&model, &rig, &graph, &parts);
}

#[test]
fn a_joint_that_is_masked_out_of_one_child_goes_to_the_others() {
    let (model, rig) = humanoid();
    let upper = subtree(&rig, "Spine", 0.5).with(&rig.skeleton, bone(&rig, "Chest"), 1.0);
    let waving = Tree::Mask(upper.clone(), Box::new(Tree::Clip(clip(&rig, "Wave"))));
    let tree = Tree::Blend(vec![(3.0, waving), (1.0, Tree::Clip(clip(&rig, "Run")))]);
    let graph =
        Graph::new(&rig, &[layer(BoneSet::all(&rig.skeleton), vec![state("", tree)])]).unwrap();

    let upper = by_node(&model, &rig, &upper);
    let wave = |node| 3.0 * upper(node) / (3.0 * upper(node) + 1.0);
    assert_poses_as(
        &model,
        &rig,
        &graph,
        &[(index(&rig, "Wave"), TIME, &wave), (index(&rig, "Run"), TIME, &|node| 1.0 - wave(node))],
    );
}

#[test]
fn a_layer_covers_those_beneath_and_joints_with_no_weight_take_the_rest_pose() {
    let (model, rig) = humanoid();
    let (top, head, beneath) =
        (subtree(&rig, "Chest", 0.75), subtree(&rig, "Neck", 1.0), subtree(&rig, "Spine", 0.6));
    let nodding = Tree::Mask(head.clone(), Box::new(Tree::Clip(clip(&rig, "Cheer"))));
    let layers = [
        layer(beneath.clone(), vec![state("", Tree::Clip(clip(&rig, "Run")))]),
        layer(top.clone(), vec![state("", nodding)]),
    ];
    let graph = Graph::new(&rig, &layers).unwrap();

    let [top, head, beneath] = [top, head, beneath].map(|set| by_node(&model, &rig, &set));
    let cheer = |node| top(node) * head(node);
    let run = |node| (1.0 - cheer(node)) * beneath(node);
    let rest = |node| 1.0 - cheer(node) - run(node);
    assert_poses_as(
        &model,
        &rig,
        &graph,
        &[
            (index(&rig, "Cheer"), TIME, &cheer),
            (index(&rig, "Run"), TIME, &run),
            (None, 0.0, &rest),
        ],
    );
}

#[test]
fn mistakes_in_a_graph_are_named() {
    let (_, rig) = humanoid();
    let idle = clip(&rig, "Idle");
    let deep = (0..20).fold(Tree::Clip(idle), |tree, _| Tree::Blend(vec![(1.0, tree)]));
    for (tree, fault) in [
        (Tree::Blend(vec![(0.0, Tree::Clip(idle))]), "not all zero"),
        (Tree::Blend(vec![(f32::NAN, Tree::Clip(idle))]), "must be finite"),
        (Tree::BlendSpace(Parameter(0), vec![(1.0, idle), (1.0, idle)]), "two clips at 1"),
        (Tree::BlendSpace(Parameter(200), vec![(1.0, idle)]), "parameter"),
        (deep, "limit of 15 levels"),
    ] {
        let error =
            Graph::new(&rig, &[layer(BoneSet::all(&rig.skeleton), vec![state("bad", tree)])])
                .unwrap_err()
                .to_string();
        assert!(error.starts_with("state \"bad\": ") && error.contains(fault), "{error}");
    }
}
