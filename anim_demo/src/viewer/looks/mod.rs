//! The meshes and materials of a glTF file, merged into one mesh for each material.
//!
//! Every vertex is skinned. A rigid part, such as a sword, gets a skin of one joint at its own node,
//! so it follows that node and all above it, and culling allows for its size.

mod error;
mod file;
mod geometry;
mod material;
mod schema;
mod texture;

use std::{collections::BTreeMap, ops::Range, path::Path};

use bevy::prelude::*;

use crate::{
    Limit,
    blend::pose_clip,
    import::{Accessors, Buffers, Container},
    rig::Rig,
    source::{SourceJoint, SourceModel, SourceSkin},
};
pub use error::LooksError;
use error::{Allowance, Result, fault, within};
use file::File;
use geometry::{Binding, Geometry, Vertex};
use schema::Document;
use texture::Textures;

/// The corners of a model's triangles, or its vertices if those are more. Meshes count once for each node.
const CORNERS: Limit = Limit { max: 1 << 23, unit: "corners of triangles" };
/// A vertex names its matrices in 16 bits.
const MOST_MATRICES: usize = 1 << 16;

/// How a model looks.
pub struct Looks {
    surfaces: Vec<(Geometry, StandardMaterial)>,
    images: Vec<(Handle<Image>, Image)>,
    /// Their matrices follow those of the file's own skins.
    rigid_skins: Vec<SourceSkin>,
    /// What had to be left out, a line for each.
    pub warnings: Vec<String>,
}

/// All of a model that has one material, among an app's assets.
pub(super) struct Part {
    pub mesh: Handle<Mesh>,
    pub material: Handle<StandardMaterial>,
    /// Those of a character's matrices that the mesh's joint indices count through.
    pub matrices: Range<usize>,
}

impl Looks {
    /// Reads a `.gltf` or `.glb` file's bytes. Other files that it names are looked for from `folder`.
    pub fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        let container = Container::parse(bytes)?;
        let data = container.document()?;
        let accessors = Accessors::new(&data, Buffers::new(&data, container.binary, folder));
        let file = &File::parse(container.json, accessors)?;
        let mut merger = Merger::new(file);
        for (index, mirrors) in shown_nodes(&file.document) {
            within(&file.document.nodes, "node", index, |_| merger.add(index, mirrors))?;
        }
        let Merger { mut by_material, rigid_skins, skipped, .. } = merger;
        by_material.retain(|_, geometry| !geometry.triangles.is_empty());
        if by_material.is_empty() {
            return Err(fault("has no triangles to draw; it can still run without `view`"));
        }

        let (mut textures, mut surfaces) = (Textures::new(file), Vec::new());
        for (index, geometry) in by_material {
            let convert = |material| Ok(material::convert(material, &mut textures));
            let material =
                index.map(|at| within(&file.document.materials, "material", at, convert));
            let plain = || StandardMaterial::from(Color::srgb(0.8, 0.8, 0.8));
            surfaces.push((geometry, material.transpose()?.unwrap_or_else(plain)));
        }
        let Textures { images, mut warnings, .. } = textures;
        warnings.extend(skipped.then(|| "its points and lines are not drawn".to_owned()));
        Ok(Self { surfaces, images, rigid_skins, warnings })
    }

    /// Whether the model must be baked with [`Self::add_rigid_skins`] to be drawn.
    pub fn has_rigid_parts(&self) -> bool {
        !self.rigid_skins.is_empty()
    }

    /// Gives each rigid part of `model`, which is from the same file, a skinning matrix.
    pub fn add_rigid_skins(&self, model: &mut SourceModel) {
        let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.node);
        let inner = joints.chain(model.nodes.iter().filter_map(|node| node.parent));
        let inner: std::collections::BTreeSet<_> = inner.collect();
        for node in self.rigid_skins.iter().map(|skin| skin.joints[0].node) {
            // A mesh is often named after its joint, and a graph that says the name means the joint.
            if !inner.contains(&node) {
                model.nodes[node].name.clear();
            }
        }
        model.skins.extend_from_slice(&self.rigid_skins);
    }

    /// The matrices that drawing one character sends to the GPU.
    pub fn matrices(&self) -> usize {
        self.surfaces.iter().map(|(geometry, _)| geometry.matrices().len()).sum()
    }

    /// The lowest and highest corners of a box around the model at rest, in its own units.
    pub fn bounds(&self, rig: &Rig) -> [Vec3; 2] {
        let matrices = pose_clip(rig, rig.rest_clip(), 0.0);
        let place = |vertex: &Vertex| {
            let pull = |(at, weight): (usize, f32)| {
                matrices[at].transform_point3(vertex.position) * weight
            };
            vertex.influences.into_iter().map(pull).sum::<Vec3>()
        };
        corners(self.surfaces.iter().flat_map(|(geometry, _)| &geometry.vertices).map(place))
    }

    pub(super) fn into_parts(self, world: &mut World) -> Vec<Part> {
        for (handle, image) in self.images {
            let mut images = world.resource_mut::<Assets<Image>>();
            images.insert(&handle, image).expect("a UUID names an asset for good");
        }
        let part = |(geometry, material): (Geometry, StandardMaterial)| {
            let mut mesh = geometry.mesh();
            if material.normal_map_texture.is_some() {
                // Without tangents, Bevy leaves the normal map out.
                _ = mesh.generate_tangents();
            }
            let (mesh, material) = (world.add_asset(mesh), world.add_asset(material));
            Part { mesh, material, matrices: geometry.matrices() }
        };
        self.surfaces.into_iter().map(part).collect()
    }
}

/// Gathers the nodes' meshes.
struct Merger<'a> {
    file: &'a File<'a>,
    /// Each of the file's skins, as its part of a character's matrices.
    skins: Vec<Range<usize>>,
    rigid_skins: Vec<SourceSkin>,
    by_material: BTreeMap<Option<usize>, Geometry>,
    corners: Allowance,
    skipped: bool,
}

impl<'a> Merger<'a> {
    fn new(file: &'a File<'a>) -> Self {
        let skins = file.document.skins.iter().scan(0..0, |last, skin| {
            *last = last.end..last.end + skin.joints.len();
            Some(last.clone())
        });
        Self {
            file,
            skins: skins.collect(),
            rigid_skins: Vec::new(),
            by_material: BTreeMap::new(),
            corners: Allowance::new(CORNERS),
            skipped: false,
        }
    }

    fn add(&mut self, node: usize, mirrors: bool) -> Result<()> {
        let document = &self.file.document;
        let schema::Node { mesh: Some(mesh), skin, .. } = document.nodes[node] else {
            return Ok(());
        };
        let skin =
            skin.map(|at| within(&self.skins, "skin", at, |skin| Ok(skin.clone()))).transpose()?;
        let matrix = self.skins.last().map_or(0, |last| last.end) + self.rigid_skins.len();
        if matrix >= MOST_MATRICES {
            return Err(fault(format!(
                "takes the model past {MOST_MATRICES} joints and rigid parts"
            )));
        }
        let mut rigid = Vec::new();
        within(&document.meshes, "mesh", mesh, |mesh| {
            for (index, primitive) in mesh.primitives.iter().enumerate() {
                if !primitive.has_triangles() {
                    self.skipped = true;
                    self.corners.spend(1)?;
                    continue;
                }
                let skin = skin.clone().filter(|_| primitive.has_joints());
                let binding = skin.map_or(Binding::Rigid { matrix, mirrors }, Binding::Skin);
                let geometry = within(&mesh.primitives, "primitive", index, |primitive| {
                    Geometry::read(self.file, primitive, &binding, &self.corners)
                })?;
                if let Binding::Rigid { .. } = binding {
                    rigid.extend(geometry.vertices.iter().map(|vertex| vertex.position));
                }
                self.by_material.entry(primitive.material).or_default().append(geometry);
            }
            Ok(())
        })?;
        if !rigid.is_empty() {
            self.rigid_skins.push(SourceSkin {
                name: String::new(),
                joints: vec![SourceJoint { node, inverse_bind: Mat4::IDENTITY }],
                mesh_bounds: Some(corners(rigid)),
            });
        }
        Ok(())
    }
}

/// The nodes of the file's scene, or all if it has none, and whether each is mirrored at rest.
fn shown_nodes(document: &Document) -> BTreeMap<usize, bool> {
    let roots = document.scenes.get(document.scene).map_or_else(
        || {
            let children: std::collections::BTreeSet<_> =
                document.nodes.iter().flat_map(|node| &node.children).collect();
            (0..document.nodes.len()).filter(|node| !children.contains(node)).collect()
        },
        |scene| scene.nodes.clone(),
    );
    let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
    let mut shown = BTreeMap::new();
    while let Some((index, above)) = pending.pop() {
        let node = document.nodes.get(index);
        let volume = node.map_or(1.0, |node| match node.matrix {
            Some(matrix) => Mat4::from_cols_array(&matrix).determinant(),
            None => node.scale.iter().flatten().product(),
        });
        let mirrors = above != (volume < 0.0);
        if shown.insert(index, mirrors).is_none() {
            pending.extend(node.iter().flat_map(|node| &node.children).map(|&at| (at, mirrors)));
        }
    }
    shown
}

fn corners(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    let empty = [Vec3::INFINITY, Vec3::NEG_INFINITY];
    points.into_iter().fold(empty, |[low, high], point| [low.min(point), high.max(point)])
}
