//! The lines of the `log_requests` feature. A process has one logger, so this is a program of its own.

mod support;

use bevy_frame_memory::prelude::*;

#[test]
fn each_request_growth_free_and_rewind_is_a_line() {
    let log = support::capture_log(log::LevelFilter::Trace);
    let arena = FrameArena::default();
    let (lane, user) = (arena.lane(), format!("{}:{}", file!(), line!()));
    let mut list = lane.vec_with_capacity::<u32>(3);
    list.reserve_exact(100);
    let start = list.as_ptr();
    drop(list);
    lane.scope(|scratch| _ = scratch.alloc(0_u16));

    let expected = [
        format!("take {start:p} 12 4 in a lane of {user}"),
        format!("take {start:p} 400 4 in a lane of {user}"),
        format!("free {start:p} in a lane of {user}"),
        format!("take {start:p} 2 2 in a scope of {user}"),
        format!("rewind in a scope of {user}"),
    ];
    assert_eq!(log.take(), expected);
}
