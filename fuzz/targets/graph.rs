//! A graph file for the built-in humanoid is refused in one line, or plays.

#![no_main]

use std::sync::LazyLock;

use anim_demo::{bake::bake, graph::GraphFile, import::load_bytes, rig::Rig};
use frame_memory_fuzz::{FILE, check_message, play};

static RIG: LazyLock<Rig> =
    LazyLock::new(|| bake(&load_bytes("humanoid", anim_demo_assets::HUMANOID).unwrap()).unwrap());

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&RIG); }, |bytes: &[u8]| {
    match GraphFile::from_bytes(FILE, bytes, &RIG) {
        Ok(file) => play(&RIG, &file, 64),
        Err(error) => check_message(error),
    }
});
