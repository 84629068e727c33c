//! Baking, blending, state machines and the crowd, through the library.

mod baking;
mod blending;
mod crowd;
mod fixtures;
mod guessing;
mod machines;
mod reference;
mod streaming;
