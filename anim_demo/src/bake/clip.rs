//! Choosing a clip's keys, and writing them in the layout's rows.

use std::collections::HashMap;

use glam::DVec4;

use super::{
    MOST_BAKED_BYTES,
    channels::Fit,
    curve::{Curve, Side},
    hierarchy::Hierarchy,
};
use crate::{
    rig::{Channel, ClipWriter, Clips, Layout, Row},
    source::SourceClip,
};

/// Where a line is compared with its curve: the middle, and the two points at which a chord
/// strays furthest from an arc.
const PROBES: [f32; 3] = [0.5, 0.211, 0.789];

/// Adds `source` to `clips`, or returns `None` if that would pass the limit.
pub(super) fn bake(
    source: &SourceClip,
    hierarchy: &Hierarchy,
    layout: &Layout,
    clips: &mut Clips,
) -> Option<()> {
    let fits: HashMap<Channel, Fit<'_>> = (source.tracks.iter())
        .filter_map(|track| {
            hierarchy
                .channel(track)
                .map(|channel| (channel, Fit::new(Curve(track), channel, hierarchy)))
        })
        .collect();

    // The first pose, split into the groups that move and those that do not.
    let (mut moves, mut still_rows, mut first_rows, mut moving) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for group in &layout.groups {
        let group_moves =
            group.channels.iter().any(|channel| fits.get(channel).is_some_and(|fit| fit.moves));
        let rows = if group_moves { &mut first_rows } else { &mut still_rows };
        let first_row = rows.len();
        rows.resize(first_row + group.rows.len(), Row::ZERO);
        for (lane, channel) in group.channels.iter().enumerate() {
            let fit = fits.get(channel);
            let place = Place { first_row, rows: group.rows.len(), lane };
            place.write(rows, fit.map_or_else(|| hierarchy.rest(*channel), |fit| fit.start));
            moving.extend(fit.filter(|fit| fit.moves).map(|&fit| (fit, place)));
        }
        moves.push(group_moves);
    }

    // A row for each key is more than its time and its table entries take.
    let room = MOST_BAKED_BYTES.checked_sub(clips.bytes() + size_of_val(&*still_rows))?;
    let most_keys = room / ((first_rows.len() + 1) * size_of::<Row>());
    let mut keys = Keys {
        last: moving.iter().map(|(fit, _)| fit.start).collect(),
        moving,
        times: vec![0.0],
        rows: first_rows,
        most_keys,
    };
    keys.follow_source(source.duration)?;

    let (duration, times, key_rows) = (source.duration, &keys.times, &keys.rows);
    clips.push(
        layout,
        &ClipWriter { duration, moves: &moves, times, still_rows: &still_rows, key_rows },
    );
    Some(())
}

/// Where a channel lies among some rows.
#[derive(Clone, Copy)]
struct Place {
    first_row: usize,
    rows: usize,
    lane: usize,
}

impl Place {
    fn write(self, rows: &mut [Row], value: DVec4) {
        for (row, component) in rows[self.first_row..][..self.rows].iter_mut().zip(value.to_array())
        {
            row.0[self.lane] = component as f32;
        }
    }
}

/// The keys so far.
struct Keys<'a> {
    moving: Vec<(Fit<'a>, Place)>,
    /// Each moving channel's value at the last key.
    last: Vec<DVec4>,
    times: Vec<f32>,
    rows: Vec<Row>,
    most_keys: usize,
}

impl Keys<'_> {
    /// Adds a key at each time that any moving channel has one, and two where one jumps.
    fn follow_source(&mut self, duration: f32) -> Option<()> {
        let times = self.moving.iter().flat_map(|(fit, _)| &fit.curve.0.times);
        let mut times: Vec<f32> =
            times.copied().filter(|&time| time > 0.0 && time <= duration).collect();
        times.sort_unstable_by(f32::total_cmp);
        times.dedup();
        if times.len() >= self.most_keys {
            return None;
        }
        for time in times {
            self.line_to(time, self.sample(time, Side::Before))?;
            let after = self.sample(time, Side::After);
            let jumps = |((fit, _), (&before, &after)): (&(Fit<'_>, Place), _)| {
                fit.curve.distance(before, after) > fit.tolerance
            };
            if self.moving.iter().zip(self.last.iter().zip(&after)).any(jumps) {
                self.push(time, after)?;
            }
        }
        Some(())
    }

    /// Adds the key at `end`, and before it as many as the tolerances need.
    fn line_to(&mut self, end: f32, values: Vec<DVec4>) -> Option<()> {
        let start = self.times[self.times.len() - 1];
        let middle = start.midpoint(end);
        if start < middle && middle < end && !self.line_fits(start, end, &values) {
            self.line_to(middle, self.sample(middle, Side::After))?;
            return self.line_to(end, values);
        }
        self.push(end, values)
    }

    fn line_fits(&self, start: f32, end: f32, values: &[DVec4]) -> bool {
        PROBES
            .into_iter()
            .map(|probe| start + (end - start) * probe)
            .filter(|&time| time < end)
            .all(|time| {
                let fraction = f64::from(time - start) / f64::from(end - start);
                self.moving.iter().zip(self.last.iter().zip(values)).all(
                    |((fit, _), (&from, &to))| {
                        let mut line = from.lerp(fit.curve.align(to, from), fraction);
                        if fit.curve.is_rotation() {
                            // The sampling kernel's own step towards unit length.
                            line *= 1.5 - 0.5 * line.length_squared();
                        }
                        fit.curve.distance(line, fit.curve.at(time, Side::After)) <= fit.tolerance
                    },
                )
            })
    }

    fn sample(&self, time: f32, side: Side) -> Vec<DVec4> {
        self.moving.iter().map(|(fit, _)| fit.curve.at(time, side)).collect()
    }

    fn push(&mut self, time: f32, values: Vec<DVec4>) -> Option<()> {
        if self.times.len() >= self.most_keys {
            return None;
        }
        // The lanes that do not move keep their values.
        let (end, width) = (self.rows.len(), self.rows.len() / self.times.len());
        self.rows.extend_from_within(end - width..);
        for (((fit, place), last), value) in self.moving.iter().zip(&mut self.last).zip(values) {
            *last = fit.curve.align(value, *last);
            place.write(&mut self.rows[end..], *last);
        }
        self.times.push(time);
        Some(())
    }
}
