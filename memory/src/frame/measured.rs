//! What reports and diagnostics read of an arena or a scratch stack.

use std::cmp::Reverse;

use super::{ArenaLabel, FrameArena, FrameSettings, ScratchStack};
use crate::{Counters, Measured, Share, Suggestion, Unit, stats::typed_path};

impl<L: ArenaLabel> Measured for FrameArena<L> {
    fn path() -> String {
        typed_path::<L>("arena")
    }

    fn counters(&self) -> Counters {
        self.stats().over_the_frame()
    }

    fn users(&self) -> Vec<Share> {
        let mut shares = Vec::new();
        self.collect_shares(&mut shares);
        ranked(shares)
    }

    fn suggestion(&self) -> Option<Suggestion> {
        Some(suggest_for_arena(self.settings(), &self.stats()))
    }
}

pub(crate) fn ranked(mut shares: Vec<Share>) -> Vec<Share> {
    shares.sort_by_key(|share| Reverse(share.peak));
    shares
}

/// For the budget, unless the limit is the arena's only bound or has been reached.
pub(crate) fn suggest_for_arena(settings: FrameSettings, counters: &Counters) -> Suggestion {
    match counters.limit {
        Some(_) if settings.budget.is_none() || counters.refusals > 0 => {
            Suggestion::for_limit("FrameSettings::limit", counters)
        }
        _ => {
            let setting = "FrameSettings::budget";
            Suggestion::new(setting, Unit::Bytes, settings.budget, counters.peak, false)
        }
    }
}

impl Measured for ScratchStack {
    fn path() -> String {
        "scratch_stack".into()
    }

    fn counters(&self) -> Counters {
        self.stats().over_the_frame()
    }

    fn suggestion(&self) -> Option<Suggestion> {
        Some(Suggestion::for_limit("ScratchStack::with_capacity", &self.stats()))
    }
}
