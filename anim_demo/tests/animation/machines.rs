use anim_demo::{
    bake::bake,
    blend::Played,
    graph::{
        Animator, BoneSet, Condition, FADING, Graph, Layer, Parameter, Parameters, State,
        Transition, Tree,
    },
    rig::Rig,
    source::Interpolation,
};
use fastrand::Rng;

use crate::fixtures::*;

const CHOICE: Parameter = Parameter(0);

/// A layer that goes to whichever state [`CHOICE`] names.
fn switching(bones: BoneSet, states: Vec<State>, fade: f32) -> Layer {
    let to = |to| Transition { from: None, to, when: vec![Condition::Is(CHOICE, to as f32)], fade };
    Layer { transitions: (0..states.len()).map(to).collect(), ..layer(bones, states) }
}

fn playing(rig: &Rig, names: &[&str]) -> Vec<State> {
    names.iter().map(|name| state(name, Tree::Clip(clip(rig, name)))).collect()
}

#[test]
fn a_fade_runs_evenly_over_its_time_while_both_states_play() {
    let (_, rig) = humanoid();
    let graph = Graph::new(
        &rig,
        &[switching(BoneSet::all(&rig.skeleton), playing(&rig, &["Idle", "Crouch"]), 1.0)],
    )
    .unwrap();
    let (mut animator, mut parameters) = (Animator::new(&graph, 0.5), Parameters::default());
    parameters[CHOICE] = 1.0;
    let mut after = |seconds| {
        animator.advance(&graph, &parameters, seconds);
        let rounded =
            |played: Played| (played.clip.index(), (played.time * 100.0).round(), played.weight);
        clips(&graph, &animator, &parameters).into_iter().map(rounded).collect::<Vec<_>>()
    };
    let (idle, crouch) = (clip(&rig, "Idle").index(), clip(&rig, "Crouch").index());
    assert_eq!(after(0.0), [(idle, 50.0, 1.0)]);
    assert_eq!(after(0.25), [(idle, 75.0, 0.75), (crouch, 25.0, 0.25)]);
    assert_eq!(after(0.75), [(crouch, 100.0, 1.0)]);
}

#[test]
fn fades_that_are_interrupted_at_random_never_jump() {
    const STEP: f32 = 1e-3;
    let (_, rig) = humanoid();
    let masked = Tree::Mask(subtree(&rig, "Chest", 1.0), Box::new(Tree::Clip(clip(&rig, "Cheer"))));
    let mut upper = playing(&rig, &["Wave", "Aim"]);
    upper.push(state(
        "unequal",
        Tree::Blend(vec![(0.02, Tree::Clip(clip(&rig, "Idle"))), (5.0, masked.clone())]),
    ));
    upper.extend([
        state("masked", masked),
        State { name: "none".into(), tree: None, looping: true, speed: 1.0 },
    ]);
    let legs = playing(&rig, &["Idle", "Walk", "Crouch", "Jump", "Run"]);
    let layers = [
        switching(BoneSet::all(&rig.skeleton), legs, 0.3),
        switching(subtree(&rig, "Spine", 1.0), upper, 0.2),
    ];
    let graph = Graph::new(&rig, &layers).unwrap();

    let (mut animator, mut parameters, mut rng) =
        (Animator::new(&graph, 0.0), Parameters::default(), Rng::with_seed(3));
    let (mut previous, mut most_clips) = (pose(&rig, &graph, &animator, &parameters), 0);
    for step in 0..4000 {
        if rng.u32(..if step < 2000 { 10 } else { 150 }) == 0 {
            parameters[CHOICE] = rng.u8(0..5).into();
        }
        animator.advance(&graph, &parameters, STEP);
        let now = pose(&rig, &graph, &animator, &parameters);
        // A cut between two of these states moves an element by about 1.
        assert!(difference(&now, &previous) < 0.08, "step {step}: {}", difference(&now, &previous));
        (previous, most_clips) = (now, most_clips.max(clips(&graph, &animator, &parameters).len()));
    }
    assert!(most_clips >= 2 * FADING, "the fades were never stacked up");
    (0..1000).for_each(|_| animator.advance(&graph, &parameters, STEP));
    assert_eq!(
        animator.state(&graph, 0),
        ["Idle", "Walk", "Crouch", "Jump", "Run"][parameters[CHOICE] as usize]
    );
}

#[test]
fn clips_of_different_lengths_stay_in_phase_across_a_blend_space() {
    let (_, rig) = humanoid();
    let points =
        vec![(2.0, clip(&rig, "Run")), (0.0, clip(&rig, "Idle")), (1.0, clip(&rig, "Walk"))];
    let graph = Graph::new(
        &rig,
        &[layer(BoneSet::all(&rig.skeleton), vec![state("", Tree::BlendSpace(CHOICE, points))])],
    )
    .unwrap();
    let (mut animator, mut parameters, mut phase) =
        (Animator::new(&graph, 0.0), Parameters::default(), 0.0);
    for step in 0..600 {
        parameters[CHOICE] = 1.0 + 1.5 * (step as f32 / 40.0).sin();
        animator.advance(&graph, &parameters, 0.01);
        let clips = clips(&graph, &animator, &parameters);
        let position: f32 =
            clips.iter().map(|played| played.weight * played.clip.index() as f32).sum();
        assert!((position - parameters[CHOICE].clamp(0.0, 2.0)).abs() < 1e-5);

        phase += 0.01
            / clips
                .iter()
                .map(|played| played.weight * rig.clips().duration(played.clip))
                .sum::<f32>();
        for played in clips {
            let ahead = played.time / rig.clips().duration(played.clip) - phase;
            assert!((ahead - ahead.round()).abs() < 1e-3, "step {step}");
        }
    }
}

#[test]
fn a_step_longer_than_the_clip_and_a_clip_of_no_length_keep_time_right() {
    let mut model = one_joint(0.5, vec![slide(Interpolation::Linear, &[(0.0, 0.0), (0.5, 1.0)])]);
    model.clips.push(one_joint(0.0, Vec::new()).clips.remove(0));
    let rig = bake(&model).unwrap();
    for (name, looping, expected) in
        [("0", true, 0.125), ("0", false, 0.5), ("1", true, 0.0), ("1", false, 0.0)]
    {
        let id = clip(&rig, name);
        for tree in [Tree::Clip(id), Tree::BlendSpace(CHOICE, vec![(0.0, id)])] {
            let graph = Graph::new(
                &rig,
                &[layer(BoneSet::all(&rig.skeleton), vec![State { looping, ..state("", tree) }])],
            )
            .unwrap();
            let mut animator = Animator::new(&graph, 0.0);
            animator.advance(&graph, &Parameters::default(), 1000.125);
            assert_eq!(
                clips(&graph, &animator, &Parameters::default()),
                [Played { clip: id, time: expected, weight: 1.0 }]
            );
        }
    }
}

#[test]
fn a_state_that_plays_once_is_left_so_that_the_fade_ends_with_it() {
    let (_, rig) = humanoid();
    let mut states = playing(&rig, &["Jump", "Idle"]);
    states[0].looping = false;
    let transitions = vec![Transition {
        from: Some(vec![0]),
        to: 1,
        when: vec![Condition::Finished, Condition::Below(CHOICE, 1.0)],
        fade: 0.2,
    }];
    let graph =
        Graph::new(&rig, &[Layer { transitions, ..layer(BoneSet::all(&rig.skeleton), states) }])
            .unwrap();
    let mut animator = Animator::new(&graph, 55.0);
    animator.advance(
        &graph,
        &Parameters::default(),
        rig.clips().duration(clip(&rig, "Jump")) - 0.21,
    );
    assert_eq!(animator.state(&graph, 0), "Jump");
    animator.advance(&graph, &Parameters::default(), 0.02);
    assert_eq!(animator.state(&graph, 0), "Idle");
}
