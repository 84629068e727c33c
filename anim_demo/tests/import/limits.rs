//! Files that hold too much, or would once expanded.

use std::fs::File;

use anim_demo::{
    Limit,
    import::{
        limits::{
            CLIP_SECONDS, CLIPS, DEPTH, FILE_BYTES, JOINTS, JSON_VALUES, KEYS, NAME_BYTES, NODES,
        },
        load_bytes, load_file,
    },
};
use serde_json::json;

use crate::fixture::{Gltf, assert_refused};

fn message(limit: Limit) -> String {
    format!("limit of {} {}", limit.max, limit.unit)
}

#[track_caller]
fn assert_exact(limit: Limit, with_amount: impl Fn(usize) -> Gltf) {
    with_amount(limit.max).load();
    with_amount(limit.max + 1).assert_refused(&message(limit));
}

/// The one channel has `count` keys, which take no room in the file.
fn with_zero_filled_keys(count: usize) -> Gltf {
    Gltf::new()
        .with("/accessors/0/bufferView", ())
        .with("/accessors/1/bufferView", ())
        .with("/accessors/0/count", count)
        .with("/accessors/1/count", count)
}

#[test]
fn nodes_are_limited() {
    assert_exact(NODES, |count| Gltf::new().with("/nodes", vec![json!({}); count]));
}

#[test]
fn depth_is_limited() {
    assert_exact(DEPTH, |depth| {
        let chain = (1..depth).map(|child| json!({"children": [child]})).chain([json!({})]);
        Gltf::new().with("/nodes", chain.collect::<Vec<_>>())
    });
}

#[test]
fn joints_are_limited_across_all_skins() {
    assert_exact(JOINTS, |count| {
        Gltf::new().with("/skins", json!([{"joints": [0]}, {"joints": vec![1; count - 1]}]))
    });
}

#[test]
fn clips_are_limited() {
    let empty = json!({"channels": [], "samplers": []});
    assert_exact(CLIPS, |count| Gltf::new().with("/animations", vec![empty.clone(); count]));
}

#[test]
fn the_length_of_a_clip_is_limited() {
    assert_exact(CLIP_SECONDS, |seconds| Gltf::new().with_times(&[0.0, seconds as f32]));
}

#[test]
fn names_are_limited() {
    for owner in ["/nodes/0/name", "/skins/0/name", "/animations/0/name"] {
        assert_exact(NAME_BYTES, |len| Gltf::new().with(owner, "n".repeat(len)));
    }
}

#[test]
fn json_values_are_limited() {
    let json = format!(r#"{{"nodes": [{{"children": [{}0]}}]}}"#, "0,".repeat(JSON_VALUES.max));
    assert_refused(load_bytes("model", json.as_bytes()), &message(JSON_VALUES));
}

#[test]
fn zero_filled_keys_count_even_on_a_channel_that_is_ignored() {
    for path in ["translation", "weights"] {
        with_zero_filled_keys(KEYS.max + 1)
            .with("/animations/0/channels/0/target/path", path)
            .assert_refused(&message(KEYS));
    }
}

#[test]
fn shared_keys_count_once_for_each_use() {
    let model = with_zero_filled_keys(KEYS.max / 64);
    let clips = vec![model.json["animations"][0].clone(); 65];
    model.with("/animations", clips).assert_refused(&message(KEYS));
}

#[test]
fn file_size_is_limited() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    File::create(&path).unwrap().set_len(FILE_BYTES.max as u64 + 1).unwrap();
    assert_refused(load_file(&path), &message(FILE_BYTES));
}
