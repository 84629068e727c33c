//! Version 1 of the format, as serde reads it. Files are kept for years: a later release may add to
//! what is accepted, but whatever is accepted here must keep its meaning.

use std::{fmt, marker::PhantomData};

use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

/// A name or a number, still as its text in the file, which gives its place.
pub type Leaf<'a> = &'a RawValue;

/// What every version has, whatever else is in it.
#[derive(Deserialize)]
#[serde(rename = "Graph")]
pub struct Header<'a> {
    #[serde(borrow)]
    pub version: Option<Leaf<'a>>,
}

#[derive(Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
pub struct Document<'a> {
    #[serde(borrow, rename = "version")]
    _version: Leaf<'a>,
    #[serde(default)]
    pub parameters: Entries<'a, Kind<'a>>,
    #[serde(default)]
    pub bone_sets: Entries<'a, Vec<Bones<'a>>>,
    pub layers: Vec<Layer<'a>>,
    #[serde(default)]
    pub crowd: Crowd<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Kind<'a> {
    Number {
        #[serde(borrow)]
        min: Leaf<'a>,
        max: Leaf<'a>,
        seconds: Option<Leaf<'a>>,
    },
    Choice(Vec<Leaf<'a>>),
    Flag,
    Trigger,
}

#[derive(Deserialize)]
pub enum Bones<'a> {
    All(#[serde(borrow)] Leaf<'a>),
    Branch(Leaf<'a>, Leaf<'a>),
    Joint(Leaf<'a>, Leaf<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layer<'a> {
    #[serde(borrow)]
    pub name: Leaf<'a>,
    pub bones: Option<Leaf<'a>>,
    pub weight: Option<Leaf<'a>>,
    pub additive: Option<Reference<'a>>,
    pub states: Vec<State<'a>>,
    #[serde(default)]
    pub transitions: Vec<Transition<'a>>,
}

#[derive(Deserialize)]
pub enum Reference<'a> {
    FirstFrame,
    RestPose,
    Pose(#[serde(borrow)] Leaf<'a>, Leaf<'a>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State<'a> {
    #[serde(borrow)]
    pub name: Leaf<'a>,
    pub play: Option<Tree<'a>>,
    pub looping: Option<bool>,
    pub speed: Option<Leaf<'a>>,
}

#[derive(Deserialize)]
pub enum Tree<'a> {
    Clip(#[serde(borrow)] Leaf<'a>),
    Blend(Vec<(Leaf<'a>, Tree<'a>)>),
    Space1D(Leaf<'a>, Vec<(Leaf<'a>, Leaf<'a>)>),
    Space2D(Leaf<'a>, Leaf<'a>, Vec<(Leaf<'a>, Leaf<'a>, Leaf<'a>)>),
    Mask(Leaf<'a>, Box<Tree<'a>>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition<'a> {
    /// A name, or a list of them.
    #[serde(borrow)]
    pub from: Option<Leaf<'a>>,
    pub to: Leaf<'a>,
    pub when: Vec<Condition<'a>>,
    pub fade: Option<Leaf<'a>>,
}

#[derive(Deserialize)]
pub enum Condition<'a> {
    Above(#[serde(borrow)] Leaf<'a>, Leaf<'a>),
    Below(Leaf<'a>, Leaf<'a>),
    Is(Leaf<'a>, Leaf<'a>),
    IsNot(Leaf<'a>, Leaf<'a>),
    On(Leaf<'a>),
    Off(Leaf<'a>),
    Finished,
    After(Leaf<'a>),
}

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub struct Crowd<'a> {
    #[serde(borrow, default)]
    pub travel: Entries<'a, Velocity<'a>>,
    pub fire_in: Option<Vec<Leaf<'a>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Velocity<'a> {
    #[serde(borrow)]
    pub forward: Option<Leaf<'a>>,
    pub right: Option<Leaf<'a>>,
}

/// A map in the file's order, with any repeated keys, so that they can be reported.
pub struct Entries<'a, V>(pub Vec<(Leaf<'a>, V)>);

impl<V> Default for Entries<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Entries<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<'a, V>(PhantomData<Entries<'a, V>>);

impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for EntriesVisitor<'a, V> {
    type Value = Entries<'a, V>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
    }
}
