use std::collections::HashSet;

use anim_demo::{
    graph::{Animator, Driver, GraphFile, Kind, Parameter, Parameters},
    scene::{Bullet, Cast, Placement, STEP, Scene},
};
use bevy_frame_memory::prelude::*;
use fastrand::Rng;
use glam::{Vec2, Vec3Swizzles};

use crate::fixtures::*;

#[test]
fn a_crowd_reaches_states_behind_narrow_conditions_in_a_chain_and_keeps_to_each_range() {
    let (_, rig) = humanoid();
    let GraphFile { graph, habits } = read(
        &rig,
        r#"(
        version: 1,
        parameters: {
            "n": Number(min: 5, max: 9, seconds: 6), "c": Choice(["a", "b", "c", "d"]),
            "f": Flag, "g": Flag, "t": Trigger,
        },
        layers: [(
            name: "l",
            states: [(name: "0"), (name: "1"), (name: "2"), (name: "3"), (name: "4"), (name: "cut off")],
            transitions: [
                (from: "0", to: "1", when: [Above("n", 7), Below("n", 7.001), On("f"), On("g"), On("t")]),
                (from: "1", to: "2", when: [IsNot("c", "a"), IsNot("c", "b"), IsNot("c", "c"), Off("f")]),
                (from: "2", to: "3", when: [After(6), On("t")]),
                (from: "3", to: "4", when: [Below("n", 5.001), Is("c", "b"), On("t")]),
                (from: ["1", "2", "3", "4"], to: "0", when: [Is("c", "a"), Off("g")]),
            ],
        )],
    )"#,
    );
    assert_eq!(graph.parameters()[4].kind, Kind::Trigger);
    let mut finishers = 0;
    for seed in 0..50 {
        let (mut driver, mut animator) =
            (Driver::new(Rng::with_seed(seed)), Animator::new(&graph, 0.0));
        let (mut parameters, mut states) = (Parameters::default(), HashSet::new());
        for frame in 0..10_000 {
            let before = parameters;
            driver.step(&graph, &habits, &animator, &mut parameters, STEP);
            animator.advance(&graph, &parameters, STEP);
            states.insert(animator.state_index(0));
            let number = parameters[Parameter(0)];
            assert!((5.0..=9.0).contains(&number));
            assert!(frame == 0 || (number - before[Parameter(0)]).abs() < 0.012);
            assert!(
                parameters[Parameter(4)] + before[Parameter(4)] < 2.0,
                "seed {seed}, frame {frame}"
            );
        }
        assert!(!states.contains(&5));
        finishers += usize::from(states.len() == 5);
    }
    assert!(finishers > 25, "{finishers} of 50");
}

#[test]
fn characters_that_wait_for_a_time_do_not_all_change_at_once() {
    let (_, rig) = humanoid();
    let graph = read(
        &rig,
        r#"(version: 1, layers: [(
        name: "l", states: [(name: "a", play: Clip("Idle")), (name: "b")],
        transitions: [(to: "b", when: [After(5)])],
    )])"#,
    )
    .graph;
    let changed = (0..100).filter(|&start| {
        let mut animator = Animator::new(&graph, f64::from(start) + 0.5);
        animator.advance(&graph, &Parameters::default(), 2.0);
        animator.state(&graph, 0) == "b"
    });
    assert_eq!(changed.count(), 40);
}

/// How one character that plays `state` moves in a step, to its right and forwards, and the bullets of a crowd.
fn crowd_playing(state: &str, crowd: &str) -> (Vec2, usize) {
    let (_, rig) = humanoid();
    let text = format!(
        r#"(version: 1, parameters: {{"n": Number(min: 0.5, max: 0.5001)}}, bone_sets: {{"head": [Branch("Head", 1)]}},
        layers: [(name: "l", states: [(name: "s", {state})])], crowd: ({crowd}))"#
    );
    let GraphFile { graph, habits } = read(&rig, &text);
    let scene =
        Scene { cast: Cast::new(rig, graph), habits: Some(habits), ..crate::crowd::scene(100, 0) };
    let mut app = scene.into_app().unwrap();
    let [before, after] = [20, 1].map(|frames| {
        (0..frames).for_each(|_| app.update());
        *app.world_mut().query::<&Placement>().iter(app.world()).next().unwrap()
    });
    let moved = (after.position - before.position).extend(0.0).xzy() / STEP;
    let own = before.transform().inverse().transform_vector3(moved);
    (Vec2::new(-own.x, own.z), app.world().resource::<Pool<Bullet>>().len())
}

#[test]
fn characters_travel_as_their_clips_add_up_to() {
    let travel = r#"travel: {"Walk": (forward: 1.5), "Run": (right: 3)}"#;
    for (state, expected) in [
        (r#"play: Clip("Idle")"#, Vec2::ZERO),
        (r#"play: Clip("Run"), speed: 2"#, Vec2::new(6.0, 0.0)),
        (r#"play: Clip("Run"), speed: 5, looping: false"#, Vec2::ZERO),
        (
            r#"play: Blend([(1, Clip("Walk")), (2, Clip("Run")), (9, Mask("head", Clip("Walk")))])"#,
            Vec2::new(2.0, 0.5),
        ),
        // Half of each stride, of 1.6 and 2.2 metres, in the mean of their lengths.
        (r#"play: Space1D("n", [(0, "Walk"), (1, "Run")])"#, Vec2::new(1.1, 0.8) / 0.9),
    ] {
        let (velocity, _) = crowd_playing(state, travel);
        assert!(velocity.abs_diff_eq(expected, 0.01), "{state}: {velocity}");
    }
}

#[test]
fn characters_fire_in_the_states_that_the_file_names_or_else_now_and_then() {
    let [never, sometimes, always] =
        ["fire_in: []", "", r#"fire_in: ["s"]"#].map(|crowd| crowd_playing("", crowd).1);
    assert!(never == 0 && sometimes > 0 && always > 3 * sometimes, "{never} {sometimes} {always}");
}
