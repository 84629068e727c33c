//! The dragon's legs and wings.

use glam::Vec3;

use super::{
    joints::{WING_ROOT, WING_WRIST},
    palette::{DARK_HIDE, FIN, HIDE, IVORY},
};
use crate::{
    mesh::Mesh,
    shape::{
        Outline::{Boxy, Round},
        Ring, Shape,
    },
    skin::Skin,
};

const HIND_LEG: &[Ring] = &[
    ([0.16, 0.99, -0.46], [0.0, 0.0], HIDE),
    ([0.19, 0.94, -0.45], [0.085, 0.13], HIDE),
    ([0.225, 0.82, -0.42], [0.13, 0.205], HIDE),
    ([0.24, 0.68, -0.37], [0.135, 0.2], HIDE),
    ([0.24, 0.55, -0.315], [0.112, 0.15], HIDE),
    ([0.24, 0.46, -0.3], [0.094, 0.12], HIDE),
    ([0.24, 0.37, -0.36], [0.08, 0.108], HIDE),
    ([0.24, 0.28, -0.45], [0.066, 0.085], HIDE),
    ([0.24, 0.21, -0.485], [0.064, 0.075], DARK_HIDE),
    ([0.24, 0.13, -0.455], [0.066, 0.072], DARK_HIDE),
    ([0.24, 0.06, -0.42], [0.07, 0.068], DARK_HIDE),
];

const FORELEG: &[Ring] = &[
    ([0.19, 0.97, 0.37], [0.0, 0.0], HIDE),
    ([0.215, 0.92, 0.37], [0.075, 0.1], HIDE),
    ([0.245, 0.8, 0.36], [0.112, 0.15], HIDE),
    ([0.25, 0.66, 0.315], [0.108, 0.135], HIDE),
    ([0.25, 0.53, 0.26], [0.086, 0.102], HIDE),
    ([0.25, 0.45, 0.24], [0.08, 0.095], HIDE),
    ([0.25, 0.36, 0.268], [0.08, 0.092], HIDE),
    ([0.25, 0.22, 0.333], [0.066, 0.072], DARK_HIDE),
    ([0.25, 0.15, 0.365], [0.066, 0.07], DARK_HIDE),
    ([0.25, 0.06, 0.41], [0.07, 0.068], DARK_HIDE),
];

/// The ends of the wing's ribs, from the outermost.
const RIB_TIPS: [[f32; 3]; 3] = [[1.12, 1.78, -0.38], [0.92, 1.42, -0.6], [0.55, 1.2, -0.55]];

/// Where the wing's trailing edge meets the back.
const WING_HEM: [f32; 3] = [0.13, 1.03, -0.15];

/// Adds the left legs and the left wing.
pub fn add_left(mesh: &mut Mesh) {
    let hind = Skin::Along(&["Thigh.L", "Shin.L", "Foot.L"], 0.08);
    let fore = Skin::Along(&["UpperArm.L", "Forearm.L", "Hand.L"], 0.08);
    mesh.add(hind, Shape::stack(Round(10), HIND_LEG));
    mesh.add(fore, Shape::stack(Round(10), FORELEG));
    add_paw(mesh, Skin::Rigid("Toe.L"), [0.24, -0.39]);
    add_paw(mesh, Skin::Rigid("Finger.L"), [0.25, 0.44]);
    add_wing(mesh);
}

fn add_paw(mesh: &mut Mesh, skin: Skin, [x, z]: [f32; 2]) {
    mesh.add(skin, Shape::blob(Boxy(12), [x, 0.058, z], [0.095, 0.058, 0.115], DARK_HIDE));
    for spread in [-0.055, 0.0, 0.055] {
        let claw = [
            ([x + spread, 0.055, z + 0.08], [0.026, 0.03], IVORY),
            ([x + spread * 1.15, 0.042, z + 0.14], [0.018, 0.021], IVORY),
            ([x + spread * 1.25, 0.004, z + 0.185], [0.0, 0.0], IVORY),
        ];
        mesh.add(skin, Shape::tube(Round(5), &claw));
    }
}

fn add_wing(mesh: &mut Mesh) {
    let skin = Skin::Along(&["Wing.L", "WingTip.L"], 0.3);
    let wrist = Vec3::from(WING_WRIST);
    let bone = |end: [f32; 3], [near, far]: [f32; 2]| {
        let rings = [(WING_WRIST, [near; 2], DARK_HIDE), (end, [far; 2], DARK_HIDE)];
        Shape::tube(Round(6), &rings)
    };
    mesh.add(skin, bone(WING_ROOT, [0.034, 0.06]));
    mesh.add(skin, Shape::blob(Round(8), WING_WRIST, [0.048; 3], DARK_HIDE));
    let spur = (wrist + Vec3::new(0.0, 0.11, 0.1)).into();
    mesh.add(
        skin,
        Shape::tube(Round(5), &[(WING_WRIST, [0.03; 2], IVORY), (spur, [0.0; 2], IVORY)]),
    );

    let [outer, middle, inner] = RIB_TIPS;
    for (tip, next) in [(outer, middle), (middle, inner), (inner, WING_HEM)] {
        mesh.add(skin, bone(tip, [0.028, 0.0]));
        // The edge sags towards the wrist between two ribs.
        let edge = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|share: f32| {
            let straight = Vec3::from(tip).lerp(next.into(), share);
            straight.lerp(wrist, 0.7 * share * (1.0 - share)).into()
        });
        mesh.add(skin, Shape::sheet(WING_WRIST, &edge, FIN));
    }
    mesh.add(skin, Shape::sheet(WING_WRIST, &[WING_HEM, WING_ROOT], FIN));
}
