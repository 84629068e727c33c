//! Decoding a model's images, with the mipmaps that keep a distant crowd from sparkling.

use std::{borrow::Cow, collections::BTreeMap, io::Cursor};

use bevy::{
    asset::{RenderAssetUsages, uuid::Uuid},
    image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use image::{DynamicImage, ImageReader};

use super::{
    error::{Allowance, Result, fault, within},
    file::File,
    schema::{Sampler, Texture},
};
use crate::Limit;

/// Every adapter takes a texture this wide. Larger ones are scaled down.
const LONGEST_SIDE: u32 = 4096;
const TEXELS: Limit = Limit { max: 1 << 28, unit: "texels" };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Srgb,
    Linear,
}

/// The textures that materials have asked for so far.
pub struct Textures<'a> {
    file: &'a File<'a>,
    known: BTreeMap<(usize, Encoding), Option<Handle<Image>>>,
    texels: Allowance,
    pub images: Vec<(Handle<Image>, Image)>,
    pub warnings: Vec<String>,
}

impl<'a> Textures<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        let texels = Allowance::new(TEXELS);
        Self { file, known: default(), texels, images: default(), warnings: default() }
    }

    /// A texture that cannot be decoded leaves a warning, since the model is still worth seeing.
    pub fn get(&mut self, index: usize, encoding: Encoding) -> Option<Handle<Image>> {
        if let Some(known) = self.known.get(&(index, encoding)) {
            return known.clone();
        }
        let textures = &self.file.document.textures;
        let handle = match within(textures, "texture", index, |t| self.decode(t, encoding)) {
            Ok(image) => {
                let handle = Handle::from(Uuid::new_v4());
                self.images.push((handle.clone(), image));
                Some(handle)
            }
            Err(error) => {
                self.warnings.push(format!("{error}; drawn without it"));
                None
            }
        };
        self.known.insert((index, encoding), handle.clone());
        handle
    }

    fn decode(&self, texture: &Texture, encoding: Encoding) -> Result<Image> {
        let document = &self.file.document;
        let webp = texture.extensions.get("EXT_texture_webp").and_then(|webp| webp.source);
        let Some(source) = texture.source.or(webp) else {
            return Err(fault(
                texture.extensions.keys().next().map_or("has no image".into(), |name| {
                    format!("needs the extension {name:?}, which the viewer cannot decode")
                }),
            ));
        };
        let picture = within(&document.images, "image", source, |image| {
            let bytes = match (image.buffer_view, &image.uri) {
                (Some(view), _) => Cow::from(self.file.view(view)?),
                (None, uri) => self.file.fetch(uri.as_deref().unwrap_or_default())?.into(),
            };
            let damaged =
                |error| fault(format!("is not a whole PNG, JPEG or WebP image ({error})"));
            let reader =
                || ImageReader::new(Cursor::new(&*bytes)).with_guessed_format().map_err(fault);
            let (width, height) = reader()?.into_dimensions().map_err(damaged)?;
            self.texels.spend((width as usize).saturating_mul(height as usize))?;
            reader()?.decode().map_err(damaged)
        })?;
        let sampler = texture.sampler.and_then(|index| document.samplers.get(index));
        Ok(Image {
            sampler: convert(sampler.copied().unwrap_or_default()),
            ..mipmapped(picture, encoding)
        })
    }
}

fn mipmapped(picture: DynamicImage, encoding: Encoding) -> Image {
    let halve = |level: &DynamicImage| {
        let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
        (level.width().max(level.height()) > 1).then(|| level.thumbnail_exact(width, height))
    };
    let levels: Vec<_> = std::iter::successors(Some(picture.into_rgba8().into()), halve)
        .skip_while(|level| level.width().max(level.height()) > LONGEST_SIDE)
        .collect();
    let size = Extent3d { width: levels[0].width(), height: levels[0].height(), ..default() };
    let format = match encoding {
        Encoding::Srgb => TextureFormat::Rgba8UnormSrgb,
        Encoding::Linear => TextureFormat::Rgba8Unorm,
    };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    image.texture_descriptor.mip_level_count = levels.len() as u32;
    image.data = Some(levels.iter().map(DynamicImage::as_bytes).collect::<Vec<_>>().concat());
    image
}

fn convert(sampler: Sampler) -> ImageSampler {
    const NEAREST: u32 = 9728;
    let wrap = |code| match code {
        33071 => ImageAddressMode::ClampToEdge,
        33648 => ImageAddressMode::MirrorRepeat,
        _ => ImageAddressMode::Repeat,
    };
    let blocky = sampler.mag_filter == NEAREST;
    ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: wrap(sampler.wrap_s),
        address_mode_v: wrap(sampler.wrap_t),
        mag_filter: if blocky { ImageFilterMode::Nearest } else { ImageFilterMode::Linear },
        ..ImageSamplerDescriptor::linear()
    })
}
