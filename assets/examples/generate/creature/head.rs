//! The dragon's head.

use super::palette::{BELLY, DARK_HIDE, FIN, HIDE, INK, IRIS, IVORY, MOUTH};
use crate::{
    mesh::Mesh,
    shape::{
        Outline::{Boxy, Round},
        Ring, Shape,
    },
    skin::Skin,
};

const HEAD: Skin = Skin::Rigid("Head");
const JAW: Skin = Skin::Rigid("Jaw");

const SKULL: &[Ring] = &[
    ([0.0, 1.58, 0.74], [0.0, 0.0], HIDE),
    ([0.0, 1.58, 0.77], [0.1, 0.09], HIDE),
    ([0.0, 1.58, 0.85], [0.165, 0.14], HIDE),
    ([0.0, 1.585, 0.96], [0.18, 0.145], HIDE),
    ([0.0, 1.578, 1.06], [0.158, 0.122], HIDE),
    ([0.0, 1.552, 1.15], [0.125, 0.082], HIDE),
    ([0.0, 1.545, 1.26], [0.114, 0.072], HIDE),
    ([0.0, 1.545, 1.35], [0.106, 0.072], HIDE),
    ([0.0, 1.542, 1.4], [0.07, 0.048], HIDE),
    ([0.0, 1.54, 1.415], [0.0, 0.0], HIDE),
];

const LOWER_JAW: &[Ring] = &[
    ([0.0, 1.45, 0.85], [0.0, 0.0], BELLY[0]),
    ([0.0, 1.445, 0.92], [0.135, 0.075], BELLY[0]),
    ([0.0, 1.435, 1.05], [0.128, 0.058], BELLY[0]),
    ([0.0, 1.435, 1.2], [0.102, 0.042], BELLY[0]),
    ([0.0, 1.44, 1.33], [0.086, 0.036], BELLY[0]),
    ([0.0, 1.445, 1.375], [0.0, 0.0], BELLY[0]),
];

const HORN: &[Ring] = &[
    ([0.09, 1.66, 0.93], [0.05, 0.05], IVORY),
    ([0.115, 1.755, 0.85], [0.043, 0.043], IVORY),
    ([0.14, 1.81, 0.75], [0.032, 0.032], IVORY),
    ([0.155, 1.85, 0.66], [0.02, 0.02], IVORY),
    ([0.155, 1.92, 0.58], [0.0, 0.0], IVORY),
];

const EAR: &[Ring] = &[
    ([0.14, 1.55, 0.88], [0.02, 0.04], FIN),
    ([0.215, 1.575, 0.79], [0.016, 0.07], FIN),
    ([0.27, 1.61, 0.71], [0.012, 0.045], FIN),
    ([0.32, 1.66, 0.62], [0.0, 0.0], FIN),
];

/// Adds the left one of each paired feature.
pub fn add_left(mesh: &mut Mesh) {
    let eye = Shape::blob(Round(10), [0.128, 1.63, 1.07], [0.042, 0.05, 0.056], IRIS);
    let pupil = Shape::blob(Round(8), [0.156, 1.63, 1.094], [0.013, 0.036, 0.018], INK);
    let brow = Shape::blob(Round(8), [0.12, 1.678, 1.06], [0.054, 0.026, 0.09], DARK_HIDE);
    let nostril = Shape::blob(Round(6), [0.052, 1.594, 1.37], [0.018, 0.015, 0.022], INK);
    mesh.add(HEAD, eye);
    mesh.add(HEAD, pupil.turned([0.0, -35.0, 0.0]));
    mesh.add(HEAD, brow.turned([14.0, -14.0, 0.0]));
    mesh.add(HEAD, nostril);
    mesh.add(HEAD, Shape::tube(Round(8), HORN));
    mesh.add(Skin::Rigid("Ear.L"), Shape::tube(Round(6), EAR));
    for (x, z, length) in [(0.088, 1.33, -0.085), (0.098, 1.25, -0.06), (0.106, 1.17, -0.06)] {
        mesh.add(HEAD, tooth([x, 1.5, z], length));
    }
    for (x, z) in [(0.045, 1.32), (0.068, 1.22)] {
        mesh.add(JAW, tooth([x, 1.46, z], 0.055));
    }
}

/// Adds everything that there is one of.
pub fn add_centre(mesh: &mut Mesh) {
    mesh.add(HEAD, Shape::tube(Boxy(16), SKULL));
    mesh.add(JAW, Shape::tube(Boxy(12), LOWER_JAW));
    mesh.add(HEAD, Shape::blob(Round(8), [0.0, 1.478, 1.15], [0.09, 0.028, 0.21], MOUTH));
    mesh.add(JAW, Shape::blob(Round(8), [0.0, 1.476, 1.13], [0.08, 0.026, 0.2], MOUTH));
    let nose_horn = [
        ([0.0, 1.6, 1.29], [0.028, 0.036], IVORY),
        ([0.0, 1.66, 1.295], [0.018, 0.022], IVORY),
        ([0.0, 1.715, 1.275], [0.0, 0.0], IVORY),
    ];
    mesh.add(HEAD, Shape::tube(Round(6), &nose_horn));
}

fn tooth(root @ [x, y, z]: [f32; 3], rise: f32) -> Shape {
    Shape::stack(Round(5), &[(root, [0.018; 2], IVORY), ([x, y + rise, z], [0.0; 2], IVORY)])
}
