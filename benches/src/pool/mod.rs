//! Pools of 32-byte bullets.

mod churn;
mod turnover;

use bevy_ecs::component::Component;
use glam::Vec3;

use crate::Case;

#[derive(Component, Clone, Copy)]
struct Bullet {
    position: Vec3,
    velocity: Vec3,
    frames_left: u32,
    damage: u32,
}

const _: () = assert!(size_of::<Bullet>() == 32);

impl Bullet {
    /// Lives are spread from 1 to 39 frames with no pattern, so a twentieth end in each frame.
    #[inline]
    fn new(serial: u32) -> Self {
        let mixed = serial.wrapping_mul(0x9e37_79b9);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
        Self {
            position: Vec3::splat((mixed & 0xff) as f32),
            velocity: Vec3::splat((mixed >> 8 & 0xff) as f32),
            frames_left: 1 + (((mixed >> 16) * 39) >> 16),
            damage: serial,
        }
    }

    /// Returns whether it is still flying.
    #[inline]
    fn advance(&mut self) -> bool {
        self.position += self.velocity * (1.0 / 60.0);
        self.frames_left -= 1;
        self.frames_left > 0
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for live in [1000, 100_000, 1_000_000] {
        cases.push(Case::new(format!("pool/move and replace/{live}"), move || {
            churn::one_thread(live)
        }));
        cases.push(Case::new(format!("pool/move and replace/{live}/2 threads"), move || {
            churn::two_threads(live)
        }));
    }
    for (order, shuffled) in [("in order", false), ("shuffled", true)] {
        cases.push(Case::new(format!("pool/insert and remove/{order}"), move || {
            turnover::one_by_one(shuffled)
        }));
        cases.push(Case::new(format!("pool/insert and remove_batch/{order}"), move || {
            turnover::removed_as_batch(shuffled)
        }));
    }
    cases.push(Case::new("pool/batch and clear", turnover::batch));
    cases
}
