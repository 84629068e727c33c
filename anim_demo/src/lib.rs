//! A crowd of blended skeletons that runs on [`bevy_frame_memory`], through its safe interface alone.
//!
//! Data flows one way:
//!
//! | Step | Module |
//! |---|---|
//! | A glTF file becomes a [`source::SourceModel`] | [`import`] |
//! | which is baked into a [`rig::Rig`] | [`bake`] |
//! | Each frame, the camera culls the crowd | [`scene`] |
//! | state machines choose what each character plays | [`graph`] |
//! | and blend trees, built in the frame arena, are evaluated into the skinning buffer | [`blend`] |

#![forbid(unsafe_code)]

pub mod bake;
pub mod blend;
pub mod cli;
pub mod graph;
pub mod import;
mod limit;
pub mod rig;
pub mod scene;
pub mod source;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use limit::Limit;
