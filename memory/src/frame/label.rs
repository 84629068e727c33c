//! Labels, which tell arenas with different lifetimes apart.

/// Names an arena. The label is part of the arena's type and of its handles' types, so a handle
/// cannot be looked up in an arena with another lifetime.
///
/// ```
/// use bevy_frame_memory::{ArenaLabel, prelude::*};
///
/// struct Replay;
/// impl ArenaLabel for Replay {
///     const NAME: &str = "the replay arena";
///     const FRAMES: usize = 60;
/// }
///
/// let mut arena = FrameArena::<Replay>::labelled(FrameSettings::default());
/// let input: FrameRef<u8, Replay> = arena.lane().keep(7);
/// arena.reset();
/// assert_eq!(arena.get(input), Some(&7));
/// ```
pub trait ArenaLabel: Send + Sync + 'static {
    /// What errors and warnings call the arena.
    const NAME: &str;
    /// How many frames its data lasts, counting the one in which it is allocated. At least 1.
    const FRAMES: usize = 1;
}

/// Data that lasts until the next frame begins. This is the default label.
#[derive(Clone, Copy, Debug)]
pub struct MainFrame;

impl ArenaLabel for MainFrame {
    const NAME: &str = "the frame arena";
}

/// Data that lasts until the next fixed-step tick begins, however many frames away that is.
#[derive(Clone, Copy, Debug)]
pub struct FixedStep;

impl ArenaLabel for FixedStep {
    const NAME: &str = "the fixed-step arena";
}

/// Data of a sub-app such as the render world, which lasts until its next extraction begins.
#[derive(Clone, Copy, Debug)]
pub struct RenderFrame;

impl ArenaLabel for RenderFrame {
    const NAME: &str = "the sub-app's frame arena";
}

/// Data that lasts `N` frames, counting the one in which it is allocated. `Lasting<2>` suits
/// messages, which may be read a frame late.
///
/// Each of the `N` frames has memory of its own, so the arena can retain `N` times its largest recent frame.
#[derive(Clone, Copy, Debug)]
pub struct Lasting<const N: usize>;

impl<const N: usize> ArenaLabel for Lasting<N> {
    const NAME: &str = "the lasting arena";
    const FRAMES: usize = N;
}
