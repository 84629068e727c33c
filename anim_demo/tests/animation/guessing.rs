use anim_demo::{bake::bake, graph::guess, source::SourceClip};

use crate::fixtures::*;

/// The names of the gaits, actions and gestures chosen among `clips`.
fn chosen(bone: &str, clips: &[&str]) -> [Vec<String>; 3] {
    let mut model = one_joint(1.0, Vec::new());
    model.nodes[0].name = bone.into();
    model.clips = clips
        .iter()
        .map(|name| SourceClip { name: name.to_string(), duration: 1.0, tracks: Vec::new() })
        .collect();
    let rig = bake(&model).unwrap();
    let chosen = guess(&rig);
    read(&rig, &chosen.to_file(&rig));
    let ids = [
        chosen.gaits.iter().map(|gait| gait.1).collect(),
        chosen.actions.iter().map(|action| action.0).collect(),
        chosen.gestures,
    ];
    ids.map(|ids| {
        ids.iter()
            .map(|id| rig.clip_names.get(id.index()).map_or("rest", String::as_str).to_owned())
            .collect()
    })
}

#[test]
fn the_plainest_clip_that_goes_forward_in_place_is_chosen() {
    let clips = [
        "Pistol_Idle",
        "Walk_RM",
        "Walking_Backwards",
        "Rig|WalkCycle_A",
        "idle",
        "Sprint",
        "RUNNING",
        "Jump",
        "Wave",
        "Drunk",
    ];
    assert_eq!(
        chosen("mixamorig:Spine1", &clips),
        [vec!["idle", "Rig|WalkCycle_A", "RUNNING"], vec!["Jump"], vec!["Wave"]]
    );
}

#[test]
fn a_model_without_a_spine_has_no_gestures() {
    assert_eq!(chosen("tail", &["Idle", "Wave"]), [vec!["Idle"], vec![], vec![]]);
}

#[test]
fn clips_whose_names_say_nothing_are_still_played() {
    assert_eq!(chosen("", &["Take 001", "Take 002"]), [vec!["Take 001"], vec!["Take 002"], vec![]]);
    assert_eq!(chosen("spine", &["Wave"])[0], ["Wave"]);
    assert_eq!(chosen("", &[]), [vec!["rest"], vec![], vec![]]);
}
