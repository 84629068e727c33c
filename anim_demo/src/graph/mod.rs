//! What characters play: layers of state machines, whose states are blend trees.
//!
//! A graph is read from a [`GraphFile`], which [`guess`] can write for any model, or is built in code
//! from [`Layer`]s. An [`Animator`] plays it, and a [`Driver`] sets its [`Parameters`] for a crowd.

mod animator;
mod compile;
mod design;
mod driver;
mod file;
mod guess;
mod habits;
pub mod limits;
mod machine;
mod names;
mod parameters;
mod space;

pub use animator::{Animator, FADING};
pub use compile::GraphError;
pub use design::{Additive, BoneSet, Condition, Layer, State, Transition, Tree, Weight};
pub use driver::Driver;
pub use file::{FileError, GraphFile};
pub use guess::{Repertoire, guess};
pub use habits::Habits;
pub use machine::Graph;
pub use parameters::{Declared, Kind, Parameter, Parameters};
