//! hashbrown's map and set in a region.

use std::{
    hash::Hash,
    ops::{Deref, DerefMut},
};

use hashbrown::{DefaultHashBuilder, HashMap, HashSet};

use super::TableMemory;
use crate::{OutOfMemory, Region};

type Map<'r, K, V> = HashMap<K, V, DefaultHashBuilder, TableMemory<'r>>;
type Set<'r, K> = HashSet<K, DefaultHashBuilder, TableMemory<'r>>;

/// A hash map in a [`Region`], with all the methods of the hashbrown map that it dereferences to.
/// For another hasher, give [`Region::allocator`] to hashbrown yourself.
///
/// ```
/// # let arena = bevy_frame_memory::FrameArena::default();
/// # let frame = arena.lane();
/// let mut hits = frame.map();
/// for enemy in ["bat", "rat", "bat"] {
///     *hits.entry(enemy).or_insert(0) += 1;
/// }
/// assert_eq!(hits["bat"], 2);
/// ```
#[derive(Clone, Debug)]
pub struct FrameMap<'r, K, V>(Map<'r, K, V>);

/// A hash set in a [`Region`], with all the methods of the hashbrown set that it dereferences to.
#[derive(Clone, Debug)]
pub struct FrameSet<'r, K>(Set<'r, K>);

impl Region<'_> {
    /// An empty hash map, which allocates when it is first added to.
    #[inline]
    pub fn map<K, V>(&self) -> FrameMap<'_, K, V> {
        FrameMap(HashMap::new_in(TableMemory::new(self)))
    }

    /// An empty hash set, which allocates when it is first added to.
    #[inline]
    pub fn set<K: Eq + Hash>(&self) -> FrameSet<'_, K> {
        FrameSet(HashSet::new_in(TableMemory::new(self)))
    }
}

macro_rules! wrap {
    ($wrapper:ident, $inner:ident, $entry:ty, $($generic:ident),+) => {
        impl<$($generic),+> $wrapper<'_, $($generic),+> where K: Eq + Hash {
            /// Makes room for at least `additional` more entries, so that inserting them cannot run
            /// out of memory, or returns an error and changes nothing.
            pub fn try_reserve(&mut self, additional: usize) -> Result<(), OutOfMemory> {
                let bytes = additional.saturating_mul(size_of::<$entry>());
                TableMemory::attempt(&mut self.0, $inner::allocator, bytes, |table| table.try_reserve(additional))
            }
        }

        impl<'r, $($generic),+> Deref for $wrapper<'r, $($generic),+> {
            type Target = $inner<'r, $($generic),+>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<$($generic),+> DerefMut for $wrapper<'_, $($generic),+> {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl<'r, $($generic),+> IntoIterator for $wrapper<'r, $($generic),+> {
            type Item = $entry;
            type IntoIter = <$inner<'r, $($generic),+> as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a, 'r, $($generic),+> IntoIterator for &'a $wrapper<'r, $($generic),+> {
            type Item = <Self::IntoIter as Iterator>::Item;
            type IntoIter = <&'a $inner<'r, $($generic),+> as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }
    };
}

wrap!(FrameMap, Map, (K, V), K, V);
wrap!(FrameSet, Set, K, K);
