//! A track's exact value at any time, as glTF defines it.

use glam::{DVec4, Vec4};

use crate::source::{Interpolation, Property, Track};

/// Which value is meant where a curve jumps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Before,
    After,
}

#[derive(Clone, Copy)]
pub(super) struct Curve<'a>(pub &'a Track);

impl Curve<'_> {
    pub fn is_rotation(self) -> bool {
        self.0.property == Property::Rotation
    }

    /// A rotation is of unit length, and of either sign.
    pub fn at(self, time: f32, side: Side) -> DVec4 {
        let times = &self.0.times;
        let next = times
            .partition_point(|&key| if side == Side::After { key <= time } else { key < time });
        if next == 0 || next == times.len() {
            return self.key(next.saturating_sub(1));
        }
        let span = f64::from(times[next]) - f64::from(times[next - 1]);
        let t = (f64::from(time) - f64::from(times[next - 1])) / span;
        match self.0.interpolation {
            Interpolation::Step => self.key(next - 1),
            Interpolation::Linear if self.is_rotation() => {
                slerp(self.key(next - 1), self.key(next), t)
            }
            Interpolation::Linear => self.key(next - 1).lerp(self.key(next), t),
            Interpolation::CubicSpline => {
                let [from, leaving, arriving, to] =
                    [1, 2, 3, 4].map(|offset| self.raw(3 * (next - 1) + offset));
                let (s, ease) = (1.0 - t, t * t * (3.0 - 2.0 * t));
                let value = from.lerp(to, ease) + (leaving * s - arriving * t) * (span * s * t);
                if self.is_rotation() { value.normalize_or(self.key(next - 1)) } else { value }
            }
        }
    }

    /// A bound on how far the curve ever is from `value`.
    pub fn farthest_from(self, value: DVec4) -> f64 {
        let keys = 0..self.0.times.len();
        let at_keys =
            keys.clone().map(|key| self.distance(self.key(key), value)).fold(0.0, f64::max);
        if self.0.interpolation != Interpolation::CubicSpline {
            return at_keys;
        }
        let swing = |next: usize| {
            let span = f64::from(self.0.times[next]) - f64::from(self.0.times[next - 1]);
            (self.raw(3 * next - 1).length() + self.raw(3 * next).length()) * span
        };
        at_keys + keys.skip(1).map(swing).fold(0.0, f64::max)
    }

    pub fn distance(self, a: DVec4, b: DVec4) -> f64 {
        a.distance(self.align(b, a))
    }

    /// `value`, or for a rotation whichever of its two signs is nearer to `reference`.
    pub fn align(self, value: DVec4, reference: DVec4) -> DVec4 {
        if self.is_rotation() && value.dot(reference) < 0.0 { -value } else { value }
    }

    fn key(self, key: usize) -> DVec4 {
        let value = self.raw(if self.0.interpolation == Interpolation::CubicSpline {
            3 * key + 1
        } else {
            key
        });
        if self.is_rotation() { value.normalize() } else { value }
    }

    fn raw(self, index: usize) -> DVec4 {
        Vec4::from(self.0.values[index]).as_dvec4()
    }
}

fn slerp(from: DVec4, to: DVec4, t: f64) -> DVec4 {
    let to = if from.dot(to) < 0.0 { -to } else { to };
    let cosine = from.dot(to);
    // Under half a degree apart, the chord follows the arc to a part in a billion.
    if cosine > 0.999_99 {
        return from.lerp(to, t).normalize();
    }
    let angle = cosine.acos();
    (from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()).normalize()
}
