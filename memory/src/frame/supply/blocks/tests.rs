//! Trimming, against a clock that the tests control.

use std::time::Duration;

use super::*;

const MB: usize = 1 << 20;

/// Runs frames of one request each, 100 ms apart, and returns the counters after each.
fn run(settings: FrameSettings, requests: impl IntoIterator<Item = usize>) -> Vec<ArenaStats> {
    let mut now = Instant::now();
    let mut blocks = Blocks::new(Owner::arena("test"), settings, now).unwrap();
    let frame = |bytes| {
        blocks.draw(Layout::array::<u8>(bytes).unwrap(), Extra::InFull(0), None).unwrap();
        now += Duration::from_millis(100);
        // SAFETY: the span has been dropped.
        unsafe { blocks.end_frame(now, 0, 0) };
        blocks.stats()
    };
    requests.into_iter().map(frame).collect()
}

#[test]
fn a_spike_is_kept_for_ten_seconds_by_default() {
    let stats = run(FrameSettings::default(), [64 * MB; 2].into_iter().chain([MB; 110]));
    assert_eq!(stats[100].retained, 64 * MB);
    assert!(stats[106].reserved <= 2 * MB);
}

#[test]
fn a_spike_that_fits_the_block_is_trimmed_without_exchanging_it() {
    let stats = run(
        FrameSettings::default(),
        [10 * MB, 10 * MB, 13 * MB].into_iter().chain([10 * MB; 110]),
    );
    assert_eq!((stats[100].retained, stats[110].retained), (13 * MB, 10 * MB));
    assert_eq!(stats[110].growths, stats[0].growths);
}

#[test]
fn a_load_that_repeats_within_the_delay_does_not_thrash() {
    let stats = run(
        FrameSettings::default(),
        (0..2000).map(|frame| if frame % 95 == 0 { 32 * MB } else { MB }),
    );
    assert!(
        stats[95..]
            .iter()
            .all(|frame| frame.growths == stats[0].growths && frame.retained == 32 * MB)
    );
}

#[test]
fn the_reserve_outlasts_trimming() {
    let settings = FrameSettings { reserve: 8 * MB, ..FrameSettings::default() };
    let stats = run(settings, [6 * MB].into_iter().chain([100; 200]));
    assert_eq!((stats[200].growths, stats[200].reserved, stats[200].retained), (1, 8 * MB, 6 * MB));
}
