//! The ranger's torso, helmet and scarf.

use super::{
    joints::SCARF,
    palette::{ACCENT, ARMOUR, BRASS, GLASS, LEATHER, LIGHT, RUBBER, SUIT},
};
use crate::{
    mesh::Mesh,
    shape::{
        Outline::{Boxy, Round},
        Ring, Shape,
    },
    skin::Skin,
};

const TRUNK: Skin = Skin::Along(&["Hips", "Spine", "Chest"], 0.06);
const HIPS: Skin = Skin::Rigid("Hips");
const CHEST: Skin = Skin::Rigid("Chest");
const HEAD: Skin = Skin::Rigid("Head");

const TORSO: &[Ring] = &[
    ([0.0, 0.83, 0.0], [0.0, 0.0], SUIT),
    ([0.0, 0.845, 0.0], [0.06, 0.065], SUIT),
    ([0.0, 0.9, -0.005], [0.15, 0.105], SUIT),
    ([0.0, 0.96, -0.005], [0.172, 0.115], SUIT),
    ([0.0, 1.03, 0.0], [0.15, 0.105], SUIT),
    ([0.0, 1.09, 0.0], [0.14, 0.102], SUIT),
    ([0.0, 1.15, 0.0], [0.148, 0.107], SUIT),
    ([0.0, 1.23, 0.0], [0.16, 0.115], SUIT),
];

const BREASTPLATE: &[Ring] = &[
    ([0.0, 1.17, 0.003], [0.12, 0.09], RUBBER),
    ([0.0, 1.165, 0.003], [0.15, 0.113], RUBBER),
    ([0.0, 1.185, 0.004], [0.156, 0.119], ARMOUR),
    ([0.0, 1.225, 0.007], [0.168, 0.129], ACCENT),
    ([0.0, 1.255, 0.009], [0.172, 0.134], ARMOUR),
    ([0.0, 1.32, 0.009], [0.178, 0.136], ARMOUR),
    ([0.0, 1.385, 0.003], [0.176, 0.122], ARMOUR),
    ([0.0, 1.43, -0.002], [0.152, 0.098], ARMOUR),
    ([0.0, 1.46, -0.005], [0.06, 0.055], ARMOUR),
];

const BELT: &[Ring] = &[
    ([0.0, 0.98, -0.002], [0.155, 0.105], RUBBER),
    ([0.0, 0.985, -0.002], [0.175, 0.123], RUBBER),
    ([0.0, 1.035, 0.0], [0.164, 0.119], RUBBER),
    ([0.0, 1.042, 0.0], [0.14, 0.1], RUBBER),
];

const COLLAR: &[Ring] = &[
    ([0.0, 1.42, 0.012], [0.085, 0.09], ACCENT),
    ([0.0, 1.44, 0.008], [0.118, 0.122], ACCENT),
    ([0.0, 1.468, 0.004], [0.116, 0.12], ACCENT),
    ([0.0, 1.478, 0.002], [0.098, 0.102], ACCENT),
    ([0.0, 1.5, 0.0], [0.098, 0.102], ACCENT),
    ([0.0, 1.515, 0.0], [0.062, 0.066], RUBBER),
    ([0.0, 1.58, 0.0], [0.06, 0.064], RUBBER),
];

const SCARF_END: &[Ring] = &[
    ([0.0, 1.48, -0.09], [0.035, 0.016], ACCENT),
    ([0.0, 1.44, -0.135], [0.045, 0.016], ACCENT),
    ([0.0, 1.35, -0.165], [0.058, 0.012], ACCENT),
    ([0.0, 1.285, -0.172], [0.063, 0.011], ACCENT),
    ([0.0, 1.22, -0.175], [0.067, 0.01], ACCENT),
    ([0.0, 1.155, -0.175], [0.07, 0.01], ACCENT),
    ([0.0, 1.09, -0.175], [0.073, 0.009], ARMOUR),
    ([0.0, 1.06, -0.175], [0.074, 0.009], ACCENT),
    ([0.0, 1.0, -0.175], [0.076, 0.008], ACCENT),
    ([0.0, 0.95, -0.175], [0.0, 0.0], ACCENT),
];

/// From the back of the head to the middle of the visor.
const HELMET: &[Ring] = &[
    ([0.0, 1.652, -0.14], [0.0, 0.0], ARMOUR),
    ([0.0, 1.652, -0.131], [0.05, 0.052], ARMOUR),
    ([0.0, 1.652, -0.102], [0.094, 0.098], ARMOUR),
    ([0.0, 1.652, -0.056], [0.126, 0.13], ARMOUR),
    ([0.0, 1.652, 0.0], [0.139, 0.143], ARMOUR),
    ([0.0, 1.652, 0.05], [0.137, 0.136], ARMOUR),
    ([0.0, 1.652, 0.092], [0.128, 0.115], ARMOUR),
    ([0.0, 1.652, 0.117], [0.118, 0.094], ACCENT),
    ([0.0, 1.652, 0.126], [0.109, 0.083], GLASS),
    ([0.0, 1.652, 0.149], [0.082, 0.062], GLASS),
    ([0.0, 1.652, 0.164], [0.044, 0.033], GLASS),
    ([0.0, 1.652, 0.169], [0.0, 0.0], GLASS),
];

const CHEST_LAMP: &[Ring] = &[
    ([0.0, 1.325, 0.13], [0.046, 0.046], RUBBER),
    ([0.0, 1.325, 0.152], [0.041, 0.041], RUBBER),
    ([0.0, 1.325, 0.154], [0.03, 0.03], LIGHT),
    ([0.0, 1.325, 0.162], [0.0, 0.0], LIGHT),
];

/// A ridge over the helmet, from nape to brow.
const CREST: &[Ring] = &[
    ([0.0, 1.6, -0.115], [0.0, 0.0], ACCENT),
    ([0.0, 1.645, -0.135], [0.024, 0.014], ACCENT),
    ([0.0, 1.705, -0.122], [0.026, 0.016], ACCENT),
    ([0.0, 1.757, -0.082], [0.028, 0.017], ACCENT),
    ([0.0, 1.785, -0.025], [0.028, 0.018], ACCENT),
    ([0.0, 1.786, 0.04], [0.028, 0.018], ACCENT),
    ([0.0, 1.765, 0.09], [0.026, 0.015], ACCENT),
    ([0.0, 1.742, 0.116], [0.022, 0.006], ACCENT),
];

/// Adds the left one of each paired detail.
pub fn add_left(mesh: &mut Mesh) {
    let eye = Shape::blob(Round(10), [0.043, 1.655, 0.164], [0.017, 0.028, 0.007], LIGHT);
    mesh.add(HEAD, eye.turned([0.0, 15.0, 0.0]));
    let ear = [
        ([0.135, 1.62, 0.0], [0.056, 0.056], RUBBER),
        ([0.135, 1.65, 0.0], [0.052, 0.052], ACCENT),
        ([0.135, 1.662, 0.0], [0.036, 0.036], ACCENT),
        ([0.135, 1.666, 0.0], [0.0, 0.0], ACCENT),
    ];
    mesh.add(HEAD, Shape::stack(Round(12), &ear).turned([0.0, 0.0, -90.0]));
    let socket = Shape::blob(Round(10), [0.175, 1.378, 0.0], [0.06, 0.068, 0.074], RUBBER);
    mesh.add(Skin::Rigid("Shoulder.L"), socket);
    let pouch = Shape::blob(Boxy(8), [0.135, 0.99, -0.085], [0.045, 0.048, 0.03], LEATHER);
    mesh.add(HIPS, pouch.turned([0.0, -40.0, 0.0]));
}

/// Adds everything that there is one of.
pub fn add_centre(mesh: &mut Mesh) {
    mesh.add(TRUNK, Shape::stack(Round(16), TORSO));
    mesh.add(TRUNK, Shape::stack(Boxy(20), BREASTPLATE));
    mesh.add(TRUNK, Shape::stack(Round(16), BELT));
    mesh.add(HIPS, Shape::blob(Boxy(8), [0.0, 1.01, 0.12], [0.04, 0.03, 0.014], BRASS));
    mesh.add(CHEST, Shape::tube(Round(14), CHEST_LAMP));

    mesh.add(Skin::Along(&["Chest", "Neck", "Head"], 0.04), Shape::stack(Round(14), COLLAR));
    mesh.add(Skin::Along(&SCARF, 0.06), Shape::tube(Boxy(8), SCARF_END));

    mesh.add(HEAD, Shape::tube(Round(24), HELMET));
    mesh.add(HEAD, Shape::tube(Boxy(8), CREST));
}
