//! The two rigs that `anim_demo` embeds, as binary glTF 2.0, and the graphs that they play.
//!
//! Each rig holds one skin and one mesh primitive, with normals and vertex colours and no textures.
//! A rig is in metres, stands on `y = 0` and faces +Z. Its rest pose is its bind pose.
//!
//! Clips play in place. A channel that moves has 30 linear keys a second, one that holds still has
//! two keys, and one that stays at rest is left out. Every clip ends on the pose that it starts
//! with. `Walk` and `Run` are one stride each, from the moment that `Foot.L` lands, so they blend in
//! phase.
//!
//! The rigs are generated. After changing the program in `examples/generate`, rewrite them with:
//!
//! ```text
//! cargo run -p anim_demo_assets --example generate
//! ```

#![no_std]
#![forbid(unsafe_code)]

/// A helmeted ranger with a scarf: 1.8 m tall, 56 joints.
///
/// | Clip | Seconds | Moves |
/// |---|---|---|
/// | `Idle` | 3 | the whole body |
/// | `Walk` | 16/15 | the whole body |
/// | `Run` | 11/15 | the whole body |
/// | `Crouch` | 2 | the whole body |
/// | `Jump` | 1.4 | the whole body, once, from standing to standing |
/// | `Wave` | 1.2 | the upper body |
/// | `Aim` | 1.6 | the upper body |
/// | `Cheer` | 1 | the upper body |
///
/// The upper body is `Spine` and its descendants.
pub const HUMANOID: &[u8] = include_bytes!("../rigs/humanoid.glb");

/// A four-legged dragon with wings and a long tail: 3.9 m long, 39 joints.
///
/// | Clip | Seconds |
/// |---|---|
/// | `Idle` | 2.4 |
/// | `Walk` | 1.2 |
/// | `Run` | 0.6 |
/// | `Roar` | 2.2, once, from standing to standing |
pub const CREATURE: &[u8] = include_bytes!("../rigs/creature.glb");

/// The graph file for [`HUMANOID`]. Its parameters are `gait`, `action` and `gesture`, in that order.
pub const HUMANOID_GRAPH: &str = include_str!("../graphs/humanoid.ron");

/// The graph file for [`CREATURE`]. Its parameters are `gait` and `action`, in that order.
pub const CREATURE_GRAPH: &str = include_str!("../graphs/creature.ron");

/// How fast to move a character, in metres a second, so that its planted feet do not slide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundSpeeds {
    /// While `Walk` plays at its own rate.
    pub walk: f32,
    /// While `Run` plays at its own rate.
    pub run: f32,
}

/// The speeds that the clips of [`HUMANOID`] are made for.
pub const HUMANOID_SPEEDS: GroundSpeeds = GroundSpeeds { walk: 1.3, run: 3.6 };

/// The speeds that the clips of [`CREATURE`] are made for.
pub const CREATURE_SPEEDS: GroundSpeeds = GroundSpeeds { walk: 0.7, run: 3.0 };

/// A rig, with all that comes with it.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// What follows `builtin:` on the command line.
    pub name: &'static str,
    /// Its binary glTF.
    pub model: &'static [u8],
    /// The graph file that it plays.
    pub graph: &'static str,
    /// The speeds that its clips are made for.
    pub speeds: GroundSpeeds,
}

/// Every rig.
pub const BUILT_IN: [BuiltIn; 2] = [
    BuiltIn { name: "humanoid", model: HUMANOID, graph: HUMANOID_GRAPH, speeds: HUMANOID_SPEEDS },
    BuiltIn { name: "creature", model: CREATURE, graph: CREATURE_GRAPH, speeds: CREATURE_SPEEDS },
];

impl BuiltIn {
    /// The rig with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        BUILT_IN.into_iter().find(|rig| rig.name == name)
    }
}
