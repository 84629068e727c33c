//! The bump cursor, and what every allocator that bumps needs around it.

mod cursor;
mod drop_list;
mod fill;
mod span;

pub(crate) use cursor::{Cursor, padding};
pub(crate) use drop_list::{DropEntry, DropList};
pub(crate) use fill::fill;
pub(crate) use span::Span;
