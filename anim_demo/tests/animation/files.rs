//! Graph files that are right, however they were written or saved.

use anim_demo::{
    bake::bake,
    graph::*,
    import::load_bytes,
    rig::Rig,
    scene::STEP,
    source::{SourceClip, SourceModel},
};
use anim_demo_assets::*;
use fastrand::Rng;
use glam::{Mat4, Vec2};

use crate::{fixtures::*, reference_graph::Player};

pub const VERSION_1: &str = include_str!("stored/version_1.ron");

/// What [`VERSION_1`] means.
fn stored_layers(rig: &Rig) -> Vec<Layer> {
    use Condition::*;
    let [x, y, stance, waving, jump] = [0, 1, 2, 3, 4].map(Parameter);
    let (id, all) = (|name| clip(rig, name), || BoneSet::all(&rig.skeleton));
    let play = |name| Tree::Clip(id(name));
    let exit = |from: &[usize], to, when: &[Condition], fade| Transition {
        from: (!from.is_empty()).then(|| from.into()),
        to,
        when: when.into(),
        fade,
    };
    let upper = subtree(rig, "Spine", 0.5).with(&rig.skeleton, bone(rig, "Chest"), 1.0);
    let masked =
        Tree::Mask(all().with(&rig.skeleton, bone(rig, "Neck"), 0.25), play("Wave").into());
    let points = [(0.0, 0.0, "Idle"), (0.0, 4.0, "Run"), (-1.0, 2.0, "Walk"), (1.0, 2.0, "Crouch")];
    let body = vec![
        state(
            "",
            Tree::BlendSpace2d(
                [x, y],
                points.map(|(x, y, name)| (Vec2::new(x, y), id(name))).into(),
            ),
        ),
        State {
            speed: 0.5,
            ..state("", Tree::BlendSpace(y, vec![(0.0, id("Crouch")), (4.0, id("Walk"))]))
        },
        State { looping: false, ..state("", play("Jump")) },
    ];
    let arms = vec![
        State { tree: None, ..state("", play("Idle")) },
        state("", Tree::Blend(vec![(1.0, play("Aim")), (3.0, masked)])),
    ];
    let adding = |reference, bones, weight, name| Layer {
        additive: Some(reference),
        weight,
        ..layer(bones, vec![state("", play(name))])
    };
    vec![
        Layer {
            transitions: vec![
                exit(&[0, 1], 2, &[Is(jump, 1.0)], 0.1),
                exit(&[0], 1, &[Is(stance, 1.0), Below(y, 3.0)], 0.25),
                exit(&[1], 0, &[Is(stance, 0.0), After(1.0)], 0.0),
                exit(&[2], 0, &[Finished], 0.25),
            ],
            ..layer(all(), body)
        },
        Layer {
            weight: Weight::Fixed(0.9),
            transitions: vec![
                exit(&[], 1, &[Is(waving, 1.0), Above(x, -0.5)], 0.5),
                exit(&[], 0, &[Is(waving, 0.0)], 0.25),
            ],
            ..layer(upper.clone(), arms)
        },
        adding(Additive::FirstFrame, all(), Weight::Parameter(x), "Cheer"),
        adding(Additive::Pose(rig.rest_clip(), 0.0), all(), Weight::Fixed(0.2), "Crouch"),
        adding(Additive::Pose(id("Aim"), 0.5), upper, Weight::Fixed(0.3), "Idle"),
    ]
}

#[test]
fn a_stored_version_1_file_keeps_its_meaning() {
    let (model, rig) = humanoid();
    let (GraphFile { graph, habits }, layers) = (read(&rig, VERSION_1), stored_layers(&rig));
    let kinds: Vec<_> = graph.parameters().iter().map(|declared| declared.kind.clone()).collect();
    let number = |min, max, seconds| Kind::Number { min, max, seconds };
    let stance = Kind::Choice(vec!["tall".into(), "low".into()]);
    assert_eq!(
        kinds,
        [number(-1.0, 1.0, 0.5), number(0.0, 4.0, 1.0), stance, Kind::Flag, Kind::Trigger]
    );

    let (mut animator, mut player) =
        (Animator::new(&graph, 0.0), Player::new(&model, &rig, &layers));
    let mut parameters = Parameters::default();
    (parameters[Parameter(0)], parameters[Parameter(1)]) = (-1.0, 2.0);
    assert!(
        habits.velocity(&graph, &animator, &parameters).abs_diff_eq(Vec2::new(-1.0, 1.0), 1e-5)
    );

    let (mut driver, mut seen) = (Driver::new(Rng::with_seed(1)), std::collections::HashSet::new());
    for frame in 0..2000 {
        const SECONDS: f32 = 0.047;
        driver.step(&graph, &habits, &animator, &mut parameters, SECONDS);
        animator.advance(&graph, &parameters, SECONDS);
        player.advance(&parameters, SECONDS.into());
        assert_eq!(habits.is_firing(&animator), Some(animator.state(&graph, 1) == "wave"));
        if let Some(expected) = (frame % 5 == 0).then(|| player.pose(&parameters)).flatten() {
            let error = difference(&pose(&rig, &graph, &animator, &parameters), &expected);
            assert!(error < 2e-3, "frame {frame}: {error}");
            seen.extend([0, 1].map(|layer| animator.state(&graph, layer)));
        }
    }
    assert_eq!(seen, ["move", "low", "jump", "free", "wave"].into());
}

/// One character's pose after some seconds in a crowd.
pub fn pose_after(rig: &Rig, GraphFile { graph, habits }: &GraphFile, frames: usize) -> Vec<Mat4> {
    let (mut driver, mut animator) = (Driver::new(Rng::with_seed(4)), Animator::new(graph, 1.5));
    let mut parameters = Parameters::default();
    for _ in 0..frames {
        driver.step(graph, habits, &animator, &mut parameters, STEP);
        animator.advance(graph, &parameters, STEP);
        assert!(habits.velocity(graph, &animator, &parameters).is_finite());
    }
    clips(graph, &animator, &parameters);
    pose(rig, graph, &animator, &parameters)
}

#[test]
fn a_file_means_the_same_however_it_is_saved() {
    let (_, rig) = humanoid();
    let marked = format!("\u{feff}{VERSION_1}");
    let saved: [Vec<u8>; 7] = [
        marked.clone().into(),
        VERSION_1.replace('\n', "\r\n").into(),
        VERSION_1.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"// Caf\xe9, in Windows-1252\n", VERSION_1.as_bytes()].concat(),
        format!("{} // The end", VERSION_1.replace("Graph(", "(").trim_end()).into(),
        format!("#![enable(implicit_some)]\n{}", VERSION_1.replace(": ", ": /* , */ ")).into(),
    ];
    let expected = pose_after(&rig, &read(&rig, VERSION_1), 500);
    for bytes in saved {
        assert_eq!(
            pose_after(&rig, &GraphFile::from_bytes("f", &bytes, &rig).unwrap(), 500),
            expected
        );
    }
}

#[test]
fn the_built_in_graphs_have_the_parameters_and_the_speeds_that_their_rigs_promise() {
    for (bytes, text, speeds, actions, gestures) in [
        (HUMANOID, HUMANOID_GRAPH, HUMANOID_SPEEDS, 3, 4),
        (CREATURE, CREATURE_GRAPH, CREATURE_SPEEDS, 2, 0),
    ] {
        let GraphFile { graph, habits } =
            read(&bake(&load_bytes("", bytes).unwrap()).unwrap(), text);
        let counts =
            [Repertoire::ACTION, Repertoire::GESTURE].map(|choice| graph.options(choice).len());
        assert_eq!(counts, [actions, gestures]);
        for (gait, speed) in [(0.0, 0.0), (1.0, speeds.walk), (2.0, speeds.run)] {
            let mut parameters = Parameters::default();
            parameters[Repertoire::GAIT] = gait;
            let velocity = habits.velocity(&graph, &Animator::new(&graph, 0.0), &parameters);
            assert!(velocity.abs_diff_eq(Vec2::Y * speed, 1e-5), "{velocity}");
        }
    }
}

#[test]
fn a_guess_is_a_valid_file_that_plays_the_chosen_clips_whatever_they_are_named() {
    let long = "idle ".repeat(300_000);
    let lists: [&[&str]; 4] = [
        &["", "", "1", "#0", "none", "move"],
        &["same", "same", "same"],
        &["Walk\"), // \\ \n\u{1b}[0m", "Jump\0", "Wäve 👋 wave"],
        &[&long, "run"],
    ];
    for names in lists {
        let clip =
            |name: &&str| SourceClip { name: name.to_string(), duration: 1.0, tracks: Vec::new() };
        let mut model =
            SourceModel { clips: names.iter().map(clip).collect(), ..one_joint(0.0, Vec::new()) };
        model.nodes[0].name = "\"spine\"\n".into();
        let rig = bake(&model).unwrap();
        let text = guess(&rig).to_file(&rig);
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text}");

        let GraphFile { graph, habits } = read(&rig, &text);
        let (mut driver, mut animator) =
            (Driver::new(Rng::with_seed(0)), Animator::new(&graph, 0.0));
        let (mut parameters, mut played) = (Parameters::default(), vec![false; names.len() + 1]);
        for _ in 0..2000 {
            driver.step(&graph, &habits, &animator, &mut parameters, 0.2);
            animator.advance(&graph, &parameters, 0.2);
            clips(&graph, &animator, &parameters)
                .iter()
                .for_each(|one| played[one.clip.index()] = true);
        }
        assert!(played[..names.len()].iter().all(|&played| played), "{played:?}\n{text}");
    }
}
