//! The panels of readings and keys.

use bevy::{ecs::relationship::RelatedSpawnerCommands, prelude::*};
use indicatif::{BinaryBytes, HumanCount};

use super::{
    Phase, Readings,
    controls::HELP,
    readings,
    stage::{HISTORY, Stage},
};
use crate::scene::PoolUse;

const INK: Color = Color::srgb(0.95, 0.96, 0.98);
const FAINT: Color = Color::srgb(0.66, 0.72, 0.8);
const PANEL: Color = Color::srgb(0.08, 0.1, 0.14);
const TRACK: Color = Color::srgb(0.16, 0.19, 0.25);
const VIOLET: Color = Color::srgb(0.62, 0.55, 1.0);
const GREEN: Color = Color::srgb(0.45, 0.75, 0.38);
const GOLD: Color = Color::srgb(1.0, 0.8, 0.25);
const BLUE: Color = Color::srgb(0.35, 0.78, 1.0);
const ORANGE: Color = Color::srgb(1.0, 0.52, 0.18);

#[derive(Resource, Default)]
pub struct Overlay {
    pub hidden: bool,
    /// Why the last change of the crowd's size was refused.
    pub notice: Option<String>,
}

#[derive(Component)]
struct Panel;

#[derive(Component)]
struct Notice;

#[derive(Component)]
struct Figure(fn(&Readings) -> String);

/// A bar as wide as the first number's share of the second.
#[derive(Component)]
struct Fill(fn(&Readings) -> (usize, usize));

/// A column of the arena's graph, this many steps ago.
#[derive(Component)]
struct Column(usize);

type Spawner<'a> = RelatedSpawnerCommands<'a, ChildOf>;

pub fn plugin(app: &mut App) {
    app.init_resource::<Overlay>().add_systems(Startup, lay_out).add_systems(
        Update,
        (write_figures, size_bars, size_columns, show).after(readings::take).in_set(Phase::Draw),
    );
}

fn lay_out(mut commands: Commands) {
    let corner = Node { left: px(12), top: px(12), width: px(2 * HISTORY + 84), ..default() };
    commands.spawn(panel(corner)).with_children(|panel| {
        figures(panel);
        panel.spawn((Notice, text("", ORANGE)));
    });
    let corner = Node { right: px(12), bottom: px(12), width: px(236), ..default() };
    commands.spawn(panel(corner)).with_children(|panel| {
        for (keys, effect) in HELP {
            panel.spawn((spread(), children![text(keys, INK), text(effect, FAINT)]));
        }
    });
}

fn figures(panel: &mut Spawner) {
    row(panel, "frame", |r| {
        format!("{}{}", if r.paused { "paused at " } else { "" }, HumanCount(r.frame))
    });
    row(panel, "scene time", |r| format!("{:.2} ms", r.scene_ms));
    row(panel, "window time", |r| {
        r.window_ms.map_or("not timed".into(), |ms| format!("{ms:.1} ms"))
    });
    row(panel, "animated", |r| {
        format!("{} of {}", count(r.characters_animated), count(r.characters))
    });
    row(panel, "heap allocations", |r| {
        format!("scene {}, all {}", r.scene_heap_allocations, HumanCount(r.window_heap_allocations))
    });

    row(panel, "frame arena", |r| {
        format!("{}, peak {}", bytes(r.arena_bytes), bytes(r.arena_peak_bytes))
    });
    panel.spawn(track(40)).with_children(|graph| {
        for age in (0..HISTORY).rev() {
            graph.spawn((
                Column(age),
                Node { flex_grow: 1.0, ..default() },
                BackgroundColor(VIOLET),
            ));
        }
    });
    row(panel, "render arena", |r| bytes(r.render_arena_bytes));

    row(panel, "streaming heap", |r| bytes(r.streaming.capacity_bytes));
    panel.spawn(track(10)).with_children(|bar| {
        bar.spawn(fill(GREEN, |r| (r.streaming.level_bytes, r.streaming.capacity_bytes)));
        bar.spawn(fill(GOLD, |r| (r.streaming.character_bytes, r.streaming.capacity_bytes)));
    });
    panel.spawn(spread()).with_children(|ends| {
        let level = |r: &Readings| {
            format!("{} tiles {}", r.streaming.tiles, bytes(r.streaming.level_bytes))
        };
        ends.spawn((Figure(level), text("", GREEN)));
        ends.spawn((
            Figure(|r| format!("hero {}", bytes(r.streaming.character_bytes))),
            text("", GOLD),
        ));
    });

    row(panel, "bullet pool", |r| occupancy(r.bullets));
    panel.spawn(track(6)).with_child(fill(BLUE, |r| (r.bullets.live, r.bullets.capacity)));
    row(panel, "particle pool", |r| occupancy(r.particles));
    panel.spawn(track(6)).with_child(fill(ORANGE, |r| (r.particles.live, r.particles.capacity)));
    row(panel, "hero", |r| {
        let Some(hero) = &r.hero else { return "none".into() };
        let gait = ["still", "stroll", "walk", "jog", "run"][(2.0 * hero.gait) as usize];
        let states = hero.states.iter().map(String::as_str);
        [hero.form, gait].into_iter().chain(states).collect::<Vec<_>>().join(", ")
    });
}

fn panel(corner: Node) -> impl Bundle {
    let node = Node {
        position_type: PositionType::Absolute,
        flex_direction: FlexDirection::Column,
        padding: px(12).all(),
        row_gap: px(3),
        border_radius: BorderRadius::all(px(6)),
        ..corner
    };
    (Panel, node, BackgroundColor(PANEL))
}

/// Its first child is at the left, and its last at the right.
fn spread() -> Node {
    Node {
        justify_content: JustifyContent::SpaceBetween,
        align_items: AlignItems::End,
        ..default()
    }
}

fn row(panel: &mut Spawner, label: &str, figure: fn(&Readings) -> String) {
    panel.spawn((spread(), children![text(label, FAINT), (Figure(figure), text("", INK))]));
}

fn text(words: &str, colour: Color) -> impl Bundle + use<> {
    (Text::new(words), TextFont { font_size: FontSize::Px(12.0), ..default() }, TextColor(colour))
}

fn track(height: u32) -> impl Bundle {
    (Node { height: px(height), ..spread() }, BackgroundColor(TRACK))
}

fn fill(colour: Color, share: fn(&Readings) -> (usize, usize)) -> impl Bundle {
    (Fill(share), Node { height: percent(100), ..default() }, BackgroundColor(colour))
}

fn count(count: usize) -> HumanCount {
    HumanCount(count as u64)
}

fn bytes(bytes: usize) -> String {
    BinaryBytes(bytes as u64).to_string()
}

fn occupancy(pool: PoolUse) -> String {
    format!("{} of {}", count(pool.live), count(pool.capacity))
}

fn share(part: usize, whole: usize) -> Val {
    percent(100.0 * part as f32 / whole.max(1) as f32)
}

fn write_figures(readings: Res<Readings>, mut figures: Query<(&Figure, &mut Text)>) {
    for (figure, mut text) in &mut figures {
        text.set_if_neq(Text(figure.0(&readings)));
    }
}

fn size_bars(readings: Res<Readings>, mut fills: Query<(&Fill, &mut Node)>) {
    for (fill, mut node) in &mut fills {
        let (part, whole) = fill.0(&readings);
        node.width = share(part, whole);
    }
}

/// The tallest column all but fills the graph.
fn size_columns(stage: Res<Stage>, mut columns: Query<(&Column, &mut Node)>) {
    let most = stage.history.iter().map(|step| step.arena_bytes).fold(0, usize::max);
    for (column, mut node) in &mut columns {
        let used = stage.history.iter().nth_back(column.0).map_or(0, |step| step.arena_bytes);
        node.height = share(used, most + most / 8);
    }
}

fn show(
    overlay: Res<Overlay>,
    mut panels: Query<&mut Visibility, With<Panel>>,
    notice: Single<(&mut Text, &mut Node), With<Notice>>,
) {
    if overlay.is_changed() {
        let visibility = if overlay.hidden { Visibility::Hidden } else { Visibility::Inherited };
        panels.iter_mut().for_each(|mut panel| *panel = visibility);
        let (mut text, mut node) = notice.into_inner();
        node.display = if overlay.notice.is_some() { Display::Flex } else { Display::None };
        text.0 = overlay.notice.clone().unwrap_or_default();
    }
}
