//! A sensible graph for any model, from the names of its clips and bones.

use super::{BoneSet, Condition, Layer, Parameter, State, Transition, Tree};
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

/// The states that [`guess`] chose. Setting its parameters steers a character through them.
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
    /// The graph.
    pub layers: Vec<Layer>,
}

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

    let mut layers = vec![legs(rig, &gaits, &actions)];
    layers.extend(
        waist
            .filter(|_| !gestures.is_empty())
            .map(|waist| upper_body(rig, waist, gaits[0].1, &gestures)),
    );
    let names: Vec<_> = gestures.iter().map(|clip| words(&rig.clip_names[clip.index()])).collect();
    Repertoire { aiming: best_match(names.iter(), AIMING), gaits, actions, gestures, layers }
}

/// It drives every bone, so that the arms swing with the legs until a gesture takes them over.
fn legs(rig: &Rig, gaits: &[(f32, ClipId)], actions: &[(ClipId, bool)]) -> Layer {
    let moving = State {
        name: "move".into(),
        tree: Some(Tree::BlendSpace(Repertoire::GAIT, gaits.to_vec())),
        looping: true,
    };
    let actions =
        actions.iter().map(|&(clip, looping)| state(rig, clip, Tree::Clip(clip), looping));
    chosen_by(
        Repertoire::ACTION,
        "legs",
        BoneSet::all(&rig.skeleton),
        [moving].into_iter().chain(actions).collect(),
    )
}

fn upper_body(rig: &Rig, waist: BoneId, idle: ClipId, gestures: &[ClipId]) -> Layer {
    let skeleton = &rig.skeleton;
    // The waist is shared with the legs, so that the spine bends and does not kink.
    let children =
        skeleton.subtree(waist).filter(|&bone| skeleton.bones[bone].parent == Some(waist));
    let bones = children.fold(BoneSet::none(skeleton).with(skeleton, waist, 0.5), |set, child| {
        set.with(skeleton, BoneId(child as u32), 1.0)
    });

    let head = find_bone(rig, &["neck", "head"])
        .map(|head| BoneSet::none(skeleton).with(skeleton, head, 1.0));
    let gesture = |&clip: &ClipId| {
        // The head goes on looking about a little.
        let glance = head.clone().map(|head| (1.0, Tree::Mask(head, Box::new(Tree::Clip(idle)))));
        state(
            rig,
            clip,
            Tree::Blend([(2.0, Tree::Clip(clip))].into_iter().chain(glance).collect()),
            true,
        )
    };
    let following = State { name: "follow".into(), tree: None, looping: true };
    chosen_by(
        Repertoire::GESTURE,
        "upper body",
        bones,
        [following].into_iter().chain(gestures.iter().map(gesture)).collect(),
    )
}

fn state(rig: &Rig, clip: ClipId, tree: Tree, looping: bool) -> State {
    State { name: rig.clip_names[clip.index()].clone(), tree: Some(tree), looping }
}

/// A layer that goes to the state whose index `parameter` holds. A state that does not repeat is
/// played to its end first.
fn chosen_by(parameter: Parameter, name: &str, bones: BoneSet, states: Vec<State>) -> Layer {
    let mut transitions = Vec::new();
    for (from, state) in states.iter().enumerate() {
        for to in (0..states.len()).filter(|&to| to != from) {
            let when = [Condition::Is(parameter, to as f32)]
                .into_iter()
                .chain((!state.looping).then_some(Condition::Finished));
            transitions.push(Transition { from: Some(from), to, when: when.collect(), fade: 0.25 });
        }
    }
    Layer { name: name.into(), bones, states, transitions }
}

/// The highest bone that is named for the first of `keywords` that any is.
fn find_bone(rig: &Rig, keywords: &[&str]) -> Option<BoneId> {
    let names: Vec<_> = rig.skeleton.names.iter().map(|name| words(name)).collect();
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

/// The lower-case words of a name such as `Armature|RunFast_01`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (character, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        spaced.extend((character.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}
