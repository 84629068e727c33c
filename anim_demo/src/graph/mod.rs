//! What characters play: layers of state machines, whose states are blend trees.

mod animator;
mod compile;
mod design;
mod guess;

pub use animator::{Animator, Parameters};
pub use compile::{Graph, GraphError};
pub use design::{BoneSet, Condition, Layer, Parameter, State, Transition, Tree};
pub use guess::{Repertoire, guess};
