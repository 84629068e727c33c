//! Coloured surfaces, lofted through rings.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::pose::{Angles, rotation};

/// A colour written as `0xRRGGBB`, in sRGB.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Colour(pub u32);

impl Colour {
    /// Red, green and blue in linear light, as glTF wants them.
    pub fn linear(self) -> [f32; 3] {
        let [_, channels @ ..] = self.0.to_be_bytes();
        channels.map(|byte| match f32::from(byte) / 255.0 {
            dark if dark <= 0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        })
    }
}

/// A cross-section: its centre, its half width and half depth, and the colour from it to the next.
///
/// A ring of no size is a point, which closes the surface.
pub type Ring = ([f32; 3], [f32; 2], Colour);

/// The outline of a ring.
#[derive(Clone, Copy)]
pub enum Outline {
    /// An ellipse with this many sides.
    Round(usize),
    /// A box with rounded corners and this many sides.
    Boxy(usize),
}

impl Outline {
    fn sides(self) -> usize {
        let (Self::Round(sides) | Self::Boxy(sides)) = self;
        sides
    }

    /// The point at `angle` on the outline of unit size.
    fn point(self, angle: f32) -> Vec2 {
        let point = Vec2::from_angle(angle);
        match self {
            Self::Round(_) => point,
            Self::Boxy(_) => point / point.abs().powf(3.2).element_sum().powf(1.0 / 3.2),
        }
    }
}

/// A triangle of one colour, anticlockwise from outside.
pub struct Face {
    /// Indices into [`Shape::points`].
    pub corners: [usize; 3],
    /// Its colour.
    pub colour: Colour,
}

/// A smooth surface in model space.
#[derive(Default)]
pub struct Shape {
    /// Shared between faces, even where their colours differ.
    pub points: Vec<Vec3>,
    /// The triangles.
    pub faces: Vec<Face>,
}

impl Shape {
    /// Lofts through level rings, listed upward or downward.
    pub fn stack(outline: Outline, rings: &[Ring]) -> Self {
        let rise = rings[rings.len() - 1].0[1] - rings[0].0[1];
        Self::loft(outline, rings, |_| Vec3::Y * rise.signum(), |_, colour| colour)
    }

    /// Lofts through rings that face along the path of their centres.
    pub fn tube(outline: Outline, rings: &[Ring]) -> Self {
        Self::loft(outline, rings, |ring| tangent(rings, ring), |_, colour| colour)
    }

    /// A tube that runs towards +Z, whose lowest third takes the `belly` colours in turn.
    pub fn bellied_tube(outline: Outline, rings: &[Ring], belly: &[Colour]) -> Self {
        let paint = |(ring, around): (usize, Vec2), colour| {
            if around.y < -0.6 { belly[ring % belly.len()] } else { colour }
        };
        Self::loft(outline, rings, |ring| tangent(rings, ring), paint)
    }

    /// A closed lump that has the same outline from above and from the side.
    pub fn blob(outline: Outline, centre: [f32; 3], radii: [f32; 3], colour: Colour) -> Self {
        let ([x, y, z], [width, height, depth]) = (centre, radii);
        let bands = outline.sides() / 2;
        let ring = |band| {
            let profile = outline.point(PI * band as f32 / bands as f32);
            let girth = if band % bands == 0 { 0.0 } else { profile.y };
            ([x, y + height * profile.x, z], [width * girth, depth * girth], colour)
        };
        Self::stack(outline, &(0..=bands).map(ring).collect::<Vec<_>>())
    }

    /// A sheet with two sides, fanned from `hub` to each point of `edge`.
    pub fn sheet(hub: [f32; 3], edge: &[[f32; 3]], colour: Colour) -> Self {
        let mut shape = Self::default();
        for [a, b] in [[0, 1], [1, 0]] {
            let first = shape.points.len();
            shape.points.extend([hub].iter().chain(edge).copied().map(Vec3::from));
            let face = |i| Face { corners: [first, first + i + a, first + i + b], colour };
            shape.faces.extend((1..edge.len()).map(face));
        }
        shape
    }

    /// Turns the shape about the middle of its points.
    pub fn turned(mut self, angles: Angles) -> Self {
        let middle = self.points.iter().sum::<Vec3>() / self.points.len() as f32;
        for point in &mut self.points {
            *point = middle + rotation(angles) * (*point - middle);
        }
        self
    }

    /// A unit normal for each point.
    pub fn normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.points.len()];
        for Face { corners, .. } in &self.faces {
            for i in 0..3 {
                let [at, next, last] = [0, 1, 2].map(|step| self.points[corners[(i + step) % 3]]);
                let (a, b) = (next - at, last - at);
                // Weighting by angle makes the result independent of how quads were split.
                let angle = a.cross(b).length().atan2(a.dot(b));
                sums[corners[i]] += a.cross(b).normalize() * angle;
            }
        }
        sums.into_iter().map(Vec3::normalize).collect()
    }

    /// `paint` gets a band's index, a direction around the ring and the band's own colour.
    fn loft(
        outline: Outline,
        rings: &[Ring],
        facing: impl Fn(usize) -> Vec3,
        paint: impl Fn((usize, Vec2), Colour) -> Colour,
    ) -> Self {
        let sides = outline.sides();
        let around = |side: f32| outline.point(TAU * side / sides as f32);
        let mut shape = Self::default();
        let mut across = Vec3::X;
        let mut loops: Vec<Vec<usize>> = Vec::new();
        for (ring, &(centre, radii, _)) in rings.iter().enumerate() {
            // Carrying the last ring's axis forward keeps a curved tube from twisting.
            across = across.reject_from_normalized(facing(ring)).normalize();
            let deep = facing(ring).cross(across);
            let first = shape.points.len();
            let count = if radii == [0.0; 2] { 1 } else { sides };
            shape.points.extend((0..count).map(|side| {
                let point = around(side as f32) * Vec2::from(radii);
                Vec3::from(centre) + across * point.x + deep * point.y
            }));
            loops.push((0..=sides).map(|side| first + side % count).collect());
        }
        for (band, [near, far]) in loops.array_windows().enumerate() {
            for side in 0..sides {
                let colour = paint((band, around(side as f32 + 0.5)), rings[band].2);
                let [a, b, c, d] = [near[side], near[side + 1], far[side + 1], far[side]];
                let halves = [(a != b).then_some([a, b, c]), (c != d).then_some([a, c, d])];
                let faces = halves.into_iter().flatten().map(|corners| Face { corners, colour });
                shape.faces.extend(faces);
            }
        }
        shape
    }
}

/// The direction of the path through the rings' centres, at one of them.
fn tangent(rings: &[Ring], ring: usize) -> Vec3 {
    let [before, at, after] = [ring.saturating_sub(1), ring, (ring + 1).min(rings.len() - 1)]
        .map(|ring| Vec3::from(rings[ring].0));
    ((at - before).normalize_or_zero() + (after - at).normalize_or_zero()).normalize()
}
