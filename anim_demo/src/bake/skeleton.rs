//! The skeleton as the skinning kernel walks it.

use std::collections::HashMap;

use glam::{Affine3A, Vec3};

use super::hierarchy::{Hierarchy, RestBone, affine};
use crate::{
    rig::{Bone, BoneId, Channel, Joint, Layout, Local, Skeleton, Skin, Value},
    source::{Property, RestTransform, SourceJoint, SourceModel, SourceSkin},
};

pub(super) fn bake(model: &SourceModel, hierarchy: &Hierarchy, layout: &Layout) -> Skeleton {
    let places: HashMap<Channel, usize> = layout.places().collect();
    let bone = |(rest, id): (&RestBone, u32)| {
        let place = |property| {
            places.get(&Channel { bone: BoneId(id), property }).map(|&place| place as u32)
        };
        Bone {
            depth: rest.depth,
            parent: rest.parent.map(|parent| BoneId(parent as u32)),
            local: local(rest.rest, place),
        }
    };

    let (mut skins, mut joints) = (Vec::new(), Vec::new());
    for skin in &model.skins {
        let first = joints.len();
        joints.extend(skin.joints.iter().map(|source| Joint {
            inverse_bind: Affine3A::from_mat4(source.inverse_bind).to_cols_array_2d(),
            bone: hierarchy.bone(source.node),
            radius: radius(skin, source),
        }));
        skins.push(Skin { name: skin.name.clone(), matrices: first..joints.len() });
    }

    Skeleton {
        bones: hierarchy.bones.iter().zip(0..).map(bone).collect(),
        names: hierarchy.bones.iter().map(|bone| model.nodes[bone.node].name.clone()).collect(),
        skins,
        size: hierarchy.size as f32,
        joints,
    }
}

fn local(rest: RestTransform, place: impl Fn(Property) -> Option<u32>) -> Local {
    let places = [Property::Rotation, Property::Translation, Property::Scale].map(place);
    match rest {
        RestTransform::Parts { translation, rotation, scale } if places != [None; 3] => {
            // Exporters leave rounding noise in a scale of 1.
            let scaled = !scale.abs_diff_eq(Vec3::ONE, 2e-6);
            Local::Posed {
                rotation: places[0].map_or(Value::Fixed(rotation.to_array()), Value::Posed),
                translation: places[1].map_or(Value::Fixed(translation.to_array()), Value::Posed),
                scale: places[2]
                    .map(Value::Posed)
                    .or(scaled.then(|| Value::Fixed(scale.to_array()))),
            }
        }
        _ => Local::Fixed(affine(rest).as_affine3a().to_cols_array_2d()),
    }
}

/// The distance from the joint to the furthest corner of the box around the skin's meshes.
fn radius(skin: &SourceSkin, joint: &SourceJoint) -> f32 {
    let distance = |corner| joint.inverse_bind.transform_point3(corner).length();
    skin.mesh_corners().map(distance).fold(0.0, f32::max)
}
