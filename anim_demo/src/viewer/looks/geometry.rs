//! A primitive's triangles, bound to a character's matrices.

use std::ops::Range;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};

use super::{
    error::{Allowance, Result, fault},
    file::File,
    schema::Primitive,
};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    normal: Vec3,
    colour: Vec4,
    uvs: [Vec2; 2],
    /// The matrices that move it, and their weights, which add up to 1.
    pub influences: [(usize, f32); 4],
}

#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// What moves a primitive's vertices.
pub enum Binding {
    /// The joints that they name, which are these of a character's matrices.
    Skin(Range<usize>),
    /// One matrix, which turns triangles inside out if it mirrors.
    Rigid { matrix: usize, mirrors: bool },
}

impl Primitive {
    pub fn has_triangles(&self) -> bool {
        matches!(self.mode, None | Some(TRIANGLES..=FAN))
            && self.attributes.contains_key("POSITION")
    }

    pub fn has_joints(&self) -> bool {
        ["JOINTS_0", "WEIGHTS_0"].iter().all(|name| self.attributes.contains_key(*name))
    }
}

impl Geometry {
    /// Reads a primitive that [has triangles](Primitive::has_triangles).
    pub fn read(
        file: &File,
        primitive: &Primitive,
        binding: &Binding,
        corners: &Allowance,
    ) -> Result<Self> {
        file.refuse_required(&primitive.extensions)?;
        let count = file.count(primitive.attributes["POSITION"])?;
        let indices = primitive.indices.map(|indices| file.count(indices)).transpose()?;
        let corners_each = if primitive.mode.is_some_and(|mode| mode > TRIANGLES) { 3 } else { 1 };
        corners.spend(indices.unwrap_or(count).saturating_mul(corners_each).max(count).max(1))?;

        let mut vertices = vec![Vertex { colour: Vec4::ONE, ..default() }; count];
        let reader = &mut Attributes { file, primitive, vertices: &mut vertices };
        reader.fill("POSITION", |vertex, value| vertex.position = Vec3::from_array(value))?;
        reader.fill("NORMAL", |vertex, value| {
            vertex.normal = Vec3::from_array(value).normalize_or(Vec3::Y);
        })?;
        if primitive.attributes.get("COLOR_0").is_some_and(|&at| file.has_width::<3>(at)) {
            reader
                .fill("COLOR_0", |vertex, rgb| vertex.colour = Vec3::from_array(rgb).extend(1.0))?;
        } else {
            reader.fill("COLOR_0", |vertex, rgba| vertex.colour = Vec4::from_array(rgba))?;
        }
        reader.fill("TEXCOORD_0", |vertex, value| vertex.uvs[0] = Vec2::from_array(value))?;
        reader.fill("TEXCOORD_1", |vertex, value| vertex.uvs[1] = Vec2::from_array(value))?;
        let mut triangles = triangles(file, primitive, count)?;
        match *binding {
            Binding::Skin(ref matrices) => reader.bind(matrices)?,
            Binding::Rigid { matrix, mirrors } => {
                let influences = [1.0, 0.0, 0.0, 0.0].map(|weight| (matrix, weight));
                vertices.iter_mut().for_each(|vertex| vertex.influences = influences);
                triangles.iter_mut().filter(|_| mirrors).for_each(|corners| corners.reverse());
            }
        }
        let geometry = Self { vertices, triangles };
        Ok(if primitive.attributes.contains_key("NORMAL") { geometry } else { geometry.faceted() })
    }

    /// Gives each triangle its own corners and normal, as glTF asks where a file has no normals.
    fn faceted(self) -> Self {
        let facet = |corners: &[u32; 3]| {
            let corners = corners.map(|index| self.vertices[index as usize]);
            let [a, b, c] = corners.map(|corner| corner.position);
            let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
            corners.map(|corner| Vertex { normal, ..corner })
        };
        Self {
            vertices: self.triangles.iter().flat_map(facet).collect(),
            triangles: (0..self.triangles.len() as u32)
                .map(|n| [0, 1, 2].map(|i| 3 * n + i))
                .collect(),
        }
    }

    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|i| first + i)));
        self.vertices.extend(other.vertices);
    }

    /// The shortest run of a character's matrices that holds all those that move it.
    pub fn matrices(&self) -> Range<usize> {
        let used = self.vertices.iter().flat_map(|vertex| vertex.influences).map(|(at, _)| at);
        used.clone().min().unwrap_or(0)..used.max().map_or(0, |last| last + 1)
    }

    /// Its joint indices count from the first of [`Self::matrices`].
    pub fn mesh(&self) -> Mesh {
        let (vertices, first) = (&self.vertices, self.matrices().start);
        macro_rules! each {
            ($value:expr) => {
                vertices.iter().map($value).collect::<Vec<_>>()
            };
        }
        let joints = each!(|v| v.influences.map(|(matrix, _)| (matrix - first) as u16));
        let weights = each!(|v| v.influences.map(|(_, weight)| weight));
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, each!(|v| v.position))
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, each!(|v| v.normal))
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, each!(|v| v.colour))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, each!(|v| v.uvs[0]))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, each!(|v| v.uvs[1]))
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(joints),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
            .with_inserted_indices(Indices::U32(self.triangles.as_flattened().to_vec()))
    }
}

struct Attributes<'a> {
    file: &'a File<'a>,
    primitive: &'a Primitive,
    vertices: &'a mut [Vertex],
}

impl Attributes<'_> {
    /// Nothing, if the primitive does not have it.
    fn read<const N: usize>(&self, name: &str) -> Result<Vec<[f32; N]>> {
        let Some(&accessor) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        self.file.read(accessor, self.vertices.len()).map_err(|e| fault(format!("{name}: {e}")))
    }

    fn fill<const N: usize>(&mut self, name: &str, set: fn(&mut Vertex, [f32; N])) -> Result<()> {
        let values = self.read(name)?;
        self.vertices.iter_mut().zip(values).for_each(|(vertex, value)| set(vertex, value));
        Ok(())
    }

    /// The GPU blends four joints, so of eight it gets the heaviest.
    fn bind(&mut self, matrices: &Range<usize>) -> Result<()> {
        let joints = [self.read::<4>("JOINTS_0")?, self.read("JOINTS_1")?];
        let weights = [self.read::<4>("WEIGHTS_0")?, self.read("WEIGHTS_1")?];
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            let mut all: [_; 8] = std::array::from_fn(|i| {
                let of =
                    |sets: &[Vec<[f32; 4]>; 2]| sets[i / 4].get(index).map_or(0.0, |v| v[i % 4]);
                (of(&joints) as usize, of(&weights).max(0.0))
            });
            all.sort_by(|a, b| b.1.total_cmp(&a.1));
            if all[0].1 == 0.0 {
                all[0] = (0, 1.0);
            }
            let total: f32 = all[..4].iter().map(|(_, weight)| weight).sum();
            for (influence, (joint, weight)) in vertex.influences.iter_mut().zip(all) {
                // Exporters leave any joint at all beside a weight of zero.
                let joint = if weight > 0.0 { joint } else { all[0].0 };
                if joint >= matrices.len() {
                    let count = matrices.len();
                    return Err(fault(format!("names joint {joint}, and its skin has {count}")));
                }
                *influence = (matrices.start + joint, weight / total);
            }
        }
        Ok(())
    }
}

fn triangles(file: &File, primitive: &Primitive, vertices: usize) -> Result<Vec<[u32; 3]>> {
    let indices: Vec<u32> = match primitive.indices {
        // A float holds every index that the limit on corners allows.
        Some(at) => file.read(at, file.count(at)?)?.into_iter().map(|[i]| i as u32).collect(),
        None => (0..vertices as u32).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
        return Err(fault(format!("refers to vertex {index}, and has {vertices}")));
    }
    let runs = indices.windows(3);
    Ok(match primitive.mode {
        Some(STRIP) => {
            runs.enumerate().map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect()
        }
        Some(FAN) => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    })
}
