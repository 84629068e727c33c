//! From a peak to a budget.

use std::fmt;

use bytesize::ByteSize;

use crate::Counters;

/// A size for a setting: a quarter above the peak, rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Suggestion {
    /// What to set, such as `FrameSettings::budget`.
    pub setting: &'static str,
    /// What the sizes count.
    pub unit: Unit,
    /// What it is set to.
    pub current: Option<usize>,
    /// What to set it to.
    pub suggested: usize,
    /// Whether requests were turned away, so that the real need is not known. The suggestion is then
    /// twice the limit: measure again with that.
    pub ran_out: bool,
}

/// What a [`Suggestion`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
pub enum Unit {
    /// Suggested in multiples of 64 KiB.
    Bytes,
    /// A pool's values, suggested in multiples of 64.
    Values,
}

impl Suggestion {
    /// For the setting that is the `limit` of `counters`.
    pub(crate) fn for_limit(setting: &'static str, counters: &Counters) -> Self {
        Self::new(setting, Unit::Bytes, counters.limit, counters.peak, counters.refusals > 0)
    }

    pub(crate) fn new(
        setting: &'static str,
        unit: Unit,
        current: Option<usize>,
        peak: usize,
        ran_out: bool,
    ) -> Self {
        let step = match unit {
            Unit::Bytes => 64 << 10,
            Unit::Values => 64,
        };
        let wanted = match ran_out {
            true => current.unwrap_or(0).max(peak).saturating_mul(2),
            false => peak.saturating_add(peak.div_ceil(4)),
        };
        let suggested = wanted.max(1).checked_next_multiple_of(step).unwrap_or(usize::MAX);
        Self { setting, unit, current, suggested, ran_out }
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |size: usize| match self.unit {
            Unit::Bytes => format!("{size} ({})", ByteSize(size as u64)),
            Unit::Values => size.to_string(),
        };
        let current = self.current.map_or("unset".into(), size);
        write!(f, "{} = {}, now {current}", self.setting, size(self.suggested))?;
        if self.ran_out {
            f.write_str("; it ran out, so measure again")?;
        }
        Ok(())
    }
}
