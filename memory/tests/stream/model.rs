//! Random calls, checked against plain vectors.

use std::io::Cursor;

use bevy_frame_memory::prelude::*;

use crate::{sources::noise, support::KB};

const CAPACITY: usize = 1500 * KB + 3;
const BUDGET: usize = 100 * KB;

struct Expected {
    segment: Segment<[u8]>,
    end: End,
    step: usize,
    align: usize,
    bytes: Vec<u8>,
}

#[test]
fn any_mix_of_calls_keeps_every_segment_intact_and_aligned() {
    (0..12).for_each(run);
}

fn run(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let trim = [Trim::AtOnce, Trim::default()][seed as usize % 2];
    let pages = PageSettings { trim, huge_pages: seed == 2, prefault: seed == 3 };
    let mut heap =
        StreamingHeap::new(StreamSettings { capacity: CAPACITY, compaction_budget: BUDGET, pages })
            .unwrap();
    let most_align = if seed.is_multiple_of(3) { 0 } else { 17 };
    let (mut live, mut dead) = (Vec::<Expected>::new(), Vec::new());
    let mut marked = (heap.marker(End::Level), End::Level, 0);

    for step in 1..800 {
        let end = if rng.bool() { End::Level } else { End::Character };
        match rng.u32(..100) {
            0..45 => {
                let scale = rng.u32(..19);
                let bytes = noise(rng.u64(..), rng.usize(..1 << scale));
                let align = 1 << rng.u32(..=most_align);
                let added = match rng.u32(..4) {
                    0 => heap
                        .load_reader(end.aligned(align), Cursor::new(bytes.clone()), bytes.len())
                        .ok(),
                    _ => heap.push_slice(end.aligned(align), &bytes).ok(),
                };
                match added {
                    Some(segment) => live.push(Expected { segment, end, step, align, bytes }),
                    None => assert!(heap.stats().free < bytes.len() + align - 1),
                }
            }
            45..70 if !live.is_empty() => {
                let gone = live.swap_remove(rng.usize(..live.len())).segment;
                assert!(heap.unload(gone));
                dead.push(gone);
            }
            70 => marked = (heap.marker(end), end, step),
            71 => {
                let gone = live.extract_if(.., |one| one.end == marked.1 && one.step > marked.2);
                let before = dead.len();
                dead.extend(gone.map(|one| one.segment));
                assert_eq!(heap.rewind(marked.0), dead.len() - before);
            }
            72..75 => _ = heap.trim(),
            75..78 => {
                live.iter().for_each(|one| heap.wait(one.segment).unwrap());
                dead.iter().for_each(|&gone| assert!(heap.wait(gone).is_err()));
                heap.compact();
                let (stats, bytes) = (heap.stats(), live.iter().map(|one| one.bytes.len()).sum());
                assert_eq!((stats.stranded(), stats.live()), (0, bytes), "seed {seed}");
                assert!(most_align > 0 || stats.free == CAPACITY - bytes);
            }
            _ => {
                let before = heap.stats().moved;
                _ = heap.update();
                assert!(heap.stats().moved - before <= BUDGET as u64);
            }
        }
        for Expected { segment, align, bytes, .. } in &live {
            let Some(found) = heap.get(*segment) else {
                assert!(matches!(heap.state(*segment), SegmentState::Loading(_)));
                continue;
            };
            assert!(found == bytes, "seed {seed}, step {step}");
            assert!(found.is_empty() || found.as_ptr().addr().is_multiple_of(*align));
        }
        assert!(dead.iter().all(|&gone| heap.get(gone).is_none()));
    }
}
