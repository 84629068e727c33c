//! A sensible graph for any model, from the names of its clips and bones.

mod write;

use super::{Parameter, names::words};
use crate::rig::{BoneId, ClipId, Rig};

/// Each list is in order of preference.
const GAITS: [&[&str]; 3] =
    [&["idle", "stand", "survey"], &["walk"], &["run", "jog", "sprint", "gallop", "trot"]];
/// Whole-body clips, and whether they repeat.
const ACTIONS: [(&[&str], bool); 6] = [
    (&["crouch", "sneak"], true),
    (&["jump"], false),
    (&["dance"], true),
    (&["roar", "howl", "bark"], false),
    (&["roll", "dodge"], false),
    (&["attack", "kick"], false),
];
const AIMING: &[&str] = &["aim", "shoot"];
const GESTURES: [&[&str]; 5] =
    [&["wave"], AIMING, &["cheer", "thumbs"], &["punch", "throw"], &["talk", "interact", "yes"]];
/// Variants that travel, go the wrong way, or are only part of a move.
const AVOIDED: [&str; 12] = [
    "rm",
    "back",
    "backward",
    "backwards",
    "left",
    "right",
    "strafe",
    "start",
    "land",
    "enter",
    "exit",
    "down",
];
const WAIST: [&str; 4] = ["spine", "abdomen", "torso", "chest"];

/// A longer name is no hint, and is not written into a graph file.
const LONGEST_NAME: usize = 200;

/// The clips that [`guess`] chose. [`Self::to_file`] makes a graph of them.
#[derive(Clone, Debug)]
pub struct Repertoire {
    /// The clips of the blend space, each at the value of [`Self::GAIT`] that plays it alone.
    pub gaits: Vec<(f32, ClipId)>,
    /// The whole-body clips, and whether each repeats.
    pub actions: Vec<(ClipId, bool)>,
    /// The upper-body clips.
    pub gestures: Vec<ClipId>,
    /// Which of the gestures takes aim, if one does.
    pub aiming: Option<usize>,
    /// Where the upper body starts.
    waist: Option<BoneId>,
    head: Option<BoneId>,
}

/// The parameters of the built-in graphs. A guessed graph has those that it needs, in this order.
impl Repertoire {
    /// 0 stands, 1 walks and 2 runs.
    pub const GAIT: Parameter = Parameter(0);
    /// 0 moves about, and `n` plays the `n`th action.
    pub const ACTION: Parameter = Parameter(1);
    /// 0 lets the upper body follow the legs, and `n` plays the `n`th gesture.
    pub const GESTURE: Parameter = Parameter(2);
}

/// Chooses states for a rig: a blend space of its gaits and some actions for the legs, and if it has a
/// spine, some gestures for the upper body. Clips whose names say nothing become looping actions.
pub fn guess(rig: &Rig) -> Repertoire {
    let mut unused: Vec<(ClipId, Vec<String>)> =
        rig.clip_ids().zip(rig.clip_names.iter().map(|name| words(name))).collect();
    let mut take = |keywords: &[&str]| {
        Some(unused.remove(best_match(unused.iter().map(|(_, words)| words), keywords)?).0)
    };

    let mut gaits: Vec<_> = GAITS
        .into_iter()
        .zip([0.0, 1.0, 2.0])
        .filter_map(|(names, at)| Some((at, take(names)?)))
        .collect();
    let mut actions: Vec<_> =
        ACTIONS.into_iter().filter_map(|(names, repeats)| Some((take(names)?, repeats))).collect();
    let waist = find_bone(rig, &WAIST);
    let gestures: Vec<_> =
        GESTURES.into_iter().filter(|_| waist.is_some()).filter_map(&mut take).collect();
    if gaits.is_empty() {
        // A clip that moves is a better guess than a bind pose.
        unused.sort_by_key(|(clip, _)| rig.clips().key_count(*clip) == 1);
        let mut others = unused.iter().map(|(clip, _)| *clip);
        let first = others.next().or(rig.clip_ids().next());
        gaits.push((0.0, first.unwrap_or(rig.rest_clip())));
        actions.extend(others.take(ACTIONS.len()).map(|clip| (clip, true)));
    }

    let names: Vec<_> = gestures.iter().map(|clip| words(&rig.clip_names[clip.index()])).collect();
    let (aiming, head) = (best_match(names.iter(), AIMING), find_bone(rig, &["neck", "head"]));
    Repertoire { gaits, actions, gestures, aiming, waist, head }
}

/// The highest bone that is named for the first of `keywords` that any is.
fn find_bone(rig: &Rig, keywords: &[&str]) -> Option<BoneId> {
    let hint = |name: &String| if name.len() > LONGEST_NAME { Vec::new() } else { words(name) };
    let names: Vec<_> = rig.skeleton.names.iter().map(hint).collect();
    let named = |keyword: &&str| {
        names.iter().position(|words| words.iter().any(|word| word.starts_with(keyword)))
    };
    keywords.iter().find_map(named).map(|bone| BoneId(bone as u32))
}

/// The index of the plainest name that has the first of `keywords` that any has.
fn best_match<'a>(
    names: impl Iterator<Item = &'a Vec<String>>,
    keywords: &[&str],
) -> Option<usize> {
    let rank = |(index, words): (usize, &Vec<String>)| {
        let has = |keyword: &str| words.iter().any(|word| word.starts_with(keyword));
        let keyword = keywords.iter().position(|keyword| has(keyword))?;
        let avoided = words.iter().any(|word| AVOIDED.contains(&word.as_str()));
        Some((avoided, keyword, !has("idle"), words.len(), index))
    };
    names.enumerate().filter_map(rank).min().map(|(.., index)| index)
}
