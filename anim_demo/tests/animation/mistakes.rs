//! Graph files that are wrong.

use anim_demo::{
    bake::bake,
    graph::{Animator, GraphFile, limits},
    rig::Rig,
    source::SourceJoint,
};
use fastrand::Rng;

use crate::{
    files::{VERSION_1, pose_after},
    fixtures::*,
};

fn refusal(rig: &Rig, bytes: impl AsRef<[u8]>) -> String {
    let message =
        GraphFile::from_bytes("f.ron", bytes.as_ref(), rig).map(drop).unwrap_err().to_string();
    assert_is_one_line(&message);
    message
}

fn assert_is_one_line(message: &str) {
    assert!(
        message.starts_with("f.ron:")
            && message.len() < 1000
            && !message.contains(char::is_control),
        "{message}"
    );
}

#[test]
fn a_mistake_is_reported_at_its_place_with_the_nearest_name() {
    let (_, rig) = humanoid();
    // Each changes the stored file, and `^` marks the place.
    let cases = [
        (
            r#"Clip("Jump")"#,
            r#"Clip(^"Jmup")"#,
            r#"the model has no clip "Jmup"; the nearest is "Jump""#,
        ),
        (r#"Clip("Jump")"#, r#"Clip( /* é */ ^"Armature|run")"#, r#"the nearest is "Run""#),
        (r#"Clip("Jump")"#, "Clip(^8)", "no clip 8; it has 8, numbered from 0"),
        (r#"Clip("Jump")"#, "Clip(^Jump)", "expected a name in double quotes"),
        (r#"Clip("Jump")"#, r#"^"Jump""#, "a keyword such as `Clip`"),
        (r#"Clip("Jump")"#, r#"^Space2d("x")"#, "the nearest is `Space2D`"),
        (
            r#"Branch("Spine""#,
            r#"Branch(^"hand_l""#,
            r#"no joint "hand_l"; the nearest is "Hand.L""#,
        ),
        (
            r#"to: "low""#,
            r#"to: ^"Low""#,
            r#"layer "body" has no state "Low"; the nearest is "low""#,
        ),
        (r#"["move", "low"]"#, r#"["move", ^"lo"]"#, r#"the nearest is "low""#),
        (r#"["move", "low"]"#, "^[]", "lists no state"),
        (r#"Off("waving")"#, r#"Off(^"wave")"#, r#"no parameter "wave"; the nearest is "waving""#),
        (r#"Off("waving")"#, r#"Off(^"x")"#, r#""x" is a Number, which Above and Below test"#),
        (
            r#"IsNot("stance", "low")"#,
            r#"IsNot("stance", ^"tal")"#,
            r#"no option "tal"; the nearest is "tall""#,
        ),
        (r#"bones: "upper""#, r#"bones: ^"uper""#, r#"no bone set "uper"; the nearest is "upper""#),
        (r#"fire_in: ["wave"]"#, r#"fire_in: [^"waves"]"#, r#"the nearest is "wave""#),
        (r#"Below("y", 3)"#, r#"Below("y", ^0)"#, r#"can never hold, since "y" stays from 0 to 4"#),
        (r#"Space2D("x", "y""#, r#"Space2D("x", ^"x""#, "different parameters"),
        (
            r#"(name: "free")"#,
            r#"(name: "wave"), (name: ^"wave")"#,
            r#"more than one state "wave""#,
        ),
        (r#"(name: "free")"#, r#"(name: ^"free", play: Blend([]))"#, "not all zero"),
        (
            r#"(name: "free")"#,
            r#"(name: ^"free", play: Space1D("x", [(1, 0), (1.0, 1)]))"#,
            "two clips at 1",
        ),
        (r#"(name: "free")"#, "(looping: true^)", "the field `name` is missing"),
        (r#"(name: "free")"#, r#"(name: "free", ^name: "x")"#, "given twice"),
        (r#"name: "c", additive: Pose("Aim", 0.5)"#, r#"name: ^"c""#, "before the additive layers"),
        (r#""jump": Trigger"#, r#"^"x": Trigger"#, r#"more than one parameter "x""#),
        (
            r#""stance": Choice(["tall", "low"])"#,
            r#"^"stance": Choice(["low"])"#,
            "at least two options",
        ),
        ("min: 0.0, max: 4e0", "^0, 4", "as in `min: 0`"),
        (r#"Clip("Jump")"#, "Clip(^“Jump”)", "plain double quotes"),
        (r#"(0, 4, "Run")"#, r#"(0, "Run"^)"#, "these brackets need 3 values, and have 2"),
        ("max: 1,", "max: ^-1,", "must be above `min`"),
        ("1: (forward", "^2: (forward", "given twice"),
        ("looping: false", "^loop: false", "no field \"loop\" here; the nearest is `looping`"),
        ("looping: false", "looping: ^0", "expected boolean"),
        ("fade: 0.1", "fade: ^-0.1", "expected a number from 0 to 1000000"),
        ("fade: 0.1", "fade: ^NaN", "expected a number"),
        ("weight: 0.9,", "weight: ^90,", "from 0 to 1"),
        ("weight: 0.9,", "weight: 0.9 ^looping", "expected a comma"),
        (
            "version: 1,",
            "novelty: Some({1: New}), version: ^2,",
            "version 2 graph, and this anim_demo reads up to version 1",
        ),
        ("version: 1,", "version: ^0,", "expected a version"),
    ];
    let mut wrong = Vec::new();
    for (right, mistake, cause) in cases {
        let text = VERSION_1.replacen(right, mistake, 1);
        let before = text.split_once('^').unwrap().0;
        let place = format!(
            "f.ron:{}:{}: ",
            before.lines().count(),
            before.lines().last().unwrap().chars().count() + 1
        );
        let message = refusal(&rig, text.replace('^', ""));
        if !message.starts_with(&place) || !message.contains(cause) {
            wrong.push(format!("{mistake}: expected {place}{cause}, found {message}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_is_not_a_graph_gets_one_message() {
    let (_, rig) = humanoid();
    let nested = |open: &str| {
        format!(
            r#"(version: 1, layers: [(name: "l", states: [(name: "s", play: {}"#,
            open.repeat(50_000)
        )
    };
    let cases: [(Vec<u8>, &str); 11] = [
        (Vec::new(), "is empty"),
        (" \r\n".into(), "is empty"),
        ("// Nothing".into(), "ends early"),
        (anim_demo_assets::CREATURE.into(), "is not text"),
        (r#"{"version": 1}"#.into(), "1:1: expected opening `(`"),
        ("(layers: [])".into(), "has no version"),
        ("(version: 1, layers: [])".into(), "at least one layer"),
        (nested("Blend([(1, ").into(), "nested too deeply"),
        (nested("Mask(\"m\", ").into(), "nested too deeply"),
        (format!("(version: {}", "[(".repeat(200_000)).into(), "nested too deeply"),
        (format!("(version: 1, {}: 1)", "x".repeat(500_000)).into(), "no field"),
    ];
    for (bytes, cause) in cases {
        let message = refusal(&rig, bytes);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_and_if_between_words_is_said_to_end_early() {
    let (_, rig) = humanoid();
    let wrong: Vec<_> = (2..VERSION_1.trim_end().len())
        .map(|end| (&VERSION_1[end.saturating_sub(20)..end], refusal(&rig, &VERSION_1[..end])))
        .filter(|(tail, message)| {
            !tail.ends_with(char::is_alphabetic) && !message.contains("ends early")
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_limit_is_accepted_and_one_more_is_refused() {
    let (_, rig) = humanoid();
    fn list(count: usize, item: &str) -> String {
        (0..count).map(|index| item.replace('#', &index.to_string()) + ",").collect()
    }
    fn file(top: &str, layers: &str) -> String {
        format!("(version: 1, layers: [{layers}], {top})")
    }
    fn layer(states: &str, transitions: &str) -> String {
        let layer = format!(r#"(name: "l", states: [{states}], transitions: [{transitions}])"#);
        file(r#"parameters: {"x": Number(min: 0, max: 1)}"#, &layer)
    }
    fn playing(tree: &str) -> String {
        layer(&format!(r#"(name: "s", play: {tree})"#), "")
    }
    const LAYER: &str = r##"(name: "#", states: [(name: "s")])"##;
    const STATE: &str = r#"(name: "s")"#;
    type Make = fn(usize) -> String;
    let cases: [(anim_demo::Limit, Make); 13] = [
        (limits::FILE_BYTES, |count| file("", LAYER) + &" ".repeat(count - file("", LAYER).len())),
        (limits::PARAMETERS, |count| {
            file(&format!("parameters: {{{}}}", list(count, r##""#": Flag"##)), LAYER)
        }),
        (limits::OPTIONS, |count| {
            file(&format!(r#"parameters: {{"c": Choice([{}])}}"#, list(count, r##""#""##)), LAYER)
        }),
        (limits::BONE_SETS, |count| {
            file(&format!("bone_sets: {{{}}}", list(count, r##""#": []"##)), LAYER)
        }),
        (limits::BONE_ENTRIES, |count| {
            file(&format!(r#"bone_sets: {{"b": [{}]}}"#, list(count, "All(1)")), LAYER)
        }),
        (limits::LAYERS, |count| file("", &list(count, LAYER))),
        (limits::STATES, |count| layer(&list(count, r##"(name: "#")"##), "")),
        (limits::TRANSITIONS, |count| layer(STATE, &list(count, r#"(to: "s", when: [])"#))),
        (limits::CONDITIONS, |count| {
            layer(STATE, &format!(r#"(to: "s", when: [{}])"#, list(count, "Finished")))
        }),
        (limits::TREE_PARTS, |count| {
            playing(&format!("Blend([(1, Clip(0)), {}])", list(count - 2, "(0, Clip(0))")))
        }),
        (limits::TREE_LEVELS, |count| {
            playing(&format!(
                "{}Clip(0){}",
                "Blend([(1, ".repeat(count - 1),
                ")])".repeat(count - 1)
            ))
        }),
        (limits::SPACE_CLIPS, |count| {
            playing(&format!(r#"Space1D("x", [{}])"#, list(count, "(#, 0)")))
        }),
        (limits::NODES_AT_ONCE, |count| {
            playing(&format!("Blend([{}])", list(count - 1, "(1, Clip(0))")))
        }),
    ];
    for (limit, make) in cases {
        assert!(
            pose_after(&rig, &read(&rig, &make(limit.max)), 5)
                .iter()
                .all(|matrix| matrix.is_finite())
        );
        let message = refusal(&rig, make(limit.max + 1));
        assert!(message.contains(&format!("limit of {} {}", limit.max, limit.unit)), "{message}");
    }
}

#[test]
fn a_larger_rig_leaves_room_for_fewer_tree_parts() {
    let (mut model, bones) = (one_joint(1.0, Vec::new()), 1 << 14);
    model.nodes = vec![model.nodes[0].clone(); bones];
    model.skins[0].joints =
        (0..bones).map(|node| SourceJoint { node, ..model.skins[0].joints[0] }).collect();
    let rig = bake(&model).unwrap();
    let with_parts = |count: usize| {
        let play = format!("Blend([{}])", "(1, Clip(0)),".repeat(count - 1));
        format!(r#"(version: 1, layers: [(name: "l", states: [(name: "s", play: {play})])])"#)
    };
    let most = limits::BONE_WEIGHTS.max / bones;
    read(&rig, &with_parts(most));
    assert!(refusal(&rig, with_parts(most + 1)).contains(limits::BONE_WEIGHTS.unit));
}

#[test]
fn a_space_with_next_to_no_cycle_travels_at_a_finite_speed() {
    let mut model = one_joint(1e-44, Vec::new());
    model.clips.extend(one_joint(1.0, Vec::new()).clips);
    let rig = bake(&model).unwrap();
    let GraphFile { graph, habits } = read(
        &rig,
        r#"(version: 1, parameters: {"x": Number(min: 0, max: 1)}, crowd: (travel: {1: (forward: 1)}),
            layers: [(name: "l", states: [(name: "s", play:
                Blend([(1, Space1D("x", [(0, 0)])), (1, Space1D("x", [(0, 1)]))]))])])"#,
    );
    assert!(habits.velocity(&graph, &Animator::new(&graph, 0.0), &Default::default()).is_finite());
}

/// Pieces that are likely to get past the parser.
const PIECES: [&str; 24] = [
    "0",
    "-0.0",
    "1e-40",
    "1000000",
    "-1e6",
    "1e39",
    "NaN",
    "inf",
    "0.00001",
    "7",
    "\"\"",
    "\"x\"",
    "\"Idle\"",
    "None",
    "Some(",
    "[]",
    "()",
    "/*",
    "//",
    "r#\"",
    "\\u{d800}",
    "'",
    "..",
    "#![enable(unwrap_variant_newtypes)]",
];

#[test]
fn a_mutated_file_is_refused_in_one_line_or_plays_within_its_reach() {
    let (_, rig) = humanoid();
    let tokens: Vec<_> = VERSION_1.split_inclusive(['(', ')', ',', ':', '[', ']', '\n']).collect();
    let mut accepted = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let mut pieces: Vec<Vec<u8>> = tokens.iter().map(|&token| token.into()).collect();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
            let (last, piece) = (pieces[at].len() - 1, rng.choice(PIECES).unwrap());
            match rng.u8(..7) {
                0 => pieces[at][rng.usize(..=last)] = rng.u8(..),
                1 => pieces.swap(at, other),
                2 => _ = pieces.remove(at),
                3 => pieces.insert(at, piece.into()),
                4 => pieces.insert(at, pieces[other].clone()),
                _ => _ = pieces[at].splice(..last, piece.bytes()),
            }
        }
        match GraphFile::from_bytes("f.ron", &pieces.concat(), &rig) {
            Err(error) => assert_is_one_line(&error.to_string()),
            Ok(file) => {
                let posed = pose_after(&rig, &file, 200);
                let within =
                    |matrix: &glam::Mat4| matrix.w_axis.truncate().length() <= file.graph.reach();
                assert!(
                    posed.iter().all(|matrix| matrix.is_finite() && within(matrix)),
                    "seed {seed}"
                );
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}
