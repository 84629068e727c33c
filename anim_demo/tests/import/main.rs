//! The glTF loader, on small files that each test builds for itself.

mod accessors;
mod clips;
mod containers;
mod fixture;
mod limits;
mod meshopt;
mod paths;
mod skeletons;
