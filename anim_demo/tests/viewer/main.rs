//! `anim_demo view`. These tests need a display and an adapter, which may be Xvfb and Mesa's software one.

mod fixture;
mod looks;
mod messages;
mod pictures;

use std::process::Command;

fn view(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_anim_demo"));
    command.arg("view").args(args);
    command
}
