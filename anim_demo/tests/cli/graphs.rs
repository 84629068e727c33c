use serde_json::Value;

use crate::{failure, json, text};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/animation/stored/version_1.ron");

fn report(args: &[&str]) -> Value {
    json(&[&["--json", "--frames", "90", "--characters", "300"], args].concat())
}

#[test]
fn a_graph_with_every_feature_is_the_same_on_any_threads_and_makes_no_heap_allocation() {
    let [one, four] = ["1", "4"].map(|threads| report(&["--graph", STORED, "--threads", threads]));
    assert_eq!(one["checksum"], four["checksum"]);
    assert_ne!(one["checksum"], report(&[])["checksum"]);
    for report in [one, four] {
        assert_eq!(report["streaming"]["heap_allocations_in_other_frames"], 0);
    }
}

#[test]
fn the_printed_graph_is_the_one_that_a_model_plays_by_default() {
    let folder = tempfile::tempdir().unwrap();
    let (copy, graph) = (folder.path().join("copy.glb"), folder.path().join("my graph.ron"));
    std::fs::write(&copy, anim_demo_assets::HUMANOID).unwrap();
    for (model, start) in
        [("builtin:creature", "// The graph of"), (copy.to_str().unwrap(), "// Guessed")]
    {
        let printed = text(&["inspect", model, "--print-graph"]);
        assert!(printed.starts_with(start), "{printed}");
        std::fs::write(&graph, printed).unwrap();
        let given = report(&["--model", model, "--graph", graph.to_str().unwrap()]);
        assert_eq!(given["checksum"], report(&["--model", model])["checksum"]);
    }
}

#[test]
fn inspect_shows_which_states_a_crowd_reaches() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let graph =
        r#"(version: 1, layers: [(name: "l", states: [(name: "here"), (name: "cut off")])])"#;
    std::fs::write(&file, graph).unwrap();
    let listing = text(&["inspect", "builtin:humanoid", "--graph", file.path().to_str().unwrap()]);
    assert!(listing.contains("100.0%  here") && listing.contains("never  cut off"), "{listing}");
    assert!(!text(&["inspect", "builtin:humanoid", "--graph", STORED]).contains("never"));
}

#[test]
fn a_graph_that_cannot_be_used_gets_one_line_with_its_file() {
    for command in [&["--model", "builtin:creature"], &["inspect", "builtin:creature"]] {
        for (file, cause) in [
            (STORED, ":23:68: the model has no clip"),
            ("missing.ron", ": cannot be read"),
            (".", ": is not a regular file"),
        ] {
            let message = failure(&[command, &["--graph", file][..]].concat());
            assert!(
                message.lines().count() == 1 && message.contains(&format!("{file}{cause}")),
                "{message}"
            );
        }
    }
    assert!(failure(&["--graph", STORED, "--blend", "Walk:1"]).contains("cannot be used with"));
}

#[test]
fn a_crowd_whose_trees_could_not_fit_in_a_frame_is_refused() {
    let (file, parts) = (tempfile::NamedTempFile::new().unwrap(), "(1, Clip(0)),".repeat(2000));
    let graph = format!(
        r#"(version: 1, layers: [(name: "l", states: [(name: "s", play: Blend([{parts}]))])])"#
    );
    std::fs::write(&file, graph).unwrap();
    let message = failure(&["--graph", file.path().to_str().unwrap(), "--characters", "1000000"]);
    assert!(message.lines().count() == 1 && message.contains("limit of 2 GiB"), "{message}");
}
