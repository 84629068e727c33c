//! Setting one character's parameters, so that a crowd shows all that its graph can do.
//!
//! Every few seconds a character draws them afresh. That alone would seldom meet a narrow condition, or
//! several in a row, so now and then it also picks a state and meets the conditions on the way there.

use fastrand::Rng;

use super::{Animator, Condition, Declared, Graph, Habits, Kind, Parameters, Transition};

/// The range of seconds between whims. Some come soon enough to interrupt the fade of the one before.
const WHIM_SECONDS: (f32, f32) = (0.1, 4.1);
/// The chance that a flag or trigger is on, or that a choice is not at its first option.
const CHANCE_OF_UNUSUAL: f32 = 0.25;
const CHANCE_OF_ERRAND: f32 = 0.2;
/// How long an errand waits for a transition that ought to be due.
const PATIENCE_SECONDS: f32 = 1.0;

/// One character's whims. It has its own random numbers, so threads change nothing.
#[derive(Clone, Debug)]
pub struct Driver {
    rng: Rng,
    seconds_to_whim: f32,
    seconds_to_triggers: f32,
    errand: Option<Errand>,
    /// Whether the parameters are as wanted, which they are in most frames.
    settled: bool,
    /// What numbers move towards, triggers are about to be, and the others are.
    wanted: Parameters,
}

/// A state that a character is making for.
#[derive(Clone, Copy, Debug)]
struct Errand {
    layer: usize,
    goal: usize,
    /// The state that the parameters are set to leave.
    leaving: Option<usize>,
    /// Other transitions may lead it round in circles.
    steps_left: usize,
}

impl Driver {
    /// A driver whose first step is a whim.
    pub fn new(rng: Rng) -> Self {
        let wanted = Parameters::default();
        Self {
            rng,
            seconds_to_whim: 0.0,
            seconds_to_triggers: 0.0,
            errand: None,
            settled: false,
            wanted,
        }
    }

    /// Sets `parameters` for the next step of `animator`, and returns whether it had a new whim.
    #[inline]
    pub fn step(
        &mut self,
        graph: &Graph,
        habits: &Habits,
        animator: &Animator,
        parameters: &mut Parameters,
        seconds: f32,
    ) -> bool {
        self.seconds_to_whim -= seconds;
        self.seconds_to_triggers -= seconds;
        let is_new = self.seconds_to_whim <= 0.0;
        if is_new {
            self.draw(graph);
        }
        if let Some(errand) = self.errand {
            self.pursue(errand, graph, habits, animator);
        }
        if is_new || !self.settled {
            self.approach(graph, parameters, seconds);
        }
        is_new
    }

    fn approach(&mut self, graph: &Graph, parameters: &mut Parameters, seconds: f32) {
        self.settled = true;
        for Declared { id, kind, .. } in &graph.parameters {
            let (now, wanted) = (&mut parameters[*id], &mut self.wanted[*id]);
            *now = match *kind {
                Kind::Number { min, max, seconds: crossing } => {
                    let (now, most) = (now.max(min).min(max), (max - min) / crossing * seconds);
                    wanted.max(now - most).min(now + most)
                }
                Kind::Trigger if self.seconds_to_triggers > 0.0 => 0.0,
                Kind::Trigger => std::mem::take(wanted),
                Kind::Choice(_) | Kind::Flag => *wanted,
            };
            self.settled &= now == wanted;
        }
    }

    fn rest(&mut self) {
        self.errand = None;
        self.seconds_to_whim = between(WHIM_SECONDS, self.rng.f32());
    }

    fn draw(&mut self, graph: &Graph) {
        self.rest();
        self.seconds_to_triggers = 0.0;
        let rng = &mut self.rng;
        for Declared { id, kind, .. } in &graph.parameters {
            self.wanted[*id] = match kind {
                // A part of the draws lies past each end, so that some stand quite still and some run flat out.
                Kind::Number { min, max, .. } => between((*min, *max), 1.5 * rng.f32() - 0.25),
                _ if rng.f32() >= CHANCE_OF_UNUSUAL => 0.0,
                Kind::Choice(options) => rng.u32(1..options.len() as u32) as f32,
                Kind::Flag | Kind::Trigger => 1.0,
            };
        }
        if rng.f32() < CHANCE_OF_ERRAND {
            let layer = rng.u32(..graph.layers.len() as u32) as usize;
            let states = graph.layers[layer].states.len();
            let goal = rng.u32(..states as u32) as usize;
            self.errand = Some(Errand { layer, goal, leaving: None, steps_left: states });
        }
    }

    fn pursue(&mut self, errand: Errand, graph: &Graph, habits: &Habits, animator: &Animator) {
        let Errand { layer, goal, leaving, steps_left } = errand;
        let state = animator.state_index(layer);
        if leaving == Some(state) {
            return;
        }
        let Some(exit) = habits.route(graph, layer, state, goal).filter(|_| steps_left > 0) else {
            return self.rest();
        };
        self.settled = false;
        let settling = graph.parameters.iter().map(|parameter| self.meet(parameter, exit));
        self.seconds_to_triggers =
            settling.fold(animator.seconds_until(graph, layer, exit), f32::max);
        // A trigger is on for one frame, which must come after the rest have been met.
        self.seconds_to_triggers += WHIM_SECONDS.0;
        self.seconds_to_whim = self.seconds_to_triggers + PATIENCE_SECONDS;
        self.errand = Some(Errand { leaving: Some(state), steps_left: steps_left - 1, ..errand });
    }

    /// Makes for a value of one parameter that `exit` allows, and returns the seconds that may take.
    fn meet(&mut self, parameter: &Declared, exit: &Transition) -> f32 {
        let tests = || exit.when.iter().filter(|test| test.parameter() == Some(parameter.id));
        let (wanted, allowed) =
            (&mut self.wanted[parameter.id], |value| tests().all(|test| test.allows(value)));
        let values = match &parameter.kind {
            Kind::Number { .. } if tests().next().is_none() => return 0.0,
            &Kind::Number { min, max, seconds } => {
                let window = tests().fold((min, max), |(low, high), test| match *test {
                    Condition::Above(_, value) => (low.max(value), high),
                    Condition::Below(_, value) => (low, high.min(value)),
                    _ => (low, high),
                });
                *wanted = between(window, 0.25 + 0.5 * self.rng.f32());
                return seconds;
            }
            Kind::Choice(options) => options.len() as u32,
            Kind::Flag | Kind::Trigger => 2,
        };
        if !allowed(*wanted) {
            let first = self.rng.u32(..values);
            let mut candidates = (0..values).map(|offset| ((first + offset) % values) as f32);
            *wanted = candidates.find(|&value| allowed(value)).unwrap_or(*wanted);
        }
        0.0
    }
}

/// The number that is `share` of the way along a range, and no further than its ends.
fn between((low, high): (f32, f32), share: f32) -> f32 {
    (low + (high - low) * share).max(low).min(high)
}
