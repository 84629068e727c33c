//! Models that the loader accepts, but whose numbers or sizes are extreme.

use glam::{Mat4, Vec3};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{gltf::Gltf, model_files::assert_refused, text};

fn saved(model: &Gltf) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, model.glb()).unwrap();
    file
}

fn scaled(scale: f32) -> Gltf {
    Gltf::new().with("/nodes/0/scale", vec![scale; 3])
}

/// `count` joints, each of which is `node` and plays the one sampler.
fn joints(model: Gltf, count: usize, node: impl Fn(usize) -> Value) -> Gltf {
    let path = &model.json["animations"][0]["channels"][0]["target"]["path"];
    let channel = |node| json!({"sampler": 0, "target": {"node": node, "path": path}});
    let channels: Value = (0..count).map(channel).collect();
    model
        .with("/nodes", (0..count).map(node).collect::<Value>())
        .with("/skins/0/joints", (0..count).collect::<Value>())
        .with("/animations/0/channels", channels)
}

fn deepest_chain(scale: f32) -> Gltf {
    let depth = anim_demo::import::limits::DEPTH.max;
    let turning = Gltf::new().rotating().with_values(&[[0.0, 0.0, 0.0, 1.0], [0.8, 0.0, 0.0, 0.6]]);
    joints(turning, depth, |index| {
        let children: Vec<_> = (index + 1..depth).take(1).collect();
        json!({"children": children, "translation": [0, 1, 0], "scale": vec![scale; 3]})
    })
}

#[test]
fn extreme_scales_lengths_and_depths_give_finite_matrices() {
    let walking = |times: &[f32]| Gltf::new().with("/animations/0/name", "walk").with_times(times);
    let models = [
        scaled(0.0),
        scaled(-1e-40),
        scaled(1e12),
        Gltf::new()
            .with("/animations/0/channels/0/target/path", "scale")
            .with_values(&[[0.0; 3]; 2]),
        walking(&[0.0, 0.0]),
        walking(&[0.0, 1e-44]),
        walking(&[f32::MIN, 1e6]),
        deepest_chain(1.0),
        deepest_chain(0.5),
    ];
    for (index, model) in models.iter().enumerate() {
        let (file, dump) = (saved(model), NamedTempFile::new().unwrap());
        let (path, to) = (file.path().to_str().unwrap(), dump.path().to_str().unwrap());
        text(&["inspect", path]);
        text(&["--model", path, "--characters", "20", "--frames", "30", "--dump", to]);
        let pose = text(&["pose", path, "--clip", "0", "--time", "0.5"]);
        // JSON has no other way to write a number that is not finite.
        for output in [pose, std::fs::read_to_string(to).unwrap()] {
            assert!(output.contains("[[") && !output.contains("null"), "model {index}");
        }
    }
}

#[test]
fn a_model_whose_matrices_could_overflow_is_refused() {
    let mut huge_bind = scaled(10.0);
    let matrices = huge_bind.floats(&[Mat4::from_scale(Vec3::MAX).to_cols_array(); 2]);
    let lopsided = json!({"scale": [3e38, 3e38, 1], "rotation": [0, 0, 0.3, 1]});
    for model in [
        scaled(1e30),
        deepest_chain(2.0),
        huge_bind.with("/skins/0/inverseBindMatrices", matrices),
        Gltf::new().with("/nodes/0", lopsided),
        scaled(0.0).with_values(&[[f32::MIN; 3], [f32::MAX; 3]]),
    ] {
        assert_refused(saved(&model).path(), "too large to pose");
    }
}

#[test]
fn channels_that_share_one_accessor_cannot_bake_past_the_limit() {
    // All but one have two keys, but each key of that one would have to hold them all.
    let times: Vec<_> = (0..20_000).map(|key| key as f32).collect();
    let mut model = joints(Gltf::new(), 2000, |_| json!({}));
    let sampler = json!({
        "input": model.floats(times.as_chunks::<1>().0),
        "output": model.floats(&times.iter().map(|&time| [time; 3]).collect::<Vec<_>>()),
    });
    let sampler = model.push("/animations/0/samplers", sampler);
    let model = model.with("/animations/0/channels/0/sampler", sampler);
    assert_refused(saved(&model).path(), "more than 256 MiB once baked");
}

#[cfg(target_os = "linux")]
#[test]
fn json_that_is_not_used_takes_no_memory_beyond_its_text() {
    let nested = format!("[{}0]", "[0],".repeat(2_000_000));
    for (pointer, value, succeeds) in [
        ("/bufferViews/0/extensions", json!({"ACME_notes": "@"}), true),
        ("/asset/version", json!("@"), false),
    ] {
        let model = Gltf::new().with(pointer, value);
        let json = model.json.to_string().replace("\"@\"", &nested);
        let file = NamedTempFile::new().unwrap();
        let chunks = [(b"JSON", json.as_bytes()), (b"BIN\0", &model.binary)];
        std::fs::write(&file, crate::gltf::glb(&chunks)).unwrap();
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -d 100000 && exec "$0" pose "$1""#])
            .args([env!("CARGO_BIN_EXE_anim_demo").as_ref(), file.path()])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(i32::from(!succeeds)), "{pointer}");
    }
}
