//! What the allocators that hand out single blocks have in common, and the vector built on that.

mod allocator;
mod into_iter;
mod vec;

pub(crate) use allocator::{Backing, impl_allocator};
pub use into_iter::IntoIter;
pub use vec::ArenaVec;

/// The inherent calls that make a vector with room in a [`Backing`], which users cannot name.
macro_rules! sized_vec_calls {
    () => {
        /// An empty vector with room for `capacity` elements.
        #[inline]
        #[track_caller]
        pub fn vec_with_capacity<T>(&self, capacity: usize) -> $crate::ArenaVec<'_, T, Self> {
            $crate::error::OrPanic::or_panic(self.try_vec_with_capacity(capacity))
        }

        /// [`Self::vec_with_capacity`], returning an error when memory runs out.
        #[inline]
        pub fn try_vec_with_capacity<T>(
            &self,
            capacity: usize,
        ) -> Result<$crate::ArenaVec<'_, T, Self>, $crate::OutOfMemory> {
            $crate::ArenaVec::with_capacity(self, capacity)
        }
    };
}
pub(crate) use sized_vec_calls;
