//! The requests of the demo's own scene, in which the crowd in view and its trees differ in every frame.

use super::traces::{Request, SCRIPTS, Script};
use crate::crowd::{built_in_scene, replay::Replay};

/// Every sixth frame, so that the scripts span ten seconds.
pub fn record() -> Vec<Script> {
    let mut app = built_in_scene(1000);
    let script = |_| {
        (0..6).for_each(|_| app.update());
        Replay::of(app.world()).layouts().map(|layouts| {
            layouts
                .into_iter()
                .filter(|layout| layout.size() > 0)
                .map(Request::for_the_frame)
                .collect()
        })
    };
    (0..SCRIPTS).map(script).collect()
}
