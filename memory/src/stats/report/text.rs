//! A report as it is printed.

use std::fmt;

use bytesize::ByteSize;

use super::{AllocatorReport, MemoryReport};
use crate::{Counter, Counters};

/// The JSON has them all.
const USERS_SHOWN: usize = 8;

impl Counters {
    /// `counter` as a report shows it, such as `1.5 MiB`, `12`, or `-` for no limit.
    pub fn show(&self, counter: Counter) -> String {
        match self.get(counter) {
            Some(bytes) if counter.is_bytes() => ByteSize(bytes).to_string(),
            Some(count) => count.to_string(),
            None => "-".into(),
        }
    }
}

impl fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADING: &str = "allocator";
        let rows = || self.allocators.iter().flat_map(AllocatorReport::rows);
        let width = rows().map(|(path, _)| path.chars().count()).fold(HEADING.len(), usize::max);

        write!(f, "{HEADING:width$}")?;
        Counter::ALL.iter().try_for_each(|counter| write!(f, " {:>10}", counter.name()))?;
        for (path, counters) in rows() {
            write!(f, "\n{path:width$}")?;
            Counter::ALL.iter().try_for_each(|&one| write!(f, " {:>10}", counters.show(one)))?;
        }

        let mut heading = "\n\nsuggested sizes";
        for AllocatorReport { path, suggestion, .. } in &self.allocators {
            if let Some(suggestion) = suggestion {
                write!(f, "{}\n  {path:width$} {suggestion}", std::mem::take(&mut heading))?;
            }
        }

        for AllocatorReport { path, users, .. } in &self.allocators {
            if !users.is_empty() {
                write!(f, "\n\nlargest users of {path}, at their peaks")?;
            }
            for share in users.iter().take(USERS_SHOWN) {
                write!(f, "\n  {:>10}  {}", ByteSize(share.peak as u64), share.user)?;
            }
            if users.len() > USERS_SHOWN {
                write!(f, "\n  and {} more", users.len() - USERS_SHOWN)?;
            }
        }
        Ok(())
    }
}
