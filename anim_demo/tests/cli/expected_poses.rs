//! Other people's files, against poses that another program computed. They are not ours to ship, so
//! `ANIM_DEMO_MODELS` names their folder; docs/models.md gives its format.

use std::{fs, path::PathBuf};

use serde::Deserialize;

use crate::{failure, json, text};

#[derive(Deserialize)]
struct Expected {
    file: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    skin: usize,
    clip: Option<usize>,
    time: f64,
    matrices: Vec<[f32; 16]>,
}

#[test]
fn every_outside_model_gives_its_expected_poses_and_runs_as_a_crowd() {
    let Some(folder) = std::env::var_os("ANIM_DEMO_MODELS").map(PathBuf::from) else {
        eprintln!("skipped: ANIM_DEMO_MODELS is not set");
        return;
    };
    let mut checked = Vec::new();
    for entry in fs::read_dir(folder.join("expected")).unwrap() {
        let expected: Expected =
            serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        let path = folder.join(&expected.file);
        check(path.to_str().unwrap(), &expected);
        text(&["--model", path.to_str().unwrap(), "--characters", "20", "--frames", "200"]);
        checked.push(path);
    }
    assert!(!checked.is_empty());

    // A model without expected poses is one that has no skin.
    for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "gltf" || extension == "glb")
            && !checked.contains(&path)
        {
            assert!(failure(&["inspect", path.to_str().unwrap()]).contains("has no skin"));
        }
    }
}

fn check(path: &str, expected: &Expected) {
    // This file's expected rotations are not of unit length.
    let tolerance = if expected.file == "SparseSkinned.gltf" { 5e-3 } else { 2e-3 };
    let largest = |part: std::ops::Range<usize>| {
        let elements = expected
            .cases
            .iter()
            .flat_map(|case| &case.matrices)
            .flat_map(|matrix| &matrix[part.clone()]);
        elements.fold(0.0_f32, |largest, element| largest.max(element.abs()))
    };
    let (rotation, translation) = (largest(0..12), largest(12..15).max(0.01));

    for Case { skin, clip, time, matrices } in &expected.cases {
        let (skin, time, clip) =
            (skin.to_string(), time.to_string(), clip.map(|clip| clip.to_string()));
        let mut args = vec!["pose", path, "--skin", &skin, "--time", &time];
        args.extend(clip.iter().flat_map(|clip| ["--clip", clip]));
        let posed: Vec<[f32; 16]> = json(&args);
        assert_eq!(posed.len(), matrices.len(), "{args:?}");
        for (index, (ours, theirs)) in
            posed.as_flattened().iter().zip(matrices.as_flattened()).enumerate()
        {
            let scale = if (12..15).contains(&(index % 16)) { translation } else { rotation };
            assert!(
                (ours - theirs).abs() <= tolerance * scale,
                "{args:?}, joint {}: {ours} for {theirs}",
                index / 16
            );
        }
    }
}
