//! The main world's view of a sub-app's arena, which may be on another thread when it is read.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use crate::{
    ArenaLabel, Counters, FrameArena, FrameSettings, Measured, Share, Suggestion,
    frame::{ranked, suggest_for_arena},
    stats::MOST_USERS,
};

/// The arena as it was at the end of its last frame.
#[derive(Resource)]
pub(super) struct SubAppMeter<L: ArenaLabel> {
    settings: FrameSettings,
    counters: Counters,
    shares: Vec<Share>,
    label: PhantomData<L>,
}

impl<L: ArenaLabel> SubAppMeter<L> {
    pub fn of(arena: &FrameArena<L>) -> Self {
        let shares = Vec::with_capacity(MOST_USERS);
        Self { settings: arena.settings(), counters: arena.counters(), shares, label: PhantomData }
    }

    pub fn copy(&mut self, arena: &FrameArena<L>) {
        (self.settings, self.counters) = (arena.settings(), arena.counters());
        arena.collect_shares(&mut self.shares);
    }
}

impl<L: ArenaLabel> Measured for SubAppMeter<L> {
    fn path() -> String {
        FrameArena::<L>::path()
    }

    fn counters(&self) -> Counters {
        self.counters
    }

    fn users(&self) -> Vec<Share> {
        ranked(self.shares.clone())
    }

    fn suggestion(&self) -> Option<Suggestion> {
        Some(suggest_for_arena(self.settings, &self.counters))
    }
}
