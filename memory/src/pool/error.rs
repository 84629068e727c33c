//! The error of inserting into a full pool.

use std::{any::type_name, error::Error, fmt};

use crate::OutOfMemory;

/// A value that a pool had no room for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolFull<T> {
    /// The value, given back.
    pub value: T,
    /// The values that the pool holds.
    pub capacity: usize,
    /// Why it could not grow, if it tried to.
    pub cause: Option<OutOfMemory>,
}

impl<T> fmt::Display for PoolFull<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the pool of `{}` is full at {} values; ", type_name::<T>(), self.capacity)?;
        match &self.cause {
            None => {
                write!(f, "raise `PoolSettings::capacity`, or change `PoolSettings::when_full`")
            }
            Some(cause) => cause.fmt(f),
        }
    }
}

impl<T> fmt::Debug for PoolFull<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> Error for PoolFull<T> {}
