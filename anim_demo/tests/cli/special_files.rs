//! Symbolic links and pipes, as a model, a buffer and a graph.

use std::{fs, os::unix::fs::symlink, process::Command};

use tempfile::tempdir;

use crate::{
    failure,
    gltf::Gltf,
    model_files::{assert_loads, assert_refused, assert_says},
};

#[test]
fn links_to_regular_files_are_followed_and_buffers_are_beside_the_link() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("store")).unwrap();
    fs::write(at("store/1"), Gltf::new().text("keys.bin")).unwrap();
    fs::write(at("store/2"), Gltf::new().binary).unwrap();
    symlink("store/1", at("model.gltf")).unwrap();
    symlink(at("store/2"), at("keys.bin")).unwrap();
    assert_loads(&at("model.gltf"));
}

#[test]
fn a_pipe_with_no_writer_and_a_link_that_leads_to_no_file_are_refused() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    assert!(Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
    for (link, target) in [("to_pipe", "pipe"), ("loop", "loop"), ("dangling", "absent")] {
        symlink(target, at(link)).unwrap();
    }
    for (name, cause) in [
        ("pipe", "is not a regular file"),
        ("to_pipe", "is not a regular file"),
        ("loop", "cannot be read"),
        ("dangling", "cannot be read"),
    ] {
        assert_refused(&at(name), cause);
        fs::write(at("model.gltf"), Gltf::new().text(name)).unwrap();
        assert_refused(&at("model.gltf"), &format!("{name:?}: {cause}"));
        let graph = at(name).display().to_string();
        assert_says(&failure(&["--graph", &graph]), &graph, cause);
    }
}
