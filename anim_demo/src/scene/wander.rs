//! Characters steer their graphs, travel as their clips do, and fire. Each has its own random numbers,
//! so threads change nothing.

use bevy_ecs::prelude::*;
use bevy_frame_memory::zone;
use fastrand::Rng;

use super::{Cast, LIGHT_TASK, Placement, STEP, gunfire::Gun, tasks::share};
use crate::graph::{Animator, Driver, Habits, Parameters};

/// In radians a second.
const FASTEST_TURN: f32 = 1.2;
/// The chance that a whim is to fire, if the graph does not say which states do.
const CHANCE_OF_FIRING: f32 = 0.1;

/// The square that the characters turn back into.
#[derive(Resource)]
pub(super) struct Field {
    pub half_width: f32,
}

#[derive(Component)]
pub(super) struct Mind {
    rng: Rng,
    turn: f32,
    wants_to_fire: bool,
    driver: Driver,
}

impl Mind {
    pub fn new(mut rng: Rng) -> Self {
        Self { driver: Driver::new(rng.fork()), rng, turn: 0.0, wants_to_fire: false }
    }

    fn step(
        &mut self,
        (cast, habits, field): (&Cast, &Habits, &Field),
        animator: &Animator,
        parameters: &mut Parameters,
        placement: &mut Placement,
        gun: &mut Gun,
    ) {
        if self.driver.step(&cast.graph, habits, animator, parameters, STEP) {
            self.turn = FASTEST_TURN * (self.rng.f32() - 0.5);
            self.wants_to_fire = self.rng.f32() < CHANCE_OF_FIRING;
        }
        gun.trigger_held = habits.is_firing(animator).unwrap_or(self.wants_to_fire);

        let Placement { position, facing } = *placement;
        let own = habits.velocity(&cast.graph, animator, parameters);
        let velocity = facing.perp() * own.x + facing * own.y;
        let outside = position.abs().max_element() > field.half_width;
        let turn =
            if outside { FASTEST_TURN.copysign(position.perp_dot(velocity)) } else { self.turn };
        // A character that stands still does not spin on the spot.
        let walking = (own.length() / habits.walking_pace()).min(1.0);
        placement.facing = (facing + facing.perp() * (turn * walking * STEP)).normalize();
        placement.position += velocity * STEP;
    }
}

pub(super) fn wander(
    (cast, habits, field): (Res<Cast>, Res<Habits>, Res<Field>),
    mut characters: Query<(&mut Mind, &Animator, &mut Parameters, &mut Placement, &mut Gun)>,
) {
    zone!("wander");
    for (mut minds, animators, mut parameters, mut placements, mut guns) in
        characters.contiguous_iter_mut().expect("these components are stored in tables")
    {
        let tasks = (minds.chunks_mut(LIGHT_TASK).zip(animators.chunks(LIGHT_TASK)))
            .zip(parameters.chunks_mut(LIGHT_TASK))
            .zip(placements.chunks_mut(LIGHT_TASK).zip(guns.chunks_mut(LIGHT_TASK)));
        share(tasks, |tasks| {
            for (((minds, animators), parameters), (placements, guns)) in tasks {
                for (((mind, animator), parameters), (placement, gun)) in (minds.iter_mut())
                    .zip(animators)
                    .zip(parameters)
                    .zip(placements.iter_mut().zip(guns))
                {
                    mind.step((&cast, &habits, &field), animator, parameters, placement, gun);
                }
            }
        });
    }
}
