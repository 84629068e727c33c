//! `anim_demo inspect`.

use std::io::Write;

use fastrand::Rng;
use indicatif::BinaryBytes;

use super::{
    Failure,
    args::InspectArgs,
    model::{Model, printable},
};
use crate::{
    graph::{Animator, Driver, GraphFile, Parameters},
    rig::BoneId,
    scene::STEP,
};

/// The crowd that a graph is tried on, and for how many frames.
const TRIAL: (u32, u32) = (200, 3600);

/// Deeper joints are not indented further.
const DEEPEST_INDENT: u32 = 24;

pub(super) fn inspect(args: &InspectArgs, out: &mut impl Write) -> Result<(), Failure> {
    let model = Model::open(&args.file)?;
    if args.print_graph {
        return Ok(out.write_all(model.default_graph().as_bytes())?);
    }
    let file = model.graph(args.graph.as_deref())?;
    if args.graph.is_none() {
        list_model(&model, out)?;
        writeln!(out)?;
    }
    list_states(&file, out)
}

fn list_model(model: &Model, out: &mut impl Write) -> Result<(), Failure> {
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
    Ok(())
}

fn list_states(file: &GraphFile, out: &mut impl Write) -> Result<(), Failure> {
    writeln!(out, "states, and the share of its time that a crowd spends in each")?;
    for ((layer, states), frames) in file.graph.layers().zip(frames_in_states(file)) {
        writeln!(out, "  {}", printable(layer))?;
        for (state, frames) in states.into_iter().zip(frames) {
            let share = match 100.0 * f64::from(frames) / f64::from(TRIAL.0 * TRIAL.1) {
                0.0 => "never".into(),
                ..0.1 => "<0.1%".into(),
                share => format!("{share:.1}%"),
            };
            writeln!(out, "{share:>10}  {}", printable(state))?;
        }
    }
    Ok(())
}

/// For each layer and state, the frames that the characters of a trial spend there.
fn frames_in_states(GraphFile { graph, habits }: &GraphFile) -> Vec<Vec<u32>> {
    let mut frames: Vec<_> = graph.layers().map(|(_, states)| vec![0; states.len()]).collect();
    let mut rng = Rng::with_seed(0);
    for _ in 0..TRIAL.0 {
        let (mut driver, mut parameters) = (Driver::new(rng.fork()), Parameters::default());
        let mut animator = Animator::new(graph, rng.f64() * 100.0);
        for _ in 0..TRIAL.1 {
            for (layer, frames) in frames.iter_mut().enumerate() {
                frames[animator.state_index(layer)] += 1;
            }
            driver.step(graph, habits, &animator, &mut parameters, STEP);
            animator.advance(graph, &parameters, STEP);
        }
    }
    frames
}
