//! Handles to a pool's values.

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::keys::Key;

/// Names one value of one [`Pool`](crate::Pool), wherever in the pool it moves to.
///
/// Once the value is removed, and in any other pool, it is refused for ever. So is the default handle.
pub struct PoolHandle<T> {
    pub(super) key: Key,
    pub(super) pool: u64,
    pub(super) marker: PhantomData<fn() -> T>,
}

impl<T> Default for PoolHandle<T> {
    fn default() -> Self {
        Self { key: Key::default(), pool: 0, marker: PhantomData }
    }
}

impl<T> Clone for PoolHandle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PoolHandle<T> {}

impl<T> PartialEq for PoolHandle<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.key, self.pool) == (other.key, other.pool)
    }
}

impl<T> Eq for PoolHandle<T> {}

impl<T> Hash for PoolHandle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.key, self.pool).hash(state);
    }
}

impl<T> fmt::Debug for PoolHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PoolHandle({}v{} of pool {})", self.key.slot(), self.key.generation(), self.pool)
    }
}
