use anim_demo::{
    bake::bake,
    graph::{Animator, Graph, Parameter, Parameters},
    rig::Rig,
    source::SourceClip,
};
use glam::Vec2;

use crate::fixtures::*;

/// A ring about a centre, with axes of different units.
const RING: [(f32, f32); 5] = [(0.0, 0.0), (0.0, 2.0), (0.0, -2.0), (90.0, 0.0), (-90.0, 0.0)];

/// A space with a clip of each length at its point.
fn space(lengths: &[f32], points: &[(f32, f32)]) -> (Rig, Graph) {
    let mut model = one_joint(0.0, Vec::new());
    let clip = |&duration| SourceClip { name: String::new(), duration, tracks: Vec::new() };
    model.clips = lengths.iter().map(clip).collect();
    let rig = bake(&model).unwrap();
    let points: String =
        points.iter().enumerate().map(|(clip, (x, y))| format!("({x}, {y}, {clip}),")).collect();
    let text = format!(
        r#"(version: 1, parameters: {{"x": Number(min: -99, max: 99), "y": Number(min: -9, max: 9)}},
        layers: [(name: "l", states: [(name: "s", play: Space2D("x", "y", [{points}]))])])"#
    );
    let graph = read(&rig, &text).graph;
    (rig, graph)
}

fn at(x: f32, y: f32) -> Parameters {
    let mut parameters = Parameters::default();
    (parameters[Parameter(0)], parameters[Parameter(1)]) = (x, y);
    parameters
}

fn weights(graph: &Graph, x: f32, y: f32) -> Vec<(usize, f32)> {
    let played = clips(graph, &Animator::new(graph, 0.0), &at(x, y));
    played.iter().map(|played| (played.clip.index(), (played.weight * 1e4).round() / 1e4)).collect()
}

#[test]
fn a_clip_plays_alone_at_its_point_and_a_symmetric_layout_gives_symmetric_weights() {
    let (_, graph) = space(&[1.0; 5], &RING);
    for (clip, (x, y)) in RING.into_iter().enumerate() {
        assert_eq!(weights(&graph, x, y), [(clip, 1.0)]);
    }
    assert_eq!(weights(&graph, 0.0, 0.5), [(0, 0.75), (1, 0.25)]);
    assert_eq!(weights(&graph, 90.0, 2.0), [(1, 0.5), (3, 0.5)]);
    assert_eq!(weights(&graph, f32::NEG_INFINITY, -50.0), [(2, 0.5), (4, 0.5)]);
    assert_eq!(weights(&graph, f32::NAN, 0.0).len(), 1);
}

#[test]
fn points_in_a_line_and_a_single_point_make_a_space() {
    let (_, line) = space(&[1.0; 3], &[(5.0, 0.0), (5.0, 1.0), (5.0, 3.0)]);
    assert_eq!(weights(&line, 40.0, 2.5), [(1, 0.25), (2, 0.75)]);
    assert_eq!(weights(&space(&[1.0], &[(1.0, 1.0)]).1, 7.0, -7.0), [(0, 1.0)]);
}

#[test]
fn clips_of_different_lengths_stay_in_phase_and_never_jump_while_crossing_a_plane() {
    let (rig, graph) = space(&[3.0, 0.7, 1.1, 0.45, 1.9], &RING);
    let (mut animator, mut phase, mut before) =
        (Animator::new(&graph, 0.0), 0.0_f64, [1.0, 0.0, 0.0, 0.0, 0.0]);
    let mut most = [0.0_f32; 5];
    for step in 0..3000 {
        // A spiral, which ends outside the points.
        let place = Vec2::from_angle(step as f32 / 100.0) * (step as f32 / 2000.0);
        let parameters = at(90.0 * place.x, 2.0 * place.y);
        animator.advance(&graph, &parameters, 0.01);
        let (played, mut now) = (clips(&graph, &animator, &parameters), [0.0; 5]);
        phase += 0.01
            / played
                .iter()
                .map(|one| f64::from(one.weight * rig.clips().duration(one.clip)))
                .sum::<f64>();
        for one in played {
            let ahead = f64::from(one.time / rig.clips().duration(one.clip)) - phase;
            assert!((ahead - ahead.round()).abs() < 1e-3, "step {step}");
            now[one.clip.index()] = one.weight;
        }
        assert!((now.iter().sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(
            now.iter().zip(before).all(|(now, before)| (now - before).abs() < 0.03),
            "step {step}"
        );
        (before, most) = (now, std::array::from_fn(|clip| most[clip].max(now[clip])));
    }
    assert!(most.iter().all(|&weight| weight > 0.9), "{most:?}");
}

#[test]
fn a_still_pose_does_not_hurry_the_clips_beside_it() {
    let (_, graph) = space(&[0.0, 2.0], &[(0.0, 0.0), (0.0, 1.0)]);
    let (mut animator, parameters) = (Animator::new(&graph, 0.0), at(0.0, 0.125));
    animator.advance(&graph, &parameters, 0.5);
    assert_eq!(clips(&graph, &animator, &parameters)[1].time, 0.5);
}
