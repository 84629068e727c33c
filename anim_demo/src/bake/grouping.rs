//! Which channels share a vector.
//!
//! A group is stored and sampled in full for each key of every clip that moves any of its channels. So
//! channels that move in the same clips belong together.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::rig::{Channel, LANES};

/// The lanes and clips that one search may look at. A model that needs more keeps the best
/// grouping that was found by then.
const MOST_EFFORT: usize = 1 << 25;

/// A channel, with the clips that it moves in.
type Lane<'a> = Option<(&'a Channel, &'a Vec<usize>)>;

/// As few groups as hold the channels. `moves_in` indexes `keys`, which has a count for each clip.
pub(super) fn group(moves_in: &BTreeMap<Channel, Vec<usize>>, keys: &[usize]) -> Vec<Vec<Channel>> {
    let mut lanes: Vec<Lane<'_>> = moves_in.iter().map(Some).collect();
    lanes.sort_by_key(|lane| lane.map(|(_, clips)| (Reverse(clips.len()), clips)));
    lanes.resize(lanes.len().next_multiple_of(LANES), None);

    let mut search = Search { keys, lanes_moving: vec![0; keys.len()], effort: 0 };
    while search.improve(&mut lanes) {}
    let channels = |group: &[Lane<'_>]| group.iter().flatten().map(|(own, _)| **own).collect();
    lanes.chunks(LANES).map(channels).collect()
}

struct Search<'a> {
    keys: &'a [usize],
    /// Working space, with a zero for each clip.
    lanes_moving: Vec<usize>,
    effort: usize,
}

impl Search<'_> {
    /// Makes each swap of two lanes that lowers the cost. Returns whether another pass is worth making.
    fn improve(&mut self, lanes: &mut [Lane<'_>]) -> bool {
        let mut costs: Vec<_> = lanes.chunks(LANES).map(|group| self.cost(group)).collect();
        let mut improved = false;
        for a in 0..lanes.len() {
            for b in (a + 1).next_multiple_of(LANES)..lanes.len() {
                if self.effort > MOST_EFFORT {
                    return false;
                }
                lanes.swap(a, b);
                let (first, second) = (a / LANES, b / LANES);
                let new = [first, second].map(|group| self.cost(&lanes[group * LANES..][..LANES]));
                if rank(new) < rank([costs[first], costs[second]]) {
                    [costs[first], costs[second]] = new;
                    improved = true;
                } else {
                    lanes.swap(a, b);
                }
            }
        }
        improved
    }

    fn cost(&mut self, group: &[Lane<'_>]) -> Cost {
        let clips = || group.iter().flatten().flat_map(|(_, clips)| clips.iter().copied());
        let mut cost = Cost { keys: 0, pairs: 0 };
        for clip in clips() {
            let others = self.lanes_moving[clip];
            cost.keys += if others == 0 { self.keys[clip] } else { 0 };
            cost.pairs += others;
            self.lanes_moving[clip] += 1;
            self.effort += 1;
        }
        clips().for_each(|clip| self.lanes_moving[clip] = 0);
        self.effort += LANES;
        cost
    }
}

#[derive(Clone, Copy)]
struct Cost {
    /// Those of all the clips that move the group.
    keys: usize,
    /// How often two of its lanes move in one clip. No single swap parts a group from a clip that moves
    /// two of its lanes, so this breaks ties in favour of the first step.
    pairs: usize,
}

/// Lower is better.
fn rank([a, b]: [Cost; 2]) -> impl Ord {
    (a.keys + b.keys, Reverse(a.pairs + b.pairs))
}
