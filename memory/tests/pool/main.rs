//! Pools, with no Bevy.

mod behaviour;
mod model;
mod panics;
#[path = "../support/mod.rs"]
mod support;

use bevy_frame_memory::{Spawner, prelude::*};
use static_assertions::{assert_impl_all, assert_not_impl_any};

assert_impl_all!(Pool<String>: Send, Sync);
assert_impl_all!(ParticlePool<String>: Send, Sync);
assert_impl_all!(Spawner<'static, String>: Send);
assert_impl_all!(PoolHandle<std::rc::Rc<u8>>: Send, Sync, Copy, Eq, std::hash::Hash, Default);
assert_impl_all!(PoolFull<fn()>: Send, Sync, std::error::Error);
assert_not_impl_any!(Pool<std::rc::Rc<u8>>: Send, Sync);
assert_not_impl_any!(Pool<std::cell::Cell<u8>>: Sync);
