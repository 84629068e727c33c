//! Baking, blending, state machines, graph files and the crowd, through the library.

mod additive;
mod baking;
mod blending;
mod crowd;
mod driving;
mod files;
mod fixtures;
mod guessing;
mod machines;
mod mistakes;
mod random_graphs;
mod reference;
mod reference_graph;
mod spaces;
mod streaming;
