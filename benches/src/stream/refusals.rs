//! Requests that fail although enough bytes are free, which in these traces they always are.

use std::ops::Range;

use bevy_frame_memory::StreamingHeap;

use super::trace::{CAPACITY, Order, Step, Trace};
use crate::race::Row;

pub fn run(order: Order) -> Vec<Row> {
    let trace = Trace::new(order);
    let ours = trace.replay(&mut StreamingHeap::with_capacity(CAPACITY).unwrap()) as f64;
    vec![
        Row::of_counts("none", ours, 0.0, "refused").aiming_at(1.0),
        Row::of_counts(
            "a first-fit heap",
            ours,
            first_fit(&trace.steps, CAPACITY) as f64,
            "refused",
        ),
    ]
}

/// The refusals of a heap that takes the lowest hole that fits, and has no headers or padding.
fn first_fit(steps: &[Step], capacity: usize) -> usize {
    let (mut taken, mut refused) = (Vec::<(usize, Range<usize>)>::new(), 0);
    for &step in steps {
        match step {
            Step::Unload { id } => taken.retain(|(owner, _)| *owner != id),
            Step::Load { id, bytes, .. } => {
                let starts = [0].into_iter().chain(taken.iter().map(|(_, range)| range.end));
                let ends = taken.iter().map(|(_, range)| range.start).chain([capacity]);
                match starts.zip(ends).enumerate().find(|(_, (start, end))| end - start >= bytes) {
                    Some((index, (start, _))) => taken.insert(index, (id, start..start + bytes)),
                    None => refused += 1,
                }
            }
        }
    }
    refused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_fit_reuses_a_hole_but_cannot_join_two_that_are_apart() {
        let load = |id, bytes| Step::Load { id, end: bevy_frame_memory::End::Level, bytes };
        let refused = |last| {
            let [first, third] = [0, 2].map(|id| Step::Unload { id });
            first_fit(
                &[load(0, 20), load(1, 30), load(2, 20), load(3, 30), first, third, last],
                100,
            )
        };
        assert_eq!((refused(load(6, 20)), refused(load(6, 30))), (0, 1));
    }
}
