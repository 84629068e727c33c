//! What reports and diagnostics read of a pool.

use super::{Pool, PoolKind};
use crate::{Counters, Measured, Suggestion, Unit, stats::typed_path};

impl<T, K: PoolKind> Measured for Pool<T, K> {
    fn path() -> String {
        let has_handles = size_of::<K::Handle<T>>() > 0;
        typed_path::<T>(if has_handles { "pool" } else { "particles" })
    }

    fn counters(&self) -> Counters {
        self.stats().counters
    }

    fn suggestion(&self) -> Option<Suggestion> {
        let (stats, current) = (self.stats(), Some(self.settings().capacity));
        let (setting, ran_out) = ("PoolSettings::capacity", stats.refusals + stats.fallbacks > 0);
        Some(Suggestion::new(setting, Unit::Values, current, stats.peak_len, ran_out))
    }
}
