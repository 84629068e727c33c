use glam::Mat4;
use serde::Deserialize;
use serde_json::Value;

use crate::{json, text};

#[test]
fn the_report_has_its_fields_and_a_warm_frame_makes_no_heap_allocation() {
    for (threads, characters) in [("1", 300), ("3", 300), ("2", 3000)] {
        let report: Value = json(&[
            "--json",
            "--frames",
            "30",
            "--threads",
            threads,
            "--characters",
            &characters.to_string(),
        ]);
        assert_eq!(
            [&report["characters"], &report["joints"], &report["frames"]],
            [characters, 56, 30]
        );
        assert_eq!(report["streaming"]["heap_allocations_in_other_frames"], 0);
        assert!(report["arena_peak_bytes"].as_u64().unwrap() > characters as u64);
        assert!(report["characters_animated"]["max"].as_i64().unwrap() < characters);
        assert!(
            ["bullets", "particles"].iter().all(|pool| report[pool]["live"].as_u64().unwrap() > 0)
        );
        let times =
            ["p50", "p95", "p99", "max"].map(|name| report["frame_ms"][name].as_f64().unwrap());
        assert!(times[0] > 0.0 && times.is_sorted());
    }
}

#[test]
fn only_frames_that_start_or_finish_a_load_use_the_heap() {
    let report: Value =
        json(&["--json", "--frames", "2500", "--characters", "100", "--threads", "1"]);
    let streaming = &report["streaming"];
    assert!(
        streaming["loads"].as_u64().unwrap() > 100
            && streaming["loading_frames"].as_u64().unwrap() < 150,
        "{report}"
    );
    assert_eq!(streaming["heap_allocations_in_other_frames"], 0);

    let blend: Value = json(&["--json", "--frames", "30", "--blend", "Walk:1,Run:1"]);
    assert_eq!(
        (&blend["heap_allocations_per_frame"], &blend["streaming"]),
        (&0.0.into(), &Value::Null)
    );
}

#[test]
fn the_checksum_follows_the_seed_and_not_the_threads() {
    let checksum = |seed, threads| {
        json::<Value>(&[
            "--json",
            "--frames",
            "5",
            "--model",
            "builtin:creature",
            "--seed",
            seed,
            "--threads",
            threads,
        ])["checksum"]
            .clone()
    };
    assert_eq!(checksum("1", "1"), checksum("1", "4"));
    assert_ne!(checksum("1", "1"), checksum("2", "1"));
}

#[derive(Deserialize)]
struct Dump {
    characters: Vec<Character>,
}

#[derive(Deserialize)]
struct Character {
    transform: [f32; 16],
    clips: Vec<Clip>,
    matrices: Vec<[f32; 16]>,
}

#[derive(Deserialize)]
struct Clip {
    clip: usize,
    time: f32,
    weight: f32,
}

fn dump(blend: &str) -> Vec<Character> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("last frame.json");
    text(&[
        "--blend",
        blend,
        "--characters",
        "11",
        "--frames",
        "3",
        "--dump",
        path.to_str().unwrap(),
    ]);
    serde_json::from_slice::<Dump>(&std::fs::read(path).unwrap()).unwrap().characters
}

#[test]
fn a_dump_has_each_character_at_its_own_phase_in_world_space() {
    let characters = dump("Walk:1");
    let mut times: Vec<_> =
        characters.iter().map(|character| character.clips[0].time.to_bits()).collect();
    times.sort_unstable();
    times.dedup();
    assert_eq!(times.len(), 11);
    for Character { transform, clips, matrices } in characters {
        let alone: Vec<[f32; 16]> = json(&[
            "pose",
            "builtin:humanoid",
            "--clip",
            "Walk",
            "--time",
            &clips[0].time.to_string(),
        ]);
        assert_eq!(alone.len(), matrices.len());
        for (alone, placed) in alone.iter().zip(&matrices) {
            assert!(
                (Mat4::from_cols_array(&transform) * Mat4::from_cols_array(alone))
                    .abs_diff_eq(Mat4::from_cols_array(placed), 1e-4)
            );
        }
    }
}

#[test]
fn a_blend_takes_names_and_indices_and_normalises_its_weights() {
    let clips: Vec<_> =
        dump("Run:6, 0: 2")[0].clips.iter().map(|clip| (clip.clip, clip.weight)).collect();
    assert_eq!(clips, [(2, 0.75), (0, 0.25)]);
}

#[test]
fn pose_clamps_the_time_and_defaults_to_the_rest_pose() {
    let at = |time| text(&["pose", "builtin:creature", "--clip", "Roar", "--time", time]);
    assert_eq!((at("-4"), at("1e9")), (at("0"), at("2.2")));
    assert_ne!(at("1"), at("0"));
    let rest: Vec<[f32; 16]> = json(&["pose", "builtin:creature"]);
    assert!(
        rest.len() == 39
            && rest
                .iter()
                .all(|matrix| Mat4::from_cols_array(matrix).abs_diff_eq(Mat4::IDENTITY, 1e-4))
    );
}

#[test]
fn inspect_lists_skins_joints_clips_and_the_baked_size() {
    let listing = text(&["inspect", "builtin:humanoid"]);
    for expected in ["skin 0: 56 joints", "Hand.L", "3.000", "baked size", "%  Crouch"] {
        assert!(listing.contains(expected), "{listing}");
    }
}
