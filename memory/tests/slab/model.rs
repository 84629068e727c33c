//! Random operations on several slabs and threads, against plain vectors.

use std::{sync::mpsc, thread, time::Duration};

use bevy_frame_memory::prelude::*;

struct Entry {
    bytes: SlabBox<[u8]>,
    model: Vec<u8>,
    /// Which slab it is from, until that one is dropped.
    slab: Option<usize>,
}

impl Drop for Entry {
    fn drop(&mut self) {
        assert!(*self.bytes == self.model || thread::panicking());
    }
}

fn check_use(slab: &Slab, index: usize, live: &[Entry]) {
    let stats = slab.stats();
    let (mut used, mut large) = (vec![0; stats.classes().len()], 0);
    for len in live.iter().filter(|entry| entry.slab == Some(index)).map(|entry| entry.model.len())
    {
        match stats.classes().iter().position(|class| class.size >= len) {
            Some(class) => used[class] += usize::from(len > 0),
            None => large += len,
        }
    }
    assert!(stats.classes().iter().map(|class| class.used / class.size).eq(used));
    assert_eq!(stats.large.used, large);
}

fn run(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let trims = [Trim::AtOnce, Trim::After(Duration::from_millis(1)), Trim::Never];
    let mut slabs = trims.map(Slab::with_trim);
    let mut live: Vec<Entry> = Vec::new();
    let ((to_worker, work), (to_main, done)) = (mpsc::channel::<Vec<Entry>>(), mpsc::channel());
    let worker = thread::spawn(move || {
        work.iter().try_for_each(|batch| {
            drop(batch);
            to_main.send(())
        })
    });
    for _ in 0..250 {
        let index = random.usize(..slabs.len());
        match random.u8(..20) {
            0..8 => {
                let (least, spread) =
                    (random.choice([0, 16, 500, 2000]).unwrap(), random.usize(..60));
                live.extend((0..random.usize(..800)).map(|_| {
                    let mut model = vec![0; least + random.usize(..=spread)];
                    random.fill(&mut model);
                    Entry { bytes: slabs[index].boxed_slice(&model), model, slab: Some(index) }
                }));
            }
            kind @ 8..14 => {
                if random.bool() {
                    random.shuffle(&mut live);
                }
                let batch = live.split_off(random.usize(..=live.len()));
                if kind < 11 {
                    to_worker.send(batch).unwrap();
                    done.recv().unwrap();
                }
            }
            14..18 => slabs[index].end_frame(),
            18 => slabs[index].trim(),
            _ => {
                slabs[index] = Slab::with_trim(trims[index]);
                live.iter_mut().for_each(|entry| _ = entry.slab.take_if(|slab| *slab == index));
            }
        }
        check_use(&slabs[index], index, &live);
    }
    drop(live);
    for slab in &mut slabs {
        slab.trim();
        assert_eq!(slab.stats().retained, 0);
    }
    drop(to_worker);
    worker.join().unwrap().unwrap();
}

#[test]
fn contents_and_counts_match_the_model() {
    (0..8).for_each(run);
}
