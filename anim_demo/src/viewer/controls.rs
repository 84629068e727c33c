//! The mouse and the keys.

use bevy::{
    input::{
        keyboard::{Key, KeyboardInput},
        mouse::{AccumulatedMouseScroll, MouseScrollPixelsPerLine},
    },
    prelude::*,
};

use super::{Phase, orbit::Orbit, overlay::Overlay, stage::Stage};
use crate::scene::Hero;

const RADIANS_PER_PIXEL: f32 = 0.005;
const RADIANS_PER_PRESS: f32 = 0.1;
const GAIT_PER_PRESS: f32 = 0.5;

/// What the overlay lists.
pub const HELP: [(&str, &str); 11] = [
    ("drag, arrows", "orbit"),
    ("wheel, Z X", "zoom"),
    ("F", "follow the hero"),
    ("+ -", "crowd size"),
    ("W S", "hero's speed"),
    ("A G", "action, gesture"),
    ("T", "transform"),
    ("space", "pause"),
    ("N", "step"),
    ("H", "hide this"),
    ("esc", "quit"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (mouse, keys).in_set(Phase::Input));
}

fn mouse(
    buttons: Res<ButtonInput<MouseButton>>,
    mut moves: MessageReader<CursorMoved>,
    (scroll, pixels_per_line): (Res<AccumulatedMouseScroll>, Res<MouseScrollPixelsPerLine>),
    mut orbit: ResMut<Orbit>,
) {
    let moved: Vec2 = moves.read().filter_map(|moved| moved.delta).sum();
    // In a slow frame, a whole drag may have come and gone.
    if buttons.get_pressed().chain(buttons.get_just_released()).next().is_some() {
        orbit.turn(moved * Vec2::new(-RADIANS_PER_PIXEL, RADIANS_PER_PIXEL));
    }
    orbit.zoom(scroll.to_lines(&pixels_per_line).delta.y);
}

/// Keys go by what is printed on them, and each press counts however slow the frame is.
fn keys(
    mut presses: MessageReader<KeyboardInput>,
    mut stage: ResMut<Stage>,
    mut orbit: ResMut<Orbit>,
    mut overlay: ResMut<Overlay>,
    mut exit: MessageWriter<AppExit>,
) {
    for press in presses.read().filter(|press| press.state.is_pressed()) {
        let letter = match &press.logical_key {
            Key::Character(text) => text.chars().next().map(|letter| letter.to_ascii_lowercase()),
            _ => None,
        };
        match (&press.logical_key, letter) {
            (Key::ArrowLeft, _) => orbit.turn(Vec2::NEG_X * RADIANS_PER_PRESS),
            (Key::ArrowRight, _) => orbit.turn(Vec2::X * RADIANS_PER_PRESS),
            (Key::ArrowUp, _) => orbit.turn(Vec2::Y * RADIANS_PER_PRESS),
            (Key::ArrowDown, _) => orbit.turn(Vec2::NEG_Y * RADIANS_PER_PRESS),
            (_, Some('z')) => orbit.zoom(1.0),
            (_, Some('x')) => orbit.zoom(-1.0),
            (_, Some('n')) => (stage.paused, stage.extra_steps) = (true, stage.extra_steps + 1),
            // Only the keys above repeat while they are held.
            _ if press.repeat => {}
            (Key::Escape, _) => _ = exit.write(AppExit::Success),
            (Key::Space, _) => stage.paused ^= true,
            (_, Some('f')) => orbit.follows_hero ^= true,
            (_, Some('h')) => overlay.hidden ^= true,
            (_, Some(sign @ ('+' | '=' | '-'))) => {
                let now = stage.scene.characters;
                let wanted = if sign == '-' { now.div_ceil(2) } else { 2 * now };
                overlay.notice = stage.resize(wanted).err().map(|error| error.to_string());
            }
            (_, Some(letter)) => {
                stage.hero_mut().into_iter().for_each(|mut hero| order(&mut hero, letter))
            }
            _ => {}
        }
    }
}

fn order(hero: &mut Hero, letter: char) {
    let orders = &mut hero.orders;
    match letter {
        'w' => (orders.gait, orders.action) = ((orders.gait + GAIT_PER_PRESS).min(2.0), 0),
        's' => (orders.gait, orders.action) = ((orders.gait - GAIT_PER_PRESS).max(0.0), 0),
        'a' => orders.action += 1,
        'g' => orders.gesture += 1,
        't' => hero.transform(),
        _ => {}
    }
}
