//! Turns a model as its file describes it into a [`Rig`].
//!
//! Baked clips are sampled with straight lines only. Every source key is kept, and keys are added
//! wherever a line would stray from the source's curve: by more than [`CHAIN_ERROR`] over the
//! longest chain of bones.

mod channels;
mod clip;
mod curve;
mod grouping;
mod hierarchy;
mod skeleton;

use crate::{
    rig::{ClipsWriter, MOST_REACH, Rig},
    source::{SourceClip, SourceModel},
};
use hierarchy::Hierarchy;

/// The most that baking may turn any joint from its true pose, in radians, over all its ancestors.
pub const CHAIN_ERROR: f64 = 1.5e-3;

/// The most memory that a model's baked clips may take.
pub const MOST_BAKED_BYTES: usize = 256 << 20;

/// The most keys that baking may add to a model's own, over all channels. They take the longest to
/// bake, and a small file can call for any number.
pub const MOST_ADDED_KEYS: usize = 1 << 22;

/// Why a model cannot be baked.
#[derive(Debug, thiserror::Error)]
pub enum BakeError {
    /// The clips would pass [`MOST_BAKED_BYTES`].
    #[error("its clips would take more than {} MiB once baked, which clip {clip} passes", MOST_BAKED_BYTES >> 20)]
    TooLarge {
        /// The index of the first clip that does not fit.
        clip: usize,
    },
    /// The clips would pass [`MOST_ADDED_KEYS`].
    #[error(
        "its curves bend too sharply: following them takes more than {MOST_ADDED_KEYS} added keys, which clip {clip} passes"
    )]
    TooCurved {
        /// The index of the clip that passes the limit.
        clip: usize,
    },
    /// Its transforms multiply to more than a matrix can hold.
    #[error("its translations and scales are too large to pose in 32-bit floats")]
    Overflow,
}

/// Bakes a model.
pub fn bake(model: &SourceModel) -> Result<Rig, BakeError> {
    let hierarchy = Hierarchy::new(model);
    let layout = channels::lay_out(model, &hierarchy);

    let (mut clips, mut added_keys) = (ClipsWriter::default(), 0);
    let rest = SourceClip { name: String::new(), duration: 0.0, tracks: Vec::new() };
    for (index, source) in model.clips.iter().chain([&rest]).enumerate() {
        clip::bake(source, &hierarchy, &layout, &mut clips, &mut added_keys).ok_or(
            if added_keys > MOST_ADDED_KEYS {
                BakeError::TooCurved { clip: index }
            } else {
                BakeError::TooLarge { clip: index }
            },
        )?;
    }

    let rig = Rig {
        skeleton: skeleton::bake(model, &hierarchy, &layout),
        baked_clips: clips.finish(),
        clip_names: model.clips.iter().map(|clip| clip.name.clone()).collect(),
        layout,
    };
    if rig.reach(rig.clip_ids(), &[]) < MOST_REACH { Ok(rig) } else { Err(BakeError::Overflow) }
}
