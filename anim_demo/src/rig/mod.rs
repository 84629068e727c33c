//! A baked model: a skeleton and its clips, laid out for the SIMD kernels.

mod clips;
mod layout;
mod reach;
mod skeleton;

pub use clips::{ClipId, Clips};
pub(crate) use clips::{ClipsWriter, GroupRows, GroupTrack, Moment};
pub(crate) use layout::{Channel, Group, Layout};
pub use layout::{LANES, Row};
pub use reach::Addition;
pub(crate) use reach::{LEAST_REFERENCE_SCALE, MOST_REACH};
pub(crate) use skeleton::{Affine, Joint, Local, Value};
pub use skeleton::{Bone, BoneId, Skeleton, Skin};

/// Everything that posing a model needs. [`crate::bake::bake`] makes one.
#[derive(Debug)]
pub struct Rig {
    /// The joints, and the nodes above them.
    pub skeleton: Skeleton,
    pub(crate) baked_clips: Vec<Row>,
    /// The name of each of the file's clips.
    pub clip_names: Vec<String>,
    pub(crate) layout: Layout,
}

impl Rig {
    /// The file's clips in order, and then the rest pose. There are none after [`Self::take_clips`].
    pub fn clips(&self) -> Clips<'_> {
        Clips::new(&self.baked_clips).unwrap_or_default()
    }

    /// Takes the clips out, as plain data that [`Clips::new`] can view wherever it is moved to.
    pub fn take_clips(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.baked_clips)
    }

    /// The file's clips, in order.
    pub fn clip_ids(&self) -> impl Iterator<Item = ClipId> + Clone + use<> {
        (0..self.clip_names.len()).map(ClipId::new)
    }

    /// A clip of no length that holds the rest pose.
    pub fn rest_clip(&self) -> ClipId {
        ClipId::new(self.clip_names.len())
    }

    /// The first clip with this name, or else the one at this index.
    pub fn find_clip(&self, name_or_index: &str) -> Option<ClipId> {
        let by_index = || name_or_index.parse().ok().filter(|&index| index < self.clip_names.len());
        self.clip_names
            .iter()
            .position(|name| name == name_or_index)
            .or_else(by_index)
            .map(ClipId::new)
    }

    /// The memory that the baked clips and skeleton take, without their names.
    pub fn baked_bytes(&self) -> usize {
        size_of_val(&*self.baked_clips)
            + size_of_val(&*self.skeleton.bones)
            + size_of_val(&*self.skeleton.joints)
    }
}
