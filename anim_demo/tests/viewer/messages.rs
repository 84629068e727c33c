//! What cannot be shown gets one line that says why.

use std::process::Command;

use serde_json::json;

use crate::{fixture, view};

fn assert_fails_with(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{message}");
    // A graphics driver may print lines of its own first.
    let last = message.lines().last().unwrap();
    assert!(last.starts_with("error: ") && last.contains(expected), "{message}");
    assert!(!message.contains("panicked"), "{message}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_machine_with_no_display_is_told_so() {
    assert_fails_with(view(&[]).env_remove("DISPLAY"), "cannot open a window: there is no display");
}

#[test]
#[cfg(target_os = "linux")]
fn a_machine_with_no_adapter_is_told_so() {
    let folder = tempfile::tempdir().unwrap();
    let nothing = folder.path().join("driver.json");
    let drivers = [("VK_DRIVER_FILES", &nothing), ("VK_ICD_FILENAMES", &nothing)];
    assert_fails_with(view(&[]).envs(drivers), "no GPU adapter");
}

#[test]
fn a_mesh_that_cannot_be_decoded_names_its_extension() {
    let (mut model, folder) = (fixture::model(1.0), tempfile::tempdir().unwrap());
    model["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    model["meshes"][1]["primitives"][0]["extensions"] = json!({"KHR_draco_mesh_compression": {}});
    assert_fails_with(
        view(&["--model"]).arg(fixture::save(&model, &folder)),
        "model.gltf: node 2: mesh 1: primitive 0: needs the extension \"KHR_draco_mesh_compression\"",
    );
}

#[test]
fn a_crowd_that_is_too_large_to_draw_is_refused() {
    assert_fails_with(&mut view(&["--characters", "100000"]), "the viewer draws at most");
}

#[test]
fn a_picture_that_cannot_be_saved_is_refused_before_the_run() {
    let folder = tempfile::tempdir().unwrap();
    for (name, expected) in
        [("crowd.txt", "must end in .png"), ("lost/crowd.png", "cannot be written")]
    {
        let mut command = view(&["--frames", "100000000", "--screenshot"]);
        assert_fails_with(command.arg(folder.path().join(name)), expected);
    }
}
