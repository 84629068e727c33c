//! The dragon's trunk, neck and tail, which are one surface, and the spines along them.

use glam::Vec3;

use super::{
    joints::{BACK, TAIL},
    palette::{BELLY, FIN, HIDE},
};
use crate::{
    mesh::Mesh,
    shape::{Outline::Round, Ring, Shape},
    skin::Skin,
};

/// From the tip of the tail to the inside of the skull.
const TRUNK: &[Ring] = &[
    ([0.0, 0.78, -2.22], [0.0, 0.0], HIDE),
    ([0.0, 0.72, -2.09], [0.028, 0.03], HIDE),
    ([0.0, 0.66, -1.91], [0.042, 0.046], HIDE),
    ([0.0, 0.63, -1.72], [0.058, 0.063], HIDE),
    ([0.0, 0.63, -1.52], [0.076, 0.083], HIDE),
    ([0.0, 0.66, -1.31], [0.098, 0.107], HIDE),
    ([0.0, 0.71, -1.1], [0.124, 0.135], HIDE),
    ([0.0, 0.765, -0.88], [0.157, 0.17], HIDE),
    ([0.0, 0.8, -0.66], [0.205, 0.215], HIDE),
    ([0.0, 0.81, -0.48], [0.25, 0.255], HIDE),
    ([0.0, 0.805, -0.3], [0.27, 0.275], HIDE),
    ([0.0, 0.795, -0.12], [0.285, 0.295], HIDE),
    ([0.0, 0.795, 0.05], [0.3, 0.32], HIDE),
    ([0.0, 0.81, 0.22], [0.3, 0.325], HIDE),
    ([0.0, 0.85, 0.39], [0.275, 0.3], HIDE),
    ([0.0, 0.94, 0.55], [0.225, 0.24], HIDE),
    ([0.0, 1.05, 0.665], [0.182, 0.19], HIDE),
    ([0.0, 1.16, 0.735], [0.156, 0.162], HIDE),
    ([0.0, 1.26, 0.775], [0.14, 0.146], HIDE),
    ([0.0, 1.36, 0.807], [0.131, 0.137], HIDE),
    ([0.0, 1.46, 0.845], [0.126, 0.132], HIDE),
    ([0.0, 1.55, 0.89], [0.11, 0.115], HIDE),
];

const TAIL_FIN: &[Ring] = &[
    ([0.0, 0.71, -2.06], [0.02, 0.02], FIN),
    ([0.0, 0.745, -2.15], [0.15, 0.032], FIN),
    ([0.0, 0.79, -2.26], [0.1, 0.026], FIN),
    ([0.0, 0.87, -2.45], [0.0, 0.0], FIN),
];

/// Adds the body.
pub fn add(mesh: &mut Mesh) {
    let chain: Vec<_> = TAIL.iter().rev().chain(&BACK).map(|&(name, _)| name).collect();
    let skin = Skin::Along(&chain, 0.13);
    mesh.add(skin, Shape::bellied_tube(Round(16), TRUNK, &BELLY));
    mesh.add(skin, Shape::tube(Round(8), TAIL_FIN));
    for rings in TRUNK[1..].array_windows() {
        mesh.add(skin, spine(rings));
    }
}

/// A swept-back spine on top of the middle ring, in proportion to it.
fn spine([before, (centre, [_, depth], _), after]: &[Ring; 3]) -> Shape {
    let span = Vec3::from(after.0) - Vec3::from(before.0);
    let along = span.normalize();
    let up = along.cross(Vec3::X);
    let base = Vec3::from(*centre) + up * (depth - 0.02);
    let height = 0.07 + 0.36 * depth;
    let length = 0.22 * span.length();
    let ring = |rise: f32, sweep: f32, girth: f32| {
        let centre = base + (up * rise - along * sweep) * height;
        (centre.into(), [0.16 * height * girth, length * girth], FIN)
    };
    Shape::tube(Round(6), &[ring(0.0, 0.0, 1.0), ring(0.55, 0.1, 0.62), ring(1.0, 0.4, 0.0)])
}
