//! What the allocators that hand out single blocks have in common, and the vector built on that.

mod allocator;
mod into_iter;
mod vec;

pub(crate) use allocator::{Backing, impl_allocator};
pub use into_iter::IntoIter;
pub use vec::ArenaVec;
