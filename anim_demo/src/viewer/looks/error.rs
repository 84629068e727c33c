//! Why a model cannot be drawn.

use std::fmt;

use crate::{Limit, import::Fault};

/// A model that cannot be drawn. It displays as the place in the file and the cause, on one line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LooksError(String);

impl From<Fault> for LooksError {
    fn from(cause: Fault) -> Self {
        fault(cause)
    }
}

pub(super) type Result<T> = std::result::Result<T, LooksError>;

/// `cause` is worded to follow the name of the thing at fault and a colon.
pub(super) fn fault(cause: impl ToString) -> LooksError {
    LooksError(cause.to_string())
}

/// Runs `read` on the item that an index in the file refers to, and names the item in any error.
pub(super) fn within<'a, T, U>(
    items: &'a [T],
    kind: impl fmt::Display,
    index: usize,
    read: impl FnOnce(&'a T) -> Result<U>,
) -> Result<U> {
    let item = items.get(index).ok_or_else(|| {
        fault(format!("refers to {kind} {index}, which is out of range (count: {})", items.len()))
    })?;
    read(item).map_err(|error| fault(format!("{kind} {index}: {error}")))
}

/// What is left of one of the limits on a model.
pub(super) struct Allowance {
    left: std::cell::Cell<usize>,
    limit: Limit,
}

impl Allowance {
    pub fn new(limit: Limit) -> Self {
        Self { left: limit.max.into(), limit }
    }

    /// Call it before setting memory aside.
    pub fn spend(&self, amount: usize) -> Result<()> {
        let left = self.left.get().checked_sub(amount).ok_or_else(|| {
            fault(format!(
                "takes the model past the limit of {} {}",
                self.limit.max, self.limit.unit
            ))
        })?;
        self.left.set(left);
        Ok(())
    }
}
