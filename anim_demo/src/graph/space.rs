//! Blend spaces: from parameters to a weight for each clip.

use arrayvec::ArrayVec;
use glam::Vec2;

use super::{Parameter, Parameters, design::clamp_share, limits::SPACE_CLIPS, machine::TimedClip};

/// Two clips of a plane are at least this share of its width apart.
const LEAST_GAP: f32 = 1e-4;

#[derive(Debug)]
pub(super) enum Space {
    /// At least one point, in increasing order.
    Line(Parameter, Vec<(f32, TimedClip)>),
    Plane(Plane),
}

/// Gradient bands: a clip's weight falls evenly from its own point to each of the others, and the
/// lowest of these counts. No triangles are needed, so any layout works and a symmetric one stays so.
#[derive(Debug)]
pub(super) struct Plane {
    axes: [Parameter; 2],
    /// The box around the points, which is mapped to the unit square.
    corner: Vec2,
    size: Vec2,
    points: Vec<Point>,
}

#[derive(Debug)]
struct Point {
    at: Vec2,
    clip: TimedClip,
    /// The slope of its weight towards each other point, steepest first.
    slopes: Vec<Vec2>,
}

fn check_points(count: usize, finite: bool) -> Result<(), String> {
    SPACE_CLIPS.check(count)?;
    let fault = "a blend space needs one or more clips, at finite positions";
    if count > 0 && finite { Ok(()) } else { Err(fault.into()) }
}

impl Space {
    pub fn line(axis: Parameter, mut points: Vec<(f32, TimedClip)>) -> Result<Self, String> {
        check_points(points.len(), points.iter().all(|(at, _)| at.is_finite()))?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        match points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("a blend space has two clips at {}", pair[0].0)),
            None => Ok(Self::Line(axis, points)),
        }
    }

    pub fn plane(axes: [Parameter; 2], points: &[(Vec2, TimedClip)]) -> Result<Self, String> {
        check_points(points.len(), points.iter().all(|(at, _)| at.is_finite()))?;
        let places = || points.iter().map(|(at, _)| *at);
        let corner = places().fold(Vec2::INFINITY, Vec2::min);
        let size = places().fold(Vec2::NEG_INFINITY, Vec2::max) - corner;
        let mut plane = Plane { axes, corner, size, points: Vec::new() };
        for (index, &(own, clip)) in points.iter().enumerate() {
            let (at, mut slopes) = (plane.locate(own), Vec::new());
            for (_, other) in places().enumerate().filter(|(other, _)| *other != index) {
                let gap = plane.locate(other) - at;
                if gap.length() < LEAST_GAP {
                    return Err(format!("a blend space has two clips at ({}, {})", own.x, own.y));
                }
                slopes.push(-gap / gap.length_squared());
            }
            slopes.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
            plane.points.push(Point { at, clip, slopes });
        }
        Ok(Self::Plane(plane))
    }

    /// The most clips that play at once.
    pub fn most_clips(&self) -> usize {
        match self {
            Self::Line(..) => 2,
            Self::Plane(plane) => plane.points.len(),
        }
    }

    /// Visits each clip that has any weight. The weights add up to 1.
    #[inline(always)]
    pub fn mix(&self, parameters: &Parameters, mut visit: impl FnMut(TimedClip, f32)) {
        match self {
            Self::Line(axis, points) => {
                let value = parameters[*axis];
                let above = points.iter().take_while(|(at, _)| *at <= value).count();
                let ((from, low), (to, high)) =
                    (points[above.saturating_sub(1)], points[above.min(points.len() - 1)]);
                let share = if from < to { (value - from) / (to - from) } else { 0.0 };
                if share < 1.0 {
                    visit(low, 1.0 - share);
                }
                if share > 0.0 {
                    visit(high, share);
                }
            }
            Self::Plane(plane) => {
                plane.mix(parameters).iter().for_each(|&(clip, weight)| visit(*clip, weight));
            }
        }
    }

    /// The seconds of one cycle: the mean length of the clips, by weight. Still poses have no say.
    #[inline(always)]
    pub fn cycle(&self, parameters: &Parameters) -> f32 {
        let (mut seconds, mut weights) = (0.0, 0.0);
        self.mix(parameters, |clip, weight| {
            seconds += clip.duration * weight;
            weights += if clip.duration > 0.0 { weight } else { 0.0 };
        });
        if weights > 0.0 { seconds / weights } else { 0.0 }
    }
}

impl Plane {
    /// The nearest place in the unit square. An axis of no length gives 0.
    fn locate(&self, values: Vec2) -> Vec2 {
        ((values - self.corner) / self.size).map(clamp_share)
            * Vec2::from(self.size.cmpgt(Vec2::ZERO))
    }

    fn mix(&self, parameters: &Parameters) -> ArrayVec<(&TimedClip, f32), { SPACE_CLIPS.max }> {
        /// Rounding leaves this much of a clip at its neighbour's point.
        const NOISE: f32 = 1e-6;
        let place = self.locate(Vec2::from(self.axes.map(|axis| parameters[axis])));
        let (mut playing, mut total) = (ArrayVec::new(), 0.0);
        for point in &self.points {
            let lower = |weight: f32, slope: &Vec2| {
                Some(weight.min(1.0 + slope.dot(place - point.at))).filter(|&left| left > NOISE)
            };
            if let Some(weight) = point.slopes.iter().try_fold(1.0, lower) {
                playing.push((&point.clip, weight));
                total += weight;
            }
        }
        // The nearest point has at least a half, so the total is never zero.
        playing.iter_mut().for_each(|(_, weight)| *weight /= total);
        playing
    }
}
