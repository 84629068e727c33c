//! What is plotted: a few values of each frame, thinned so that any run makes a small page.

use bevy_ecs::world::World;
use bevy_frame_memory::{Meters, Part};

use crate::cli::report::Frame;

/// About one for each pixel of a chart's width.
const MOST_POINTS: u32 = 1000;

/// The values of a run. A point is the highest value of its frames, so that no spike is lost.
pub(in crate::cli) struct Timeline {
    pub(super) frames_per_point: u32,
    pub(super) frames: u32,
    pub(super) charts: Vec<Chart>,
}

pub(super) struct Chart {
    pub title: String,
    pub unit: Unit,
    pub lines: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Milliseconds,
    Count,
    Bytes,
}

pub(super) struct Line {
    pub name: String,
    pub points: Vec<f64>,
}

impl Timeline {
    pub fn for_frames(frames: u32) -> Self {
        Self { frames_per_point: frames.div_ceil(MOST_POINTS), frames: 0, charts: Vec::new() }
    }

    /// Call it after an update, while that frame's memory is still there.
    pub fn record(&mut self, frame: &Frame, world: &World) {
        let point = (self.frames / self.frames_per_point) as usize;
        self.frames += 1;
        self.chart("Frame time", Unit::Milliseconds).note("update", point, frame.milliseconds);
        self.chart("Heap allocations", Unit::Count).note(
            "all threads",
            point,
            frame.heap_allocations,
        );
        for (path, allocator) in Meters::iter(world) {
            let (chart, counters) = (self.chart(path, Unit::Bytes), allocator.counters());
            chart.note("used", point, counters.used as f64);
            chart.note("retained", point, counters.retained as f64);
            allocator.parts(&mut |part, counters| {
                if matches!(part, Part::Level | Part::Character) {
                    chart.note(&format!("{part} end"), point, counters.used as f64);
                }
            });
        }
    }

    fn chart(&mut self, title: &str, unit: Unit) -> &mut Chart {
        let new = || Chart { title: title.into(), unit, lines: Vec::new() };
        find_or_push(&mut self.charts, |chart| chart.title == title, new)
    }
}

impl Chart {
    fn note(&mut self, name: &str, point: usize, value: impl Into<f64>) {
        let new = || Line { name: name.into(), points: Vec::new() };
        let points = &mut find_or_push(&mut self.lines, |line| line.name == name, new).points;
        points.resize(point + 1, 0.0);
        points[point] = points[point].max(value.into());
    }
}

fn find_or_push<T>(
    all: &mut Vec<T>,
    is_it: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> &mut T {
    match all.iter().position(is_it) {
        Some(index) => &mut all[index],
        None => all.push_mut(new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_is_thinned_and_keeps_its_one_spike() {
        let (mut timeline, world) = (Timeline::for_frames(10_001), World::new());
        for index in 0..10_001 {
            let milliseconds = if index == 5003 { 9.0 } else { 1.0 };
            let frame = Frame { milliseconds, heap_allocations: 0, animated: 0, loading: false };
            timeline.record(&frame, &world);
        }
        let points = &timeline.charts[0].lines[0].points;
        assert_eq!((points.len(), points[5003 / 11]), (910, 9.0));
        assert_eq!(points.iter().sum::<f64>(), 918.0);
    }
}
