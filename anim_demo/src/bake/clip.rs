//! Choosing a clip's keys, and writing them in the layout's rows.

use std::collections::HashMap;

use glam::DVec4;

use super::{
    MOST_ADDED_KEYS, MOST_BAKED_BYTES,
    channels::Fit,
    curve::{Curve, Side},
    hierarchy::Hierarchy,
};
use crate::{
    rig::{Channel, ClipsWriter, GroupRows, Layout, Row},
    source::SourceClip,
};

/// Where a line is compared with its curve: the middle, and the two points at which a chord
/// strays furthest from an arc.
const PROBES: [f32; 3] = [0.5, 0.211, 0.789];

/// Adds `source` to `clips` and counts its `added_keys`, or returns `None` if either passes its limit.
pub(super) fn bake(
    source: &SourceClip,
    hierarchy: &Hierarchy,
    layout: &Layout,
    clips: &mut ClipsWriter,
    added_keys: &mut usize,
) -> Option<()> {
    let fits: HashMap<Channel, Fit<'_>> = (source.tracks.iter())
        .filter_map(|track| {
            hierarchy
                .channel(track)
                .map(|channel| (channel, Fit::new(Curve(track), channel, hierarchy)))
        })
        .collect();

    let (mut groups, mut moving) = (Vec::new(), Vec::new());
    for (index, group) in layout.groups.iter().enumerate() {
        let (mut rows, moving_before) = (vec![Row::ZERO; group.rows.len()], moving.len());
        for (lane, channel) in group.channels.iter().enumerate() {
            let fit = fits.get(channel);
            write_lane(
                &mut rows,
                lane,
                fit.map_or_else(|| hierarchy.rest(*channel), |fit| fit.start),
            );
            moving.extend(
                fit.filter(|fit| fit.moves).map(|&fit| (fit, Place { group: index, lane })),
            );
        }
        groups.push(GroupRows { moves: moving.len() > moving_before, rows });
    }

    // One more row for each key is more than its time and its table entries take.
    let key_rows =
        1 + groups.iter().filter(|group| group.moves).map(|group| group.rows.len()).sum::<usize>();
    let room = MOST_BAKED_BYTES.checked_sub(clips.bytes() + layout.rows() * size_of::<Row>())?;
    let last = moving.iter().map(|(fit, _)| fit.start).collect();
    let mut keys = Keys {
        lenders: lenders(&moving, hierarchy, layout),
        moving,
        last,
        times: vec![0.0],
        groups,
        added_keys,
        most_keys: room / (key_rows * size_of::<Row>()),
    };
    keys.follow_source(source.duration)?;
    clips.push(source.duration, &keys.times, &keys.groups);
    Some(())
}

/// Where a channel lies in the layout.
#[derive(Clone, Copy)]
struct Place {
    group: usize,
    lane: usize,
}

/// The indices of `moving`, ancestors first. A rotation's is with that of the nearest rotation above it.
fn lenders(
    moving: &[(Fit<'_>, Place)],
    hierarchy: &Hierarchy,
    layout: &Layout,
) -> Vec<(usize, Option<usize>)> {
    let bone = |index: usize| {
        let Place { group, lane } = moving[index].1;
        layout.groups[group].channels[lane].bone.index()
    };
    let mut order: Vec<_> = (0..moving.len()).collect();
    order.sort_by_key(|&index| bone(index));

    let mut path = Vec::new();
    let with_lender = |index: usize| {
        if !moving[index].0.curve.is_rotation() {
            return (index, None);
        }
        while path.pop_if(|above| hierarchy.bones[bone(*above)].last < bone(index)).is_some() {}
        let lender = path.last().copied();
        path.push(index);
        (index, lender)
    };
    order.into_iter().map(with_lender).collect()
}

fn write_lane(rows: &mut [Row], lane: usize, value: DVec4) {
    for (row, component) in rows.iter_mut().zip(value.to_array()) {
        row.0[lane] = component as f32;
    }
}

/// The keys so far.
struct Keys<'a> {
    /// In the layout's order.
    moving: Vec<(Fit<'a>, Place)>,
    /// As [`lenders`] gives them.
    lenders: Vec<(usize, Option<usize>)>,
    /// Each moving channel's value at the last key.
    last: Vec<DVec4>,
    times: Vec<f32>,
    groups: Vec<GroupRows>,
    /// Those of all channels and clips.
    added_keys: &'a mut usize,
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
            *self.added_keys += self.moving.len();
            if *self.added_keys > MOST_ADDED_KEYS {
                return None;
            }
            self.line_to(middle, self.sample(middle, Side::After))?;
            return self.line_to(end, values);
        }
        self.push(end, values)
    }

    /// A rotation may also use the tolerance that those above it leave unused: what a joint inherits and
    /// adds is then still within the sum of their tolerances.
    fn line_fits(&self, start: f32, end: f32, values: &[DVec4]) -> bool {
        let mut unused = vec![0.0; self.moving.len()];
        let times = PROBES.into_iter().map(|probe| start + (end - start) * probe);
        times.filter(|&time| time < end).all(|time| {
            let fraction = f64::from(time - start) / f64::from(end - start);
            self.lenders.iter().all(|&(index, lender)| {
                let (Fit { curve, tolerance, .. }, from) = (self.moving[index].0, self.last[index]);
                let mut line = from.lerp(curve.align(values[index], from), fraction);
                if curve.is_rotation() {
                    // The sampling kernel's own step towards unit length.
                    line *= 1.5 - 0.5 * line.length_squared();
                }
                let allowed = tolerance + lender.map_or(0.0, |lender| unused[lender]);
                unused[index] = allowed - curve.distance(line, curve.at(time, Side::After));
                unused[index] >= 0.0
            })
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
        let keys = self.times.len();
        for lanes in self.moving.chunk_by(|(_, a), (_, b)| a.group == b.group) {
            let rows = &mut self.groups[lanes[0].1.group].rows;
            rows.extend_from_within(rows.len() / keys * (keys - 1)..);
        }
        for (((fit, place), last), value) in self.moving.iter().zip(&mut self.last).zip(values) {
            *last = fit.curve.align(value, *last);
            let rows = &mut self.groups[place.group].rows;
            let newest = rows.len() / (keys + 1) * keys;
            write_lane(&mut rows[newest..], place.lane, *last);
        }
        self.times.push(time);
        Some(())
    }
}
