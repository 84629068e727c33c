//! `anim_demo inspect`.

use std::{io::Write, path::Path};

use indicatif::BinaryBytes;

use super::{
    Failure,
    model::{Model, printable},
};
use crate::{
    graph::guess,
    rig::{BoneId, ClipId},
};

/// Deeper joints are not indented further.
const DEEPEST_INDENT: u32 = 24;

pub(super) fn inspect(file: &Path, out: &mut impl Write) -> Result<(), Failure> {
    let model = Model::open(file)?;
    let (rig, skeleton) = (&model.rig, &model.rig.skeleton);
    writeln!(out, "{}", model.name)?;
    writeln!(out, "  skins       {}", skeleton.skins.len())?;
    writeln!(out, "  joints      {}", skeleton.joint_count())?;
    writeln!(out, "  clips       {}", rig.clip_names.len())?;
    writeln!(
        out,
        "  baked size  {} ({} bytes)",
        BinaryBytes(rig.baked_bytes() as u64),
        rig.baked_bytes()
    )?;

    for (index, skin) in skeleton.skins.iter().enumerate() {
        writeln!(out, "\nskin {index}: {} joints  {}", skin.matrices.len(), printable(&skin.name))?;
        let depth = |bone: BoneId| skeleton.bones[bone.index()].depth;
        let top = skeleton.bones_of(skin).map(depth).min().unwrap_or(0);
        let mut joints: Vec<_> = skeleton.bones_of(skin).enumerate().collect();
        joints.sort_by_key(|(_, bone)| *bone);
        for (joint, bone) in joints {
            let indent = (depth(bone) - top).min(DEEPEST_INDENT) as usize;
            writeln!(out, "{joint:5}  {:indent$}{}", "", printable(&skeleton.names[bone.index()]))?;
        }
    }

    if !rig.clip_names.is_empty() {
        writeln!(out, "\n clip  seconds   keys  name")?;
    }
    for (clip, name) in rig.clip_ids().zip(&rig.clip_names) {
        writeln!(
            out,
            "{:5} {:8.3} {:6}  {}",
            clip.index(),
            rig.clips().duration(clip),
            rig.clips().key_count(clip),
            printable(name)
        )?;
    }

    let chosen = guess(rig);
    writeln!(out, "\nstates chosen for a crowd")?;
    let rows: [(&str, Vec<ClipId>); 3] = [
        ("gaits", chosen.gaits.iter().map(|(_, clip)| *clip).collect()),
        ("actions", chosen.actions.iter().map(|(clip, _)| *clip).collect()),
        ("upper body", chosen.gestures),
    ];
    for (role, clips) in rows.into_iter().filter(|(_, clips)| !clips.is_empty()) {
        writeln!(
            out,
            "  {role:10}  {}",
            clips.into_iter().map(|clip| model.label(clip)).collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(())
}
