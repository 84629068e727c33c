//! The functions of time that motion is written with.

use std::f32::consts::TAU;

/// A sine with a period of one.
pub fn sine(phase: f32) -> f32 {
    (phase * TAU).sin()
}

/// A cosine with a period of one.
pub fn cosine(phase: f32) -> f32 {
    (phase * TAU).cos()
}

/// Eases from 0 at `from` to 1 at `to`, and holds outside them.
pub fn ease(from: f32, to: f32, at: f32) -> f32 {
    hermite([0.0, 1.0], [0.0, 0.0], ((at - from) / (to - from)).clamp(0.0, 1.0))
}

/// The cubic with the given values and slopes at `t = 0` and `t = 1`.
pub fn hermite([from, to]: [f32; 2], [leave, arrive]: [f32; 2], t: f32) -> f32 {
    let s = 1.0 - t;
    from + (to - from) * t * t * (3.0 - 2.0 * t) + t * s * (leave * s - arrive * t)
}

/// A smooth curve through `(time, value)` keys in time order, which holds outside them.
///
/// It never overshoots a key, so a foot keyed to the ground stays on it.
#[derive(Clone, Copy)]
pub struct Curve(pub &'static [(f32, f32)]);

impl Curve {
    /// The value at `time`.
    pub fn at(self, time: f32) -> f32 {
        let next = self.0.partition_point(|key| key.0 <= time).clamp(1, self.0.len() - 1);
        let ((start, from), (end, to)) = (self.0[next - 1], self.0[next]);
        let slopes = [next - 1, next].map(|key| self.slope(key) * (end - start));
        hermite([from, to], slopes, ((time - start) / (end - start)).clamp(0.0, 1.0))
    }

    fn slope(self, key: usize) -> f32 {
        if key == 0 || key == self.0.len() - 1 {
            return 0.0;
        }
        let chord = |i: usize| (self.0[i + 1].1 - self.0[i].1) / (self.0[i + 1].0 - self.0[i].0);
        let (before, after) = (chord(key - 1), chord(key));
        // The harmonic mean is small enough to keep both spans monotonic.
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    }
}
