//! glTF's materials as Bevy's.

use bevy::{math::Affine2, mesh::UvChannel, prelude::*, render::render_resource::Face};

use super::{
    schema::{Material, TextureUse},
    texture::{Encoding, Textures},
};

pub fn convert(material: &Material, textures: &mut Textures) -> StandardMaterial {
    let glossy = material.extensions.glossy.as_ref();
    let pbr = glossy.unwrap_or(&material.pbr_metallic_roughness);
    let strength = material.extensions.emissive.as_ref().and_then(|e| e.emissive_strength);
    let uses = [
        (&pbr.base_color_texture, Encoding::Srgb),
        (&pbr.metallic_roughness_texture, Encoding::Linear),
        (&material.normal_texture, Encoding::Linear),
        (&material.occlusion_texture, Encoding::Linear),
        (&material.emissive_texture, Encoding::Srgb),
    ];
    let [base, metal, normal, occlusion, emissive] = uses.map(|(used, encoding)| {
        let second_set = used.as_ref().is_some_and(|used| used.tex_coord == 1);
        let image = used.as_ref().and_then(|used| textures.get(used.index, encoding));
        (image, if second_set { UvChannel::Uv1 } else { UvChannel::Uv0 })
    });
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(pbr.base_color_factor.unwrap_or([1.0; 4])).into(),
        base_color_texture: base.0,
        base_color_channel: base.1,
        metallic: pbr.metallic_factor.unwrap_or(if glossy.is_some() { 0.0 } else { 1.0 }),
        perceptual_roughness: pbr.roughness_factor.unwrap_or(1.0),
        metallic_roughness_texture: metal.0,
        metallic_roughness_channel: metal.1,
        normal_map_texture: normal.0,
        normal_map_channel: normal.1,
        occlusion_texture: occlusion.0,
        occlusion_channel: occlusion.1,
        emissive: LinearRgba::from_vec3(
            Vec3::from(material.emissive_factor) * strength.unwrap_or(1.0),
        ),
        emissive_texture: emissive.0,
        emissive_channel: emissive.1,
        // Bevy has one for all of a material's textures.
        uv_transform: uses.iter().find_map(|(used, _)| used.as_ref()).map_or(default(), transform),
        alpha_mode: match &*material.alpha_mode {
            "MASK" => AlphaMode::Mask(material.alpha_cutoff.unwrap_or(0.5)),
            "BLEND" => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        double_sided: material.double_sided,
        cull_mode: (!material.double_sided).then_some(Face::Back),
        unlit: material.extensions.unlit.is_some(),
        ..default()
    }
}

fn transform(used: &TextureUse) -> Affine2 {
    let Some(transform) = &used.extensions.transform else { return Affine2::IDENTITY };
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into())
}
