//! The path of a foot through one stride.

use crate::{
    clip::KEY_RATE,
    curve::{Curve, hermite},
    leg::Step,
};

/// The share of the ground's speed that a foot has as it leaves and as it lands. All of it would
/// throw a running foot beyond the leg's reach.
const FOLLOW_THROUGH: f32 = 0.55;

/// One stride of a foot, in place. At phase 0 it lands.
pub struct Gait {
    /// The stride's length in frames.
    pub frames: u16,
    /// How fast the ground passes, in metres a second.
    pub speed: f32,
    /// The phase at which the foot leaves the ground.
    pub stance: f32,
    /// Where the foot lands.
    pub landing: Step,
    /// [`Step::pitch`] by phase.
    pub pitch: Curve,
    /// [`Step::lift`] by the share of the swing that has passed.
    pub lift: Curve,
}

impl Gait {
    /// Where the foot is at `phase`, which wraps.
    pub fn step(&self, phase: f32) -> Step {
        let phase = phase.rem_euclid(1.0);
        let stride = self.speed * f32::from(self.frames) / KEY_RATE;
        let planted = |phase| self.landing.forward - stride * phase;
        let pitch = self.pitch.at(phase);
        if phase <= self.stance {
            return Step { forward: planted(phase), pitch, ..self.landing };
        }
        let swing = (phase - self.stance) / (1.0 - self.stance);
        let slope = -stride * (1.0 - self.stance) * FOLLOW_THROUGH;
        let forward = hermite([planted(self.stance), planted(0.0)], [slope; 2], swing);
        Step { forward, lift: self.lift.at(swing), pitch, ..self.landing }
    }
}
