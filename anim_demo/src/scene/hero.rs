//! The hero, who runs in a circle and changes between the two built-in creatures. A form's clips are
//! in memory only while it is needed, at the character end of the heap.

use std::io;

use anim_demo_assets::{BUILT_IN, BuiltIn, GroundSpeeds};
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
/// From standing to running takes half a second.
const GAIT_PER_SECOND: f32 = 4.0;

/// The hero. It appears once its first form has loaded.
#[derive(Resource, Debug)]
pub struct Hero {
    /// What it is to do. It runs until it is told otherwise.
    pub orders: Orders,
    forms: [Form; 2],
    current: Option<Embodied>,
    /// The next form, and its clips.
    incoming: Option<(usize, Scheduled<Row>)>,
    /// Whether a change of form has been asked for. Until the first is, they come at set times.
    change_wanted: Option<bool>,
    /// It eases towards the one ordered.
    gait: f32,
    parameters: Parameters,
    /// From the built-in rigs' metres to the crowd's units.
    scale: f32,
    facing: Vec2,
}

/// What the [`Hero`] is to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orders {
    /// 0 stands, 1 walks and 2 runs.
    pub gait: f32,
    /// Counts round its form's whole-body actions, for which it stops. 0 is none.
    pub action: usize,
    /// Counts round its form's upper-body gestures. 0 is none.
    pub gesture: usize,
}

#[derive(Debug)]
struct Form {
    name: &'static str,
    /// Without its clips.
    rig: Rig,
    graph: Graph,
    clips: Entry,
    speeds: GroundSpeeds,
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
        let form = |BuiltIn { name, model, graph, speeds }| {
            let mut rig = bake(&load_bytes(name, model).expect("a built-in rig loads"))
                .expect("a built-in rig bakes");
            let graph = GraphFile::from_bytes(name, graph.as_bytes(), &rig)
                .expect("a built-in graph is valid")
                .graph;
            io::Result::Ok(Form { name, clips: pack.add(&rig.take_clips())?, rig, graph, speeds })
        };
        let [first, second] = BUILT_IN.map(form);
        let forms = [first?, second?];
        Ok(Self {
            orders: Orders { gait: 2.0, action: 0, gesture: 0 },
            scale: size / forms[0].rig.skeleton.size,
            forms,
            current: None,
            incoming: None,
            change_wanted: None,
            gait: 2.0,
            parameters: Parameters::default(),
            facing: Vec2::Y,
        })
    }

    /// The name of the form that it has now.
    pub fn form(&self) -> Option<&'static str> {
        self.current.as_ref().map(|current| self.forms[current.form].name)
    }

    /// Has it load its other form. From then on, it changes form only when it is asked to.
    pub fn transform(&mut self) {
        self.change_wanted = Some(true);
    }

    /// The names of the action and the gesture that it is playing, if any.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.current.iter().flat_map(|current| {
            let (graph, animator) = (&self.forms[current.form].graph, &current.animator);
            // Any layers above these two are not the orders' to choose.
            let layers = 0..graph.layers().len().min(2);
            let busy = layers.filter(|&layer| animator.state_index(layer) != 0);
            busy.map(|layer| animator.state(graph, layer))
        })
    }

    /// Its x and z.
    pub fn position(&self) -> Vec2 {
        self.placement().position * self.scale
    }

    /// In the built-in rigs' metres.
    fn placement(&self) -> Placement {
        Placement { position: -self.facing.perp() * CIRCLE_RADIUS, facing: self.facing }
    }

    pub(super) fn most_joints(&self) -> usize {
        self.forms.iter().map(|form| form.rig.skeleton.joint_count()).fold(0, usize::max)
    }

    /// What its clips may take at once: both forms, and a hole where one of them was.
    pub(super) fn most_bytes(&self) -> usize {
        2 * self.forms.iter().map(|form| form.clips.bytes()).sum::<usize>()
    }
}

impl Form {
    /// The action and the gesture that `orders` come to.
    fn choices(&self, orders: Orders) -> [usize; 2] {
        [(Repertoire::ACTION, orders.action), (Repertoire::GESTURE, orders.gesture)]
            .map(|(choice, count)| count % self.graph.options(choice).len().max(1))
    }
}

pub(super) fn change_form(
    mut hero: ResMut<Hero>,
    mut pack: ResMut<Pack>,
    mut heap: ResMut<StreamingHeap>,
) {
    zone!("stream hero");
    let due = hero.change_wanted.unwrap_or(pack.frame() % FRAMES_PER_FORM == 1);
    if due && hero.incoming.is_none() {
        hero.change_wanted = hero.change_wanted.map(|_| false);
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

pub(super) fn advance(hero: ResMut<Hero>) {
    let Hero { orders, forms, current: Some(current), gait, parameters, facing, .. } =
        hero.into_inner()
    else {
        return;
    };
    let form = &forms[current.form];
    let [action, gesture] = form.choices(*orders);
    let wanted = if action == 0 { orders.gait.clamp(0.0, 2.0) } else { 0.0 };
    *gait += (wanted - *gait).clamp(-GAIT_PER_SECOND * STEP, GAIT_PER_SECOND * STEP);
    parameters[Repertoire::GAIT] = *gait;
    parameters[Repertoire::ACTION] = action as f32;
    parameters[Repertoire::GESTURE] = gesture as f32;

    let running = (*gait - 1.0).max(0.0);
    let speed = form.speeds.walk * (*gait - 2.0 * running) + form.speeds.run * running;
    *facing = Vec2::from_angle(speed * STEP / CIRCLE_RADIUS).rotate(*facing).normalize();
    current.animator.advance(&form.graph, parameters, STEP);
}

/// Its clips are looked up afresh in each frame, since compaction may have moved them.
pub(super) fn animate(
    frame: Frame,
    cast: Res<Cast>,
    heap: Res<StreamingHeap>,
    hero: Res<Hero>,
    mut buffer: ResMut<SkinningBuffer>,
) {
    zone!("animate hero");
    let Hero { forms, current: Some(current), parameters, scale, .. } = &*hero else { return };
    let Form { rig, graph, .. } = &forms[current.form];
    let Some(clips) = heap.get(current.clips).and_then(Clips::new) else { return };
    frame.scope(|scratch| {
        let mut tree = scratch.vec_with_capacity(graph.most_nodes());
        current.animator.add_tree(graph, parameters, &mut tree);
        let character = Character {
            transform: Affine3A::from_scale(Vec3::splat(*scale)) * hero.placement().transform(),
            tree: &tree,
        };
        Poser::new(rig, clips, graph.masks(), cast.simd, scratch)
            .pose(&[character], buffer.append(rig.skeleton.joint_count()));
    });
}
