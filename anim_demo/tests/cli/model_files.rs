//! Models as users have them, good and bad, through every command.

use std::{fs, path::Path};

use serde_json::json;
use tempfile::tempdir;

use crate::{failure, gltf::Gltf, json, text};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 32\n";

/// Expects each command to give one short line, with the file's name and `cause`.
#[track_caller]
pub fn assert_refused(path: &Path, cause: &str) {
    let path = path.to_str().unwrap();
    for command in ["--model", "inspect", "pose"] {
        assert_says(&failure(&[command, path]), path, cause);
    }
}

#[track_caller]
pub fn assert_says(message: &str, path: &str, cause: &str) {
    let line = message.strip_suffix('\n').unwrap();
    assert!(line.len() < 500 && !line.contains(char::is_control), "{line:.1000}");
    assert!(line.starts_with(&format!("error: {path}: ")) && line.contains(cause), "{line}");
}

/// Expects the file to give the fixture's pose, and to run as a crowd.
#[track_caller]
pub fn assert_loads(path: &Path) {
    let path = path.to_str().unwrap();
    let posed: Vec<[f32; 16]> = json(&["pose", path, "--clip", "kick", "--time", "0.5"]);
    assert_eq!(posed[1][12..], [2.5, 3.5, 4.5, 1.0], "{path}");
    assert!(text(&["inspect", path]).contains("knee"));
    text(&["--model", path, "--characters", "2", "--frames", "1"]);
}

#[test]
fn a_bad_file_gets_one_short_line_with_its_name_and_the_cause() {
    let (model, long) = (Gltf::new, "\u{1b}é".repeat(50_000));
    let folder = tempdir().unwrap();
    let path = folder.path().join("bad.gltf");
    fs::write(folder.path().join("pointer.bin"), LFS_POINTER).unwrap();
    let cases: [(Vec<u8>, &str); 18] = [
        (anim_demo_assets::HUMANOID[..5000].into(), "is truncated"),
        (model().text("keys.bin")[..100].into(), "is truncated"),
        (Vec::new(), "is empty"),
        (LFS_POINTER.into(), "is a Git LFS pointer"),
        (model().text("pointer.bin"), "\"pointer.bin\": is a Git LFS pointer"),
        (model().text("absent.bin"), "\"absent.bin\": cannot be read"),
        (model().text(path.to_str().unwrap()), "only data URIs and relative paths"),
        (model().text("assets:keys.bin"), "only data URIs and relative paths"),
        (model().with("/skins", json!([])).glb(), "has no skin"),
        (model().with("/nodes/1/children", [0].as_slice()).glb(), "form a cycle"),
        (model().with("/skins/0/joints/1", 2).glb(), "node 2, which is out of range"),
        (model().with_times(&[0.0, f32::NAN]).glb(), "channel 0: accessor 2: holds a NaN"),
        (model().with_values(&[[f32::NAN; 3]; 2]).glb(), "channel 0: accessor 2: holds a NaN"),
        (model().with("/nodes", &*long).glb(), "expected an array of nodes at line 1"),
        (model().with("/accessors/0/type", &*long).glb(), "where \"SCALAR\" is needed"),
        (model().with("/animations/0/samplers/0/interpolation", &*long).glb(), "interpolation"),
        (model().text(&long), "cannot be read"),
        ("{\"asset\": {\"version\": [\n1]}}".into(), "only 2.0 is supported"),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, bytes).unwrap();
        assert_refused(&path, cause);
    }
}

#[test]
fn an_ordinary_file_loads_whatever_its_path_and_its_unused_parts() {
    let mut model = Gltf::new()
        .with("/images", json!([{"uri": "missing.png"}]))
        .with("/extensionsRequired", json!(["KHR_texture_basisu"]))
        .with("/accessors/0/extensions", json!({"ACME_notes": {"by": [1]}}))
        .with("/nodes/0/name", ());
    for target in [json!({"node": 0, "path": "weights"}), json!({"path": "pointer"})] {
        model.push("/animations/0/channels", json!({"sampler": 0, "target": target}));
    }
    let folder = tempdir().unwrap();
    let rigs = folder.path().join("мои модели");
    fs::create_dir(&rigs).unwrap();
    fs::write(folder.path().join("狐 keys.BIN"), &model.binary).unwrap();
    let marked = ["\u{feff}".into(), model.text("../%E7%8B%90%20keys.BIN")].concat();
    for (name, bytes) in [("my 狐.GLTF", marked), ("100%20.GLB", model.glb())] {
        fs::write(rigs.join(name), bytes).unwrap();
        assert_loads(&rigs.join(name));
    }
}

#[test]
fn a_graph_that_is_a_git_lfs_pointer_is_called_one() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("graph.ron");
    fs::write(&path, LFS_POINTER).unwrap();
    let path = path.to_str().unwrap();
    assert_says(&failure(&["--graph", path]), path, "is a Git LFS pointer");
}
