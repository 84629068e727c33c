//! The ranger's skeleton.

use glam::Vec3;

use crate::{leg::Legs, skeleton::Skeleton};

/// The legs.
pub const LEGS: Legs = Legs { joints: ["Thigh", "Shin", "Foot", "Toe"], heel: 0.08, toe: 0.09 };

/// The loose end of the scarf, from the neck down.
pub const SCARF: [&str; 4] = ["Scarf1", "Scarf2", "Scarf3", "Scarf4"];

/// A straight digit of the left hand, whose palm faces the body.
pub struct Digit {
    name: &'static str,
    knuckle: [f32; 3],
    tip: [f32; 3],
}

/// The thumb.
pub const THUMB: Digit =
    Digit { name: "Thumb", knuckle: [0.222, 0.86, 0.02], tip: [0.208, 0.772, 0.082] };

/// The fingers, from the index.
pub const FINGERS: [Digit; 4] = [
    Digit { name: "Index", knuckle: [0.23, 0.795, 0.036], tip: [0.23, 0.7, 0.042] },
    Digit { name: "Middle", knuckle: [0.23, 0.792, 0.012], tip: [0.23, 0.69, 0.014] },
    Digit { name: "Ring", knuckle: [0.23, 0.794, -0.012], tip: [0.23, 0.698, -0.014] },
    Digit { name: "Little", knuckle: [0.23, 0.8, -0.035], tip: [0.23, 0.72, -0.042] },
];

impl Digit {
    /// How far along a digit each of its joints is.
    pub const JOINTS: [f32; 3] = [0.0, 0.4, 0.7];

    /// The stems of its joints' names, from the knuckle.
    pub fn stems(&self) -> [String; 3] {
        [1, 2, 3].map(|joint| format!("{}{joint}", self.name))
    }

    /// The point that is `share` of the way from knuckle to tip.
    pub fn point(&self, share: f32) -> [f32; 3] {
        Vec3::from(self.knuckle).lerp(self.tip.into(), share).into()
    }
}

/// Drafts the skeleton.
pub fn skeleton() -> Skeleton {
    let mut skeleton = Skeleton::new();
    let spine = [
        ("Hips", [0.0, 0.96, 0.0]),
        ("Spine", [0.0, 1.07, 0.0]),
        ("Chest", [0.0, 1.21, 0.0]),
        ("Neck", [0.0, 1.45, -0.005]),
        ("Head", [0.0, 1.54, 0.0]),
    ];
    let scarf = [
        (SCARF[0], [0.0, 1.47, -0.12]),
        (SCARF[1], [0.0, 1.35, -0.165]),
        (SCARF[2], [0.0, 1.22, -0.175]),
        (SCARF[3], [0.0, 1.09, -0.175]),
    ];
    let arm = [
        ("Shoulder.L", [0.06, 1.4, 0.0]),
        ("UpperArm.L", [0.23, 1.385, 0.0]),
        ("Forearm.L", [0.23, 1.125, 0.0]),
        ("Hand.L", [0.23, 0.885, 0.0]),
    ];
    let leg = [
        ("Thigh.L", [0.1, 0.92, 0.0]),
        ("Shin.L", [0.1, 0.51, 0.02]),
        ("Foot.L", [0.1, 0.1, 0.0]),
        ("Toe.L", [0.1, 0.03, 0.125]),
    ];
    skeleton.chain("Root", &spine);
    skeleton.chain("Chest", &scarf);
    skeleton.chain("Chest", &arm);
    for digit in FINGERS.iter().chain([&THUMB]) {
        let names = digit.stems().map(|stem| stem + ".L");
        let links = names.into_iter().zip(Digit::JOINTS.map(|share| digit.point(share)));
        skeleton.chain("Hand.L", &links.collect::<Vec<_>>());
    }
    skeleton.chain("Hips", &leg);
    skeleton.mirror();
    skeleton
}
