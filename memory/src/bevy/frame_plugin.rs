//! Inserting an arena, and resetting it at the right moment.

use std::{
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use bevy_app::{AppLabel, InternedAppLabel, prelude::*};

use super::{
    meters::insert_measured,
    schedules::{on_fixed_reset, on_frame_reset},
    sub_app_meter::SubAppMeter,
};
use crate::{ArenaLabel, FixedStep, FrameArena, FrameSettings, Lasting, MainFrame, RenderFrame};

/// Inserts a [`FrameArena`] and resets it. Add one for each lifetime that the game needs.
///
/// Data from `Startup` lasts through the arena's first frame.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::prelude::*;
///
/// App::new().add_plugins((
///     FrameMemoryPlugin::default(),
///     FrameMemoryPlugin::fixed_step(),
///     FrameMemoryPlugin::lasting::<2>().with_settings(FrameSettings { budget: Some(1 << 20), ..Default::default() }),
/// ));
/// ```
#[derive(Debug)]
pub struct FrameMemoryPlugin<L: ArenaLabel = MainFrame> {
    settings: FrameSettings,
    clock: Clock,
    label: PhantomData<L>,
}

/// What ends an arena's frame.
#[derive(Debug)]
enum Clock {
    Frame,
    FixedStep,
    Extraction { sub_app: InternedAppLabel, started: Arc<AtomicBool>, hooks: Arc<AtomicUsize> },
}

impl Default for FrameMemoryPlugin {
    /// The arena of `Frame` and `Res<FrameArena>`, which is reset as each frame begins.
    fn default() -> Self {
        Self::on(Clock::Frame)
    }
}

impl FrameMemoryPlugin {
    /// The [default](Self::default) arena, with these settings.
    pub fn new(settings: FrameSettings) -> Self {
        Self::default().with_settings(settings)
    }

    /// The arena of `Frame<FixedStep>`, which is reset just before each fixed-step tick.
    pub fn fixed_step() -> FrameMemoryPlugin<FixedStep> {
        FrameMemoryPlugin::on(Clock::FixedStep)
    }

    /// The arena of `Frame<Lasting<N>>`, whose data lasts `N` frames.
    pub fn lasting<const N: usize>() -> FrameMemoryPlugin<Lasting<N>> {
        FrameMemoryPlugin::on(Clock::Frame)
    }

    /// The arena of `Frame<RenderFrame>` in the world of a sub-app such as `RenderApp`, which is reset
    /// just before each extraction. Add it to the main app, after the plugin that makes the sub-app.
    pub fn sub_app(sub_app: impl AppLabel) -> FrameMemoryPlugin<RenderFrame> {
        let (started, hooks) = Default::default();
        FrameMemoryPlugin::on(Clock::Extraction { sub_app: sub_app.intern(), started, hooks })
    }
}

impl<L: ArenaLabel> FrameMemoryPlugin<L> {
    fn on(clock: Clock) -> Self {
        Self { settings: FrameSettings::default(), clock, label: PhantomData }
    }

    /// Sets the arena's budget, limit and trimming.
    #[must_use]
    pub fn with_settings(self, settings: FrameSettings) -> Self {
        Self { settings, ..self }
    }

    /// Makes a separate arena with your own label, which is reset at the same moments.
    pub fn with_label<Other: ArenaLabel>(self) -> FrameMemoryPlugin<Other> {
        FrameMemoryPlugin { settings: self.settings, clock: self.clock, label: PhantomData }
    }

    /// Has the sub-app reset the arena before it extracts. Only the latest hook does so.
    fn hook_extraction(&self, app: &mut App) {
        let Clock::Extraction { sub_app, started, hooks } = &self.clock else { return };
        // Pipelined rendering takes its sub-app away, with the hook already in place.
        let Some(sub_app) = app.get_sub_app_mut(*sub_app) else { return };
        let (started, hooks, this_hook) =
            (Arc::clone(started), Arc::clone(hooks), hooks.fetch_add(1, Relaxed) + 1);
        let mut extract = sub_app.take_extract();
        sub_app.set_extract(move |main_world, world| {
            if hooks.load(Relaxed) == this_hook
                && started.swap(true, Relaxed)
                && let Some(mut arena) = world.get_resource_mut::<FrameArena<L>>()
            {
                if let Some(mut meter) = main_world.get_resource_mut::<SubAppMeter<L>>() {
                    meter.copy(&arena);
                }
                arena.reset();
            }
            if let Some(extract) = &mut extract {
                extract(main_world, world);
            }
        });
    }
}

impl<L: ArenaLabel> Plugin for FrameMemoryPlugin<L> {
    fn build(&self, app: &mut App) {
        let arena = FrameArena::<L>::labelled(self.settings);
        match &self.clock {
            Clock::Frame => on_frame_reset(insert_measured(app, arena), FrameArena::<L>::reset),
            Clock::FixedStep => on_fixed_reset(insert_measured(app, arena), FrameArena::<L>::reset),
            Clock::Extraction { sub_app, .. } => {
                let missing = || {
                    panic!(
                        "there is no sub-app {sub_app:?}: add its plugin before `FrameMemoryPlugin::sub_app`"
                    )
                };
                insert_measured(app, SubAppMeter::of(&arena));
                app.get_sub_app_mut(*sub_app).unwrap_or_else(missing).insert_resource(arena);
                self.hook_extraction(app);
            }
        }
    }

    /// A later plugin may have replaced the extract function, and the arena would then grow for ever.
    fn finish(&self, app: &mut App) {
        self.hook_extraction(app);
    }
}
