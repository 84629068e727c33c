//! The `anim_demo` command, as a user runs it.

mod bare_skins;
mod degenerate_models;
mod errors;
mod expected_poses;
#[allow(dead_code, reason = "the loader's tests use the rest")]
#[path = "../import/fixture.rs"]
mod gltf;
mod graphs;
mod model_files;
mod pages;
mod runs;
#[cfg(unix)]
mod special_files;

use std::process::{Command, Output};

fn run(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_anim_demo")).args(args).output().unwrap()
}

fn text(args: &[&str]) -> String {
    let output = run(args);
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn json<T: serde::de::DeserializeOwned>(args: &[&str]) -> T {
    serde_json::from_str(&text(args)).unwrap()
}

/// The message of a run that must fail without a panic.
fn failure(args: &[&str]) -> String {
    let output = run(args);
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(),
        "{args:?}: {message}"
    );
    message
}
