//! Counters, attribution, reports and diagnostics.

mod counters;
mod diagnostics;
mod reports;
#[path = "../support/mod.rs"]
mod support;
mod users;
