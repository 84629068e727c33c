//! The fields of glTF's JSON that the loader uses, under the specification's names.
//!
//! Leaving the rest undeclared is what lets a file load whatever its materials, images and
//! extensions hold. Names of enumerations stay strings for the same reason: an unknown one is an
//! error only where it is needed.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{error::Fault, limits};

/// An index, count or size. glTF lets a file spell 100 as `100.0` or `1e2`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = number as u32;
        if f64::from(whole) == number {
            Ok(Self(whole as usize))
        } else {
            Err(format!("{number:?} is not a whole number from 0 to {}", u32::MAX))
        }
    }
}

/// What every version of glTF has in common.
#[derive(Deserialize)]
pub struct Preamble<'a> {
    #[serde(borrow)]
    pub asset: Option<Asset<'a>>,
}

#[derive(Deserialize)]
pub struct Asset<'a> {
    /// A string, or a number in some version 1 files.
    #[serde(borrow)]
    pub version: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document<'a> {
    pub extensions_required: Vec<String>,
    #[serde(borrow)]
    pub buffers: Vec<Buffer<'a>>,
    pub buffer_views: Vec<View>,
    pub accessors: Vec<Accessor>,
    #[serde(deserialize_with = "limited_nodes")]
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer<'a> {
    #[serde(borrow)]
    pub uri: Option<Uri<'a>>,
    pub byte_length: Whole,
}

/// Borrowed where possible, since a data URI can be most of the file.
#[derive(Deserialize)]
pub struct Uri<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    #[serde(default)]
    pub extensions: Extensions,
}

/// Those of an accessor or a view.
#[derive(Default)]
pub struct Extensions {
    pub meshopt: Option<Box<Meshopt>>,
    /// The names of the others. Their contents are skipped.
    pub unknown: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Whole,
    pub count: Whole,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    /// Some exporters write `null` for a bound that is not finite.
    pub min: Option<Vec<Option<f32>>>,
    pub max: Option<Vec<Option<f32>>>,
    pub sparse: Option<Box<Sparse>>,
    #[serde(default)]
    pub extensions: Extensions,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIndices {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseValues {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
}

#[derive(Deserialize)]
pub struct Node {
    #[serde(default)]
    pub name: Name,
    #[serde(default)]
    pub children: Vec<Whole>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
}

#[derive(Deserialize)]
pub struct Mesh {
    #[serde(default)]
    pub primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub struct Attributes {
    #[serde(rename = "POSITION")]
    pub position: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    #[serde(default)]
    pub name: Name,
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
pub struct Animation {
    #[serde(default)]
    pub name: Name,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub struct Channel {
    pub sampler: Whole,
    pub target: Target,
}

#[derive(Deserialize)]
pub struct Target {
    pub node: Option<Whole>,
    pub path: String,
}

#[derive(Deserialize)]
pub struct Sampler {
    pub input: Whole,
    pub output: Whole,
    pub interpolation: Option<String>,
}

// A derived form, with `flatten`, would hold the contents of unknown extensions in memory.
impl<'de> Deserialize<'de> for Extensions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Extensions {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of extensions")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(name) = entries.next_key::<String>()? {
            if name == "KHR_meshopt_compression" || name == "EXT_meshopt_compression" {
                self.meshopt = entries.next_value()?;
            } else {
                entries.next_value::<IgnoredAny>()?;
                self.unknown.push(name);
            }
        }
        Ok(self)
    }
}

/// The name of a node, skin or clip, which is empty if the file gives none.
#[derive(Default, Deserialize)]
#[serde(try_from = "Option<String>")]
pub struct Name(pub String);

impl TryFrom<Option<String>> for Name {
    type Error = Fault;

    fn try_from(name: Option<String>) -> Result<Self, Fault> {
        let name = name.unwrap_or_default();
        limits::NAME_BYTES.check(name.len())?;
        Ok(Self(name))
    }
}

/// Applies the limit while parsing, because `{}` is a whole node and grows seventyfold in memory.
fn limited_nodes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Node>, D::Error> {
    struct Nodes;

    impl<'de> Visitor<'de> for Nodes {
        type Value = Vec<Node>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an array of nodes")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Node>, A::Error> {
            let mut nodes = Vec::new();
            while let Some(node) = items.next_element()? {
                nodes.push(node);
                limits::NODES.check(nodes.len()).map_err(Fault::from).map_err(de::Error::custom)?;
            }
            Ok(nodes)
        }
    }

    deserializer.deserialize_seq(Nodes)
}
