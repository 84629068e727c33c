//! What the characters decide to do. Each has its own random numbers, so threads change nothing.

use bevy_ecs::prelude::*;
use fastrand::Rng;

use super::{LIGHT_TASK, Placement, STEP, gunfire::Gun, tasks::share};
use crate::{
    graph::{Parameters, Repertoire},
    rig::Rig,
};

/// How fast a character changes gait: from standing to running takes a second.
const GAIT_PER_SECOND: f32 = 2.0;
/// In radians a second.
const FASTEST_TURN: f32 = 1.2;

/// What the characters can choose among.
#[derive(Resource, Clone, Debug)]
pub struct Habits {
    gaits: Vec<f32>,
    /// For each action, how long it lasts if it does not repeat.
    actions: Vec<Option<f32>>,
    gestures: usize,
    /// The gesture during which a character fires. Without one, it fires now and then.
    aiming: Option<usize>,
    /// In the model's units a second, at a walk and at a run.
    speeds: [f32; 2],
}

impl Habits {
    /// Habits for a graph from [`crate::graph::guess`], at speeds guessed from the model's size.
    pub fn new(rig: &Rig, repertoire: &Repertoire) -> Self {
        Self {
            gaits: repertoire.gaits.iter().map(|(gait, _)| *gait).collect(),
            actions: repertoire
                .actions
                .iter()
                .map(|&(clip, repeats)| (!repeats).then(|| rig.clips().duration(clip)))
                .collect(),
            gestures: repertoire.gestures.len(),
            aiming: repertoire.aiming,
            speeds: [0.7, 2.0].map(|widths| widths * rig.skeleton.size),
        }
    }

    /// Sets the speeds at which the clips' feet do not slide.
    #[must_use]
    pub fn with_speeds(self, walk: f32, run: f32) -> Self {
        Self { speeds: [walk, run], ..self }
    }
}

/// The square that the characters turn back into.
#[derive(Resource)]
pub(super) struct Field {
    pub half_width: f32,
}

#[derive(Component)]
pub(super) struct Mind {
    rng: Rng,
    seconds_to_next_choice: f32,
    wanted_gait: f32,
    turn: f32,
}

impl Mind {
    pub fn new(rng: Rng) -> Self {
        Self { rng, seconds_to_next_choice: 0.0, wanted_gait: 0.0, turn: 0.0 }
    }

    fn choose(&mut self, habits: &Habits, parameters: &mut Parameters, gun: &mut Gun) {
        let rng = &mut self.rng;
        // Some choices come soon enough to interrupt the fade of the one before.
        self.seconds_to_next_choice = 0.1 + 4.0 * rng.f32();
        self.turn = FASTEST_TURN * (rng.f32() - 0.5);

        let mut sometimes = |count: usize, chance: f32| {
            if count > 0 && rng.f32() < chance { rng.u32(1..=count as u32) } else { 0 }
        };
        let (action, gesture) =
            (sometimes(habits.actions.len(), 0.2), sometimes(habits.gestures, 0.3));
        parameters[Repertoire::ACTION] = action as f32;
        parameters[Repertoire::GESTURE] = gesture as f32;
        gun.trigger_held =
            habits.aiming.map_or_else(|| rng.f32() < 0.1, |aiming| gesture as usize == aiming + 1);

        let (slowest, fastest) = (habits.gaits[0], habits.gaits[habits.gaits.len() - 1]);
        // A part of the range lies past each end, so that some stand quite still and some run flat out.
        self.wanted_gait =
            (slowest + (fastest - slowest) * (1.5 * rng.f32() - 0.3)).clamp(slowest, fastest);
        if let Some(action) = action.checked_sub(1) {
            self.wanted_gait = 0.0;
            self.seconds_to_next_choice =
                habits.actions[action as usize].unwrap_or(self.seconds_to_next_choice);
        }
    }

    fn step(
        &mut self,
        habits: &Habits,
        field: &Field,
        parameters: &mut Parameters,
        placement: &mut Placement,
        gun: &mut Gun,
    ) {
        self.seconds_to_next_choice -= STEP;
        if self.seconds_to_next_choice <= 0.0 {
            self.choose(habits, parameters, gun);
        }
        let gait = &mut parameters[Repertoire::GAIT];
        *gait += (self.wanted_gait - *gait).clamp(-GAIT_PER_SECOND * STEP, GAIT_PER_SECOND * STEP);

        let Placement { position, facing } = *placement;
        let outside = position.abs().max_element() > field.half_width;
        let turn =
            if outside { FASTEST_TURN.copysign(position.perp_dot(facing)) } else { self.turn };
        let ([walk, run], walking) = (habits.speeds, gait.min(1.0));
        placement.facing = (facing + facing.perp() * (turn * walking * STEP)).normalize();
        placement.position +=
            placement.facing * ((walk * walking + (run - walk) * (*gait - walking)) * STEP);
    }
}

pub(super) fn wander(
    habits: Res<Habits>,
    field: Res<Field>,
    mut characters: Query<(&mut Mind, &mut Parameters, &mut Placement, &mut Gun)>,
) {
    for (mut minds, mut parameters, mut placements, mut guns) in
        characters.contiguous_iter_mut().expect("these components are stored in tables")
    {
        let tasks = minds
            .chunks_mut(LIGHT_TASK)
            .zip(parameters.chunks_mut(LIGHT_TASK))
            .zip(placements.chunks_mut(LIGHT_TASK).zip(guns.chunks_mut(LIGHT_TASK)));
        share(tasks, |tasks| {
            for ((minds, parameters), (placements, guns)) in tasks {
                for ((mind, parameters), (placement, gun)) in
                    minds.iter_mut().zip(parameters).zip(placements.iter_mut().zip(guns))
                {
                    mind.step(&habits, &field, parameters, placement, gun);
                }
            }
        });
    }
}
