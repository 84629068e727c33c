//! `anim_demo pose`.

use std::io::{self, Write};

use glam::Mat4;

use super::{Failure, args::PoseArgs, model::Model};
use crate::blend::pose_clip;

pub(super) fn pose(args: &PoseArgs, out: &mut impl Write) -> Result<(), Failure> {
    let model = Model::open(&args.file)?;
    let skins = &model.rig.skeleton.skins;
    let no_skin = || {
        model.fault(format!(
            "has no skin {}; its skins are numbered from 0 to {}",
            args.skin,
            skins.len() - 1
        ))
    };
    let skin = skins.get(args.skin).ok_or_else(no_skin)?;
    let clip = args.clip.as_ref().map_or(Ok(model.rig.rest_clip()), |clip| model.clip(clip))?;

    let matrices = pose_clip(&model.rig, clip, args.time);
    let columns: Vec<_> = matrices[skin.matrices.clone()].iter().map(Mat4::to_cols_array).collect();
    serde_json::to_writer(&mut *out, &columns).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}
