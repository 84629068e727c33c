//! Random calls, against a list of the live values from oldest to newest.

use bevy_frame_memory::prelude::*;
use fastrand::Rng;

use crate::support::*;

struct Trial {
    pool: Pool<Token>,
    log: DropLog,
    live: Vec<(PoolHandle<Token>, u32)>,
    dead: Vec<PoolHandle<Token>>,
    /// The ids that the step under way must drop.
    dropped: Vec<u32>,
    next_id: u32,
    /// Refusals, replacements and the peak.
    counted: (u64, u64, usize),
}

impl Trial {
    fn token(&mut self) -> Token {
        self.next_id += 1;
        self.log.token(self.next_id)
    }

    /// Models inserting `id`, whose handle is learnt afterwards. Returns whether it is taken.
    fn admit(&mut self, id: u32, capacity: usize) -> bool {
        match self.pool.settings().when_full {
            WhenFull::ReplaceOldest if self.live.len() == capacity && capacity > 0 => {
                let oldest = self.live[0].1;
                self.kill(|id| id == oldest);
                self.counted.1 += 1;
            }
            WhenFull::Refuse | WhenFull::ReplaceOldest if self.live.len() == capacity => {
                self.dropped.push(id);
                self.counted.0 += 1;
                return false;
            }
            _ => {}
        }
        self.live.push((PoolHandle::default(), id));
        self.counted.2 = self.counted.2.max(self.live.len());
        true
    }

    fn kill(&mut self, doomed: impl Fn(u32) -> bool) {
        for (handle, id) in self.live.extract_if(.., |(_, id)| doomed(*id)) {
            self.dead.push(handle);
            self.dropped.push(id);
        }
    }

    fn step(&mut self, rng: &mut Rng) {
        let (capacity, modulus) = (self.pool.capacity(), rng.u32(1..6));
        let chosen = rng.choice(self.live.iter().copied());
        match (rng.u8(0..20), chosen) {
            (0..3, Some((handle, id))) => {
                assert_eq!(self.pool.remove(handle).unwrap().id, id);
                self.kill(|other| other == id);
            }
            (3, _) => {
                self.pool.retain_mut_with_handles(|handle, token| {
                    self.live.contains(&(handle, token.id)) && token.id % modulus != 1
                });
                self.kill(|id| id % modulus == 1);
            }
            (4, _) => {
                let handles =
                    self.live.iter().filter(|(_, id)| id % modulus == 0).map(|(handle, _)| *handle);
                let removed = self
                    .pool
                    .remove_batch(handles.clone().chain(handles).chain(self.dead.iter().copied()));
                self.kill(|id| id % modulus == 0);
                assert_eq!(removed, self.dropped.len());
            }
            (5, _) if modulus == 1 => {
                self.pool.clear();
                self.kill(|_| true);
            }
            (6, _) => self.pool.shrink_to(rng.usize(0..100)),
            (7, _) => self.pool.grow_to(rng.usize(0..200)).unwrap(),
            (8, _) => self.pool.end_frame(),
            (9 | 10, _) => {
                let (first, count, log) = (self.next_id + 1, rng.u32(0..90), self.log.clone());
                let taken =
                    self.pool.insert_batch((first..first + count).map(|id| log.token(id))).is_ok();
                assert_eq!(taken, (first..first + count).all(|id| self.admit(id, capacity)));
                self.next_id += count;
            }
            (11, _) => {
                let tokens: Vec<_> = (0..rng.usize(0..50)).map(|_| self.token()).collect();
                let refused = tokens.iter().filter(|token| !self.admit(token.id, capacity)).count();
                tokens.into_iter().rev().for_each(|token| self.pool.spawn(token.id.into(), token));
                assert_eq!(self.pool.merge_spawns(), refused);
            }
            _ => {
                let token = self.token();
                let (id, inserted) = (token.id, self.pool.insert(token).ok());
                assert_eq!(inserted.is_some(), self.admit(id, capacity));
                assert!(inserted.is_none_or(|handle| self.pool.get(handle).unwrap().id == id));
            }
        }
    }

    fn check(&mut self) {
        for (handle, id) in
            self.live.iter_mut().filter(|(handle, _)| *handle == PoolHandle::default())
        {
            *handle = self.pool.iter_with_handles().find(|(_, token)| token.id == *id).unwrap().0;
        }
        self.dropped.sort_unstable();
        assert_eq!(self.log.take_sorted(), std::mem::take(&mut self.dropped));
        assert!(self.live.iter().all(|&(handle, id)| self.pool.get(handle).unwrap().id == id));
        assert!(self.dead.iter().all(|&handle| self.pool.remove(handle).is_none()));
        let stats = self.pool.stats();
        assert_eq!(
            (stats.len, (stats.refusals, stats.fallbacks, stats.peak_len)),
            (self.live.len(), self.counted)
        );
    }
}

#[test]
fn a_pool_agrees_with_its_model_and_drops_each_value_once() {
    for seed in 0..90 {
        let rng = &mut Rng::with_seed(seed);
        let when_full =
            [WhenFull::Refuse, WhenFull::Grow, WhenFull::ReplaceOldest][seed as usize % 3];
        let pool =
            Pool::new(PoolSettings { when_full, trim: Trim::AtOnce, ..rng.usize(0..150).into() });
        let (log, live, dead, dropped) = Default::default();
        let mut trial = Trial { pool, log, live, dead, dropped, next_id: 0, counted: (0, 0, 0) };
        for _ in 0..250 {
            trial.step(rng);
            trial.check();
        }
        drop(trial.pool);
        assert!(
            trial.log.take_sorted().into_iter().eq(trial.live.iter().map(|(_, id)| *id)),
            "seed {seed}"
        );
    }
}

#[test]
fn a_particle_pool_agrees_with_a_list() {
    let mut rng = Rng::with_seed(2);
    let (mut pool, mut model) = (ParticlePool::without_handles(200), Vec::new());
    for _ in 0..2000 {
        let (value, len) = (rng.u32(1..1000), rng.u32(..100));
        match rng.u8(..8) {
            0..3 => {
                assert_eq!(pool.insert(value).is_ok(), model.len() < 200);
                model.extend((model.len() < 200).then_some(value));
            }
            3..5 => {
                _ = pool.insert_batch(value..value + len);
                model.extend((value..value + len).take(200 - model.len()));
            }
            5 => {
                pool.retain_mut(|kept| *kept > value);
                model.retain(|kept| *kept > value);
            }
            6 => pool.end_frame(),
            _ => {
                pool.par_retain_mut(|kept| *kept < value);
                model.retain(|kept| *kept < value);
            }
        }
        let mut values = pool.as_slice().to_vec();
        values.sort_unstable();
        model.sort_unstable();
        assert_eq!(values, model);
    }
}
