//! Gathers shapes into one skinned mesh.

use std::{collections::HashMap, rc::Rc};

use glam::Vec3;

use crate::{
    pose::Pose,
    shape::{Colour, Shape},
    skeleton::Skeleton,
    skin::{Influences, Skin},
};

/// One vertex, in model space.
#[derive(Clone, Copy)]
pub struct Vertex {
    /// In metres.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// The base colour.
    pub colour: Colour,
    /// The joints that move it.
    pub influences: Influences,
}

/// Triangles bound to a skeleton.
pub struct Mesh {
    skeleton: Rc<Skeleton>,
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// Indices into `vertices`, anticlockwise from outside.
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    /// An empty mesh.
    pub fn new(skeleton: Rc<Skeleton>) -> Self {
        Self { skeleton, vertices: Vec::new(), triangles: Vec::new() }
    }

    /// Adds a drafted shape.
    pub fn add(&mut self, skin: Skin, shape: Shape) {
        let normals = shape.normals();
        // A point gets a vertex for each colour that meets there, so that colours have crisp edges.
        let mut made = HashMap::new();
        for face in &shape.faces {
            self.triangles.push(face.corners.map(|point| {
                *made.entry((point, face.colour)).or_insert_with(|| {
                    let (position, normal) = (shape.points[point], normals[point]);
                    let influences = skin.influences(&self.skeleton, position);
                    self.vertices.push(Vertex {
                        position,
                        normal,
                        colour: face.colour,
                        influences,
                    });
                    self.vertices.len() - 1
                })
            }));
        }
    }

    /// Adds the mirror image of everything so far, bound to the joints of the right side.
    pub fn mirror(&mut self) {
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let (vertices, triangles) = (self.vertices.len(), self.triangles.len());
        self.vertices.extend_from_within(..);
        self.triangles.extend_from_within(..);
        for vertex in &mut self.vertices[vertices..] {
            vertex.position *= flip;
            vertex.normal *= flip;
            for (joint, _) in &mut vertex.influences {
                *joint = self.skeleton.mirrored(*joint);
            }
        }
        for triangle in &mut self.triangles[triangles..] {
            let [a, b, c] = triangle.map(|corner| corner + vertices);
            *triangle = [a, c, b];
        }
    }

    /// The vertices after skinning a mesh that is in the pose `from` into the pose `to`.
    pub fn skinned(&self, from: &Pose, to: &Pose) -> Vec<Vertex> {
        let matrix = |id| to.global(id).matrix() * from.global(id).matrix().inverse();
        let matrices: Vec<_> = self.skeleton.ids().map(matrix).collect();
        let skin = |vertex: &Vertex| {
            let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
            for (joint, weight) in vertex.influences {
                position += matrices[joint.index()].transform_point3(vertex.position) * weight;
                normal += matrices[joint.index()].transform_vector3(vertex.normal) * weight;
            }
            Vertex { position, normal: normal.normalize(), ..*vertex }
        };
        self.vertices.iter().map(skin).collect()
    }
}
