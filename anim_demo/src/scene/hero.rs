//! The hero, who runs in a circle and changes between the two built-in creatures. A form's clips are
//! in memory only while it is needed, at the character end of the heap.

use std::io;

use anim_demo_assets::{
    CREATURE, CREATURE_GRAPH, CREATURE_SPEEDS, HUMANOID, HUMANOID_GRAPH, HUMANOID_SPEEDS,
};
use bevy_ecs::prelude::*;
use bevy_frame_memory::prelude::*;
use glam::{Affine3A, Vec2, Vec3};

use super::{
    Cast, Placement, STEP, SkinningBuffer,
    pack::{Entry, Pack, Scheduled},
};
use crate::{
    bake::bake,
    blend::{Character, Poser},
    graph::{Animator, Graph, GraphFile, Parameters, Repertoire},
    import::load_bytes,
    rig::{Clips, Rig, Row},
};

const FRAMES_PER_FORM: u64 = 240;
/// In the built-in rigs' metres.
const CIRCLE_RADIUS: f32 = 6.0;

/// The hero. It appears once its first form has loaded.
#[derive(Resource, Debug)]
pub struct Hero {
    forms: [Form; 2],
    current: Option<Embodied>,
    /// The next form, and its clips.
    incoming: Option<(usize, Scheduled<Row>)>,
    parameters: Parameters,
    /// From the built-in rigs' metres to the crowd's units.
    scale: f32,
    facing: Vec2,
}

#[derive(Debug)]
struct Form {
    name: &'static str,
    /// Without its clips.
    rig: Rig,
    graph: Graph,
    clips: Entry,
    speed: f32,
}

#[derive(Debug)]
struct Embodied {
    form: usize,
    clips: Segment<[Row]>,
    animator: Animator,
}

impl Hero {
    /// Bakes both forms, and writes their clips to `pack`. The crowd's characters are `size` wide.
    pub(super) fn new(pack: &mut Pack, size: f32) -> io::Result<Self> {
        let mut form = |name, bytes, graph: &str, speed| {
            let mut rig = bake(&load_bytes(name, bytes).expect("a built-in rig loads"))
                .expect("a built-in rig bakes");
            let graph = GraphFile::from_bytes(name, graph.as_bytes(), &rig)
                .expect("a built-in graph is valid")
                .graph;
            io::Result::Ok(Form { name, clips: pack.add(&rig.take_clips())?, rig, graph, speed })
        };
        let forms = [
            form("humanoid", HUMANOID, HUMANOID_GRAPH, HUMANOID_SPEEDS.run)?,
            form("creature", CREATURE, CREATURE_GRAPH, CREATURE_SPEEDS.run)?,
        ];
        let mut parameters = Parameters::default();
        parameters[Repertoire::GAIT] = 2.0;
        Ok(Self {
            scale: size / forms[0].rig.skeleton.size,
            forms,
            current: None,
            incoming: None,
            parameters,
            facing: Vec2::Y,
        })
    }

    /// The name of the form that it has now.
    pub fn form(&self) -> Option<&'static str> {
        self.current.as_ref().map(|current| self.forms[current.form].name)
    }

    pub(super) fn most_joints(&self) -> usize {
        self.forms.iter().map(|form| form.rig.skeleton.joint_count()).fold(0, usize::max)
    }

    /// What its clips may take at once: both forms, and a hole where one of them was.
    pub(super) fn most_bytes(&self) -> usize {
        2 * self.forms.iter().map(|form| form.clips.bytes()).sum::<usize>()
    }
}

pub(super) fn change_form(
    mut hero: ResMut<Hero>,
    mut pack: ResMut<Pack>,
    mut heap: ResMut<StreamingHeap>,
) {
    if pack.frame() % FRAMES_PER_FORM == 1 {
        let next = hero.current.as_ref().map_or(0, |current| 1 - current.form);
        hero.incoming =
            pack.start(&mut heap, End::Character, &hero.forms[next].clips).map(|load| (next, load));
    }
    if let Some((form, load)) = hero.incoming.take_if(|(_, load)| pack.finish(&mut heap, load)) {
        let new = Embodied {
            form,
            clips: load.segment,
            animator: Animator::new(&hero.forms[form].graph, 0.0),
        };
        if let Some(old) = hero.current.replace(new) {
            heap.unload(old.clips);
        }
    }
}

/// Its clips are looked up afresh in each frame, since compaction may have moved them.
pub(super) fn animate(
    frame: Frame,
    cast: Res<Cast>,
    heap: Res<StreamingHeap>,
    hero: ResMut<Hero>,
    mut buffer: ResMut<SkinningBuffer>,
) {
    let Hero { forms, current: Some(current), parameters, scale, facing, .. } = hero.into_inner()
    else {
        return;
    };
    let Form { rig, graph, speed, .. } = &forms[current.form];
    let Some(clips) = heap.get(current.clips).and_then(Clips::new) else { return };

    *facing = Vec2::from_angle(speed * STEP / CIRCLE_RADIUS).rotate(*facing).normalize();
    let placement = Placement { position: -facing.perp() * CIRCLE_RADIUS, facing: *facing };
    current.animator.advance(graph, parameters, STEP);
    frame.scope(|scratch| {
        let mut tree = scratch.vec_with_capacity(graph.most_nodes());
        current.animator.add_tree(graph, parameters, &mut tree);
        let character = Character {
            transform: Affine3A::from_scale(Vec3::splat(*scale)) * placement.transform(),
            tree: &tree,
        };
        Poser::new(rig, clips, graph.masks(), cast.level, scratch)
            .pose(&[character], buffer.append(rig.skeleton.joint_count()));
    });
}
