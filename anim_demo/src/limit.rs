//! A bound on what a model or a graph may hold.

/// The most of something that a file may have.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest amount that is accepted.
    pub max: usize,
    /// What is counted, in the words of the error message.
    pub unit: &'static str,
}

/// There is more of something than this limit allows.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("there are more than the limit of {} {}", .0.max, .0.unit)]
pub(crate) struct PastLimit(pub Limit);

impl Limit {
    pub(crate) fn check(self, amount: usize) -> Result<(), PastLimit> {
        if amount <= self.max { Ok(()) } else { Err(PastLimit(self)) }
    }
}

impl From<PastLimit> for String {
    fn from(past: PastLimit) -> Self {
        past.to_string()
    }
}
