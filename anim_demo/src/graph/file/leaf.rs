//! Reading names and numbers, and looking names up.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{error::Mistake, syntax::Leaf};
use crate::{
    Limit,
    graph::names::{nearest, quoted},
    limit::PastLimit,
};

pub type Checked<'a, T> = Result<T, Mistake<'a>>;

/// A parameter's value, or a position in a blend space.
pub const VALUE: RangeInclusive<f32> = -1e6..=1e6;
/// A time, or the weight of a part of a blend.
pub const AMOUNT: RangeInclusive<f32> = 0.0..=1e6;
pub const SHARE: RangeInclusive<f32> = 0.0..=1.0;

pub fn name(leaf: Leaf<'_>) -> Checked<'_, String> {
    leaf.into_rust().map_err(|_| Mistake::at(leaf, "expected a name in double quotes"))
}

pub fn is_name(leaf: Leaf<'_>) -> bool {
    leaf.into_rust::<String>().is_ok()
}

pub fn number(leaf: Leaf<'_>, range: RangeInclusive<f32>) -> Checked<'_, f32> {
    leaf.into_rust().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        Mistake::at(leaf, format!("expected a number from {} to {}", range.start(), range.end()))
    })
}

pub fn number_or(
    leaf: Option<Leaf<'_>>,
    default: f32,
    range: RangeInclusive<f32>,
) -> Checked<'_, f32> {
    leaf.map_or(Ok(default), |leaf| number(leaf, range))
}

/// Refuses a list that is too long, at the place of its first item past the limit.
pub fn within<'a>(limit: Limit, mut places: impl Iterator<Item = Leaf<'a>>) -> Checked<'a, ()> {
    places.nth(limit.max).map_or(Ok(()), |leaf| Err(Mistake::at(leaf, PastLimit(limit))))
}

/// The names of one kind of thing, each with its index.
pub struct Names {
    /// Whose they are, and what, such as "the model" and "clip".
    owner: String,
    kind: &'static str,
    in_order: Vec<String>,
    /// Of the first to have each name.
    indices: HashMap<String, usize>,
}

impl Names {
    /// Names that may be empty or repeated.
    pub fn new(owner: impl Into<String>, kind: &'static str, names: Vec<String>) -> Self {
        let indices = names.iter().cloned().enumerate().rev().map(|(index, name)| (name, index));
        Self { owner: owner.into(), kind, indices: indices.collect(), in_order: names }
    }

    /// Names that the file gives, which must differ.
    pub fn declare<'a>(
        owner: impl Into<String>,
        kind: &'static str,
        limit: Limit,
        leaves: impl Iterator<Item = Leaf<'a>> + Clone,
    ) -> Checked<'a, Self> {
        within(limit, leaves.clone())?;
        let names = Self::new(owner, kind, leaves.clone().map(name).collect::<Result<_, _>>()?);
        for (index, (leaf, name)) in leaves.zip(&names.in_order).enumerate() {
            if names.indices[name] != index {
                let cause = format!("{} has more than one {kind} {}", names.owner, quoted(name));
                return Err(Mistake::at(leaf, cause));
            }
        }
        Ok(names)
    }

    pub fn in_order(&self) -> &[String] {
        &self.in_order
    }

    pub fn find<'a>(&self, leaf: Leaf<'a>) -> Checked<'a, usize> {
        let (Self { owner, kind, .. }, wanted) = (self, name(leaf)?);
        self.indices.get(&wanted).copied().ok_or_else(|| {
            let hint = match nearest(&wanted, self.in_order.iter().map(String::as_str)) {
                Some(known) => format!("; the nearest is {}", quoted(known)),
                None => format!(", nor any other {kind} with a name"),
            };
            Mistake::at(leaf, format!("{owner} has no {kind} {}{hint}", quoted(&wanted)))
        })
    }

    /// The index, if `leaf` is one and not a name. There are `count` to choose from.
    pub fn index<'a>(&self, leaf: Leaf<'a>, count: usize) -> Checked<'a, Option<usize>> {
        let Self { owner, kind, .. } = self;
        match leaf.into_rust::<usize>().ok() {
            Some(index) if index >= count => {
                let cause =
                    format!("{owner} has no {kind} {index}; it has {count}, numbered from 0");
                Err(Mistake::at(leaf, cause))
            }
            index => Ok(index),
        }
    }
}
