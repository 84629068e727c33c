//! The dragon's skeleton.

use crate::{leg::Legs, skeleton::Skeleton};

/// The hind legs.
pub const HIND_LEGS: Legs = Legs { joints: ["Thigh", "Shin", "Foot", "Toe"], heel: 0.0, toe: 0.2 };

/// The front legs.
pub const FORELEGS: Legs =
    Legs { joints: ["UpperArm", "Forearm", "Hand", "Finger"], heel: 0.0, toe: 0.2 };

/// The joints of the tail, from its base.
pub const TAIL: [(&str, [f32; 3]); 8] = [
    ("Tail1", [0.0, 0.81, -0.66]),
    ("Tail2", [0.0, 0.77, -0.88]),
    ("Tail3", [0.0, 0.71, -1.1]),
    ("Tail4", [0.0, 0.66, -1.31]),
    ("Tail5", [0.0, 0.63, -1.52]),
    ("Tail6", [0.0, 0.63, -1.72]),
    ("Tail7", [0.0, 0.66, -1.91]),
    ("Tail8", [0.0, 0.72, -2.09]),
];

/// The joints from the hips to the head.
pub const BACK: [(&str, [f32; 3]); 7] = [
    ("Hips", [0.0, 0.82, -0.42]),
    ("Spine", [0.0, 0.83, -0.12]),
    ("Chest", [0.0, 0.85, 0.2]),
    ("Neck", [0.0, 0.98, 0.58]),
    ("Neck2", [0.0, 1.16, 0.73]),
    ("Neck3", [0.0, 1.34, 0.8]),
    ("Head", [0.0, 1.5, 0.86]),
];

/// Where the left wing meets the back.
pub const WING_ROOT: [f32; 3] = [0.14, 1.05, 0.28];

/// The wrist of the left wing, from which its ribs spread.
pub const WING_WRIST: [f32; 3] = [0.55, 1.62, 0.26];

/// Drafts the skeleton.
pub fn skeleton() -> Skeleton {
    let mut skeleton = Skeleton::new();
    let hind_leg = [
        ("Thigh.L", [0.24, 0.78, -0.42]),
        ("Shin.L", [0.24, 0.47, -0.25]),
        ("Foot.L", [0.24, 0.22, -0.5]),
        ("Toe.L", [0.24, 0.06, -0.42]),
    ];
    let foreleg = [
        ("UpperArm.L", [0.25, 0.77, 0.36]),
        ("Forearm.L", [0.25, 0.45, 0.22]),
        ("Hand.L", [0.25, 0.16, 0.36]),
        ("Finger.L", [0.25, 0.06, 0.41]),
    ];
    skeleton.chain("Root", &BACK);
    skeleton.chain("Head", &[("Jaw", [0.0, 1.47, 0.95])]);
    skeleton.chain("Hips", &TAIL);
    skeleton.chain("Head", &[("Ear.L", [0.15, 1.54, 0.86])]);
    skeleton.chain("Chest", &[("Wing.L", WING_ROOT), ("WingTip.L", WING_WRIST)]);
    skeleton.chain("Chest", &foreleg);
    skeleton.chain("Hips", &hind_leg);
    skeleton.mirror();
    skeleton
}
