//! The ranger's arms and legs.

use super::{
    joints::{Digit, FINGERS, THUMB},
    palette::{ACCENT, ARMOUR, RUBBER, SUIT},
};
use crate::{
    mesh::Mesh,
    shape::{
        Outline::{Boxy, Round},
        Ring, Shape,
    },
    skin::Skin,
};

const SLEEVE: &[Ring] = &[
    ([0.23, 1.4, 0.0], [0.055, 0.058], SUIT),
    ([0.23, 1.29, 0.0], [0.058, 0.063], SUIT),
    ([0.23, 1.22, 0.0], [0.054, 0.058], SUIT),
    ([0.23, 1.165, 0.0], [0.047, 0.05], SUIT),
    ([0.23, 1.125, -0.003], [0.047, 0.052], SUIT),
    ([0.23, 1.09, 0.0], [0.047, 0.049], SUIT),
    ([0.23, 1.04, 0.0], [0.046, 0.048], SUIT),
];

const PAULDRON: &[Ring] = &[
    ([0.222, 1.462, 0.0], [0.0, 0.0], ARMOUR),
    ([0.224, 1.452, 0.0], [0.04, 0.042], ARMOUR),
    ([0.227, 1.422, 0.0], [0.07, 0.073], ARMOUR),
    ([0.23, 1.38, 0.0], [0.081, 0.084], ARMOUR),
    ([0.233, 1.342, 0.0], [0.079, 0.083], ACCENT),
    ([0.234, 1.318, 0.0], [0.075, 0.08], RUBBER),
    ([0.23, 1.318, 0.0], [0.05, 0.055], RUBBER),
];

const GAUNTLET: &[Ring] = &[
    ([0.23, 1.065, 0.0], [0.04, 0.042], RUBBER),
    ([0.23, 1.07, 0.0], [0.058, 0.06], ACCENT),
    ([0.23, 1.045, 0.0], [0.061, 0.063], ARMOUR),
    ([0.23, 0.98, 0.0], [0.054, 0.057], ARMOUR),
    ([0.23, 0.91, 0.0], [0.043, 0.047], RUBBER),
    ([0.23, 0.9, 0.0], [0.025, 0.03], RUBBER),
];

const PALM: &[Ring] = &[
    ([0.23, 0.915, 0.0], [0.028, 0.033], RUBBER),
    ([0.23, 0.88, 0.0], [0.026, 0.035], RUBBER),
    ([0.23, 0.845, 0.002], [0.026, 0.05], RUBBER),
    ([0.23, 0.795, 0.0], [0.02, 0.051], RUBBER),
    ([0.23, 0.78, 0.0], [0.0, 0.0], RUBBER),
];

const TROUSER_LEG: &[Ring] = &[
    ([0.085, 0.99, 0.0], [0.06, 0.07], SUIT),
    ([0.094, 0.93, -0.002], [0.086, 0.1], SUIT),
    ([0.1, 0.86, 0.002], [0.092, 0.102], SUIT),
    ([0.102, 0.77, 0.008], [0.089, 0.098], SUIT),
    ([0.102, 0.66, 0.014], [0.078, 0.086], SUIT),
    ([0.1, 0.565, 0.018], [0.066, 0.071], SUIT),
    ([0.1, 0.51, 0.02], [0.063, 0.068], SUIT),
    ([0.1, 0.455, 0.014], [0.062, 0.068], SUIT),
    ([0.1, 0.38, 0.006], [0.062, 0.068], SUIT),
];

const BOOT_SHAFT: &[Ring] = &[
    ([0.1, 0.405, 0.008], [0.055, 0.06], RUBBER),
    ([0.1, 0.41, 0.008], [0.076, 0.083], ACCENT),
    ([0.1, 0.375, 0.005], [0.079, 0.087], ARMOUR),
    ([0.1, 0.3, 0.002], [0.074, 0.082], ARMOUR),
    ([0.1, 0.21, 0.002], [0.062, 0.068], ARMOUR),
    ([0.1, 0.155, 0.002], [0.062, 0.069], RUBBER),
    ([0.1, 0.145, 0.002], [0.056, 0.063], RUBBER),
    ([0.1, 0.08, 0.002], [0.053, 0.062], RUBBER),
];

const BOOT: &[Ring] = &[
    ([0.1, 0.0, 0.065], [0.0, 0.0], RUBBER),
    ([0.1, 0.0, 0.065], [0.066, 0.146], RUBBER),
    ([0.1, 0.028, 0.065], [0.069, 0.15], ARMOUR),
    ([0.1, 0.06, 0.063], [0.066, 0.143], ARMOUR),
    ([0.1, 0.088, 0.048], [0.06, 0.122], ARMOUR),
    ([0.1, 0.112, 0.02], [0.055, 0.086], ARMOUR),
    ([0.1, 0.118, 0.006], [0.04, 0.05], ARMOUR),
];

/// Adds the left arm and the left leg.
pub fn add_left(mesh: &mut Mesh) {
    mesh.add(Skin::Along(&["UpperArm.L", "Forearm.L"], 0.05), Shape::stack(Round(10), SLEEVE));
    mesh.add(Skin::Rigid("UpperArm.L"), Shape::stack(Round(12), PAULDRON));
    mesh.add(Skin::Rigid("Forearm.L"), Shape::stack(Round(10), GAUNTLET));
    mesh.add(Skin::Along(&["Forearm.L", "Hand.L"], 0.025), Shape::stack(Boxy(8), PALM));
    let knuckles = Shape::blob(Boxy(8), [0.25, 0.832, 0.0], [0.012, 0.034, 0.038], ARMOUR);
    mesh.add(Skin::Rigid("Hand.L"), knuckles);
    for finger in &FINGERS {
        add_digit(mesh, finger, 0.0135);
    }
    add_digit(mesh, &THUMB, 0.017);

    // The top of the thigh turns inside the hips, as a ball in its socket.
    mesh.add(Skin::Along(&["Thigh.L", "Shin.L"], 0.07), Shape::stack(Round(12), TROUSER_LEG));
    let kneepad = Shape::blob(Boxy(12), [0.1, 0.505, 0.072], [0.048, 0.058, 0.032], ARMOUR);
    mesh.add(Skin::Along(&["Thigh.L", "Shin.L"], 0.16), kneepad);
    mesh.add(Skin::Along(&["Shin.L", "Foot.L"], 0.04), Shape::stack(Round(12), BOOT_SHAFT));
    mesh.add(Skin::Along(&["Foot.L", "Toe.L"], 0.025), Shape::stack(Boxy(16), BOOT));
}

fn add_digit(mesh: &mut Mesh, digit: &Digit, radius: f32) {
    let [knuckle, middle, last] = Digit::JOINTS;
    let profile =
        [(-0.15, 1.0), (knuckle, 1.05), (middle, 1.0), (last, 0.95), (0.93, 0.8), (1.0, 0.0)];
    let rings = profile.map(|(share, girth)| (digit.point(share), [radius * girth; 2], RUBBER));
    let [first, second, third] = digit.stems().map(|stem| stem + ".L");
    let chain = ["Hand.L", &first, &second, &third];
    mesh.add(Skin::Along(&chain, 0.012), Shape::tube(Round(5), &rings));
}
