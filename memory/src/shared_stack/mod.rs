//! One fixed block that many threads bump at once.

mod cursor;
mod gather;
#[cfg(all(test, loom))]
mod loom_models;
mod stack;

pub use gather::Gather;
pub use stack::SharedStack;
