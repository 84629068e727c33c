//! Runs the code in the README and in the manual as tests.
//!
//! It is a package of its own because a published one cannot read files outside its folder.

#![cfg(any(test, doctest))]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("frame-arena.md")]
mod frame_arena {}

#[doc = include_str!("pools.md")]
mod pools {}

#[doc = include_str!("shared-stack.md")]
mod shared_stack {}

#[doc = include_str!("inline-arena.md")]
mod inline_arena {}

#[doc = include_str!("packet.md")]
mod packet {}

#[doc = include_str!("streaming.md")]
mod streaming {}

#[doc = include_str!("slab.md")]
mod slab {}

#[doc = include_str!("profiling.md")]
mod profiling {}

#[test]
fn the_graphs_in_the_manual_load() {
    use anim_demo::{bake::bake, graph::GraphFile, import::load_bytes};

    let rig = bake(&load_bytes("humanoid", anim_demo_assets::HUMANOID).unwrap()).unwrap();
    let layers = include_str!("graphs.md").split("```ron").skip(1).map(|rest| {
        let text = rest.split("```").next().unwrap();
        GraphFile::from_bytes("graphs.md", text.as_bytes(), &rig).unwrap().graph.layers().len()
    });
    assert_eq!(layers.collect::<Vec<_>>(), [2, 2]);
}
