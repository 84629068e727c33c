//! The numbers that steer a character through its graph.

use std::ops::{Index, IndexMut};

use bevy_ecs::component::Component;

/// An index into a character's [`Parameters`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter(pub u8);

/// The numbers that a character's graph reads.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameters([f32; Self::COUNT]);

impl Parameters {
    /// How many a character has.
    pub const COUNT: usize = 32;
}

impl Index<Parameter> for Parameters {
    type Output = f32;

    fn index(&self, parameter: Parameter) -> &f32 {
        &self.0[usize::from(parameter.0)]
    }
}

impl IndexMut<Parameter> for Parameters {
    fn index_mut(&mut self, parameter: Parameter) -> &mut f32 {
        &mut self.0[usize::from(parameter.0)]
    }
}

/// A parameter as a graph file declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    /// What the file calls it.
    pub name: String,
    /// Where a character keeps it.
    pub id: Parameter,
    /// The values that it takes.
    pub kind: Kind,
}

/// The values that a parameter takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Any in a range.
    Number {
        /// The lowest.
        min: f32,
        /// The highest, which is above `min`.
        max: f32,
        /// How long a character of the crowd takes to go from one to the other.
        seconds: f32,
    },
    /// The index of one of these options.
    Choice(Vec<String>),
    /// 1 while it is on, and otherwise 0.
    Flag,
    /// A flag that is on for one frame at a time.
    Trigger,
}
