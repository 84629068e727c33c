//! Channels and their keys.

use anim_demo::source::{Interpolation, Property};
use serde_json::{Value, json};

use crate::fixture::{Gltf, VALUES};

const INTERPOLATION: &str = "/animations/0/samplers/0/interpolation";

/// Adds a channel with a single key of zeros, at 3 s.
fn with_late_channel(target: Value) -> Gltf {
    let mut model = Gltf::new();
    let sampler = json!({"input": model.floats(&[[3.0]]), "output": model.floats(&[[0.0; 3]])});
    let sampler = model.push("/animations/0/samplers", sampler);
    model.push("/animations/0/channels", json!({"sampler": sampler, "target": target}));
    model
}

#[test]
fn a_channel_becomes_a_track_that_is_linear_by_default() {
    let clip = Gltf::new().load().clips.remove(0);
    assert_eq!((clip.name.as_str(), clip.duration), ("kick", 1.0));
    let track = &clip.tracks[0];
    assert_eq!((track.node, track.property), (1, Property::Translation));
    assert_eq!(track.interpolation, Interpolation::Linear);
    assert_eq!((&track.times[..], &track.values[..]), (&[0.0, 1.0][..], &VALUES[..]));
}

#[test]
fn a_step_stays_a_step() {
    assert_eq!(Gltf::new().with(INTERPOLATION, "STEP").track().interpolation, Interpolation::Step);
}

#[test]
fn a_spline_rotation_may_have_zero_tangents_but_not_a_zero_value() {
    let spline = Gltf::new().rotating().with(INTERPOLATION, "CUBICSPLINE").with_times(&[0.0]);
    let (zero, one) = ([0.0; 4], [0.0, 0.0, 0.0, 1.0]);
    let track = spline.clone().with_values(&[zero, one, zero]).track();
    assert_eq!(track.interpolation, Interpolation::CubicSpline);
    assert_eq!(track.values, [zero, one, zero]);
    spline.with_values(&[one, zero, one]).assert_refused("key 0: has a rotation");
}

#[test]
fn channels_that_move_no_node_add_only_to_the_duration() {
    for target in [
        json!({"node": 0, "path": "weights"}),
        json!({"path": "pointer"}),
        json!({"path": "translation"}),
    ] {
        let clip = with_late_channel(target).load().clips.remove(0);
        assert_eq!((clip.duration, clip.tracks.len()), (3.0, 1));
    }
}

#[test]
fn the_last_channel_on_a_property_wins() {
    let clip = with_late_channel(json!({"node": 1, "path": "translation"})).load().clips.remove(0);
    assert_eq!(clip.tracks.len(), 1);
    assert_eq!(clip.tracks[0].times, [3.0]);
}

#[test]
fn times_may_repeat_but_not_go_back() {
    assert_eq!(Gltf::new().with_times(&[0.5, 0.5]).track().times, [0.5, 0.5]);
    Gltf::new().with_times(&[0.5, 0.25]).assert_refused("out of order: 0.25 s follows 0.5 s");
}

#[test]
fn keys_before_zero_are_kept_and_give_no_negative_duration() {
    let clip = Gltf::new().with_times(&[-2.0, -1.0]).load().clips.remove(0);
    assert_eq!(clip.duration, 0.0);
    assert_eq!(clip.tracks[0].times, [-2.0, -1.0]);
}

#[test]
fn keys_must_be_finite() {
    for bad in [f32::NAN, f32::INFINITY] {
        let cause = "clip 0: channel 0: accessor 2: holds a NaN or an infinity";
        Gltf::new().with_times(&[0.0, bad]).assert_refused(cause);
        Gltf::new().with_values(&[[0.0; 3], [0.0, bad, 0.0]]).assert_refused(cause);
    }
}

#[test]
fn times_and_values_must_pair_up() {
    Gltf::new().with_times(&[0.0]).assert_refused("needs 1 values, but has 2");
    Gltf::new().with(INTERPOLATION, "CUBICSPLINE").assert_refused("needs 6 values, but has 2");
    Gltf::new().with_times(&[]).with_values::<3>(&[]).assert_refused("has no keys");
}

#[test]
fn a_channel_must_refer_to_things_that_exist() {
    for (pointer, cause) in [
        ("/animations/0/channels/0/target/node", "node 9"),
        ("/animations/0/channels/0/sampler", "sampler 9"),
        ("/animations/0/samplers/0/input", "accessor 9"),
        ("/animations/0/samplers/0/output", "accessor 9"),
    ] {
        Gltf::new().with(pointer, 9).assert_refused(&format!("{cause}, which is out of range"));
    }
    Gltf::new().with(INTERPOLATION, "BEZIER").assert_refused("unknown interpolation \"BEZIER\"");
}
