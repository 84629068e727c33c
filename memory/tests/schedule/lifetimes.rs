use std::time::Duration;

use bevy_app::{AppLabel, prelude::*};
use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use bevy_frame_memory::{ArenaLabel, MainFrame, prelude::*};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

use crate::app;

/// Every handle made so far, the nth to the number n.
#[derive(Resource)]
struct Made<L: ArenaLabel>(Vec<FrameRef<usize, L>>);

fn make<L: ArenaLabel>(frame: Frame<L>, mut made: ResMut<Made<L>>) {
    let handle = frame.keep(made.0.len());
    made.0.push(handle);
}

fn live<L: ArenaLabel>(world: &World) -> Vec<usize> {
    let arena = world.resource::<FrameArena<L>>();
    world.resource::<Made<L>>().0.iter().filter_map(|&handle| arena.get(handle).copied()).collect()
}

#[test]
fn startup_data_lasts_through_the_first_frame_and_a_frames_data_past_last() {
    let mut app = app();
    app.insert_resource(Made::<MainFrame>(Vec::new()));
    app.add_systems(Startup, make::<MainFrame>).add_systems(First, make::<MainFrame>).update();
    assert_eq!(live::<MainFrame>(app.world()), [0, 1]);
    app.update();
    assert_eq!(live::<MainFrame>(app.world()), [2]);
}

#[test]
fn fixed_step_data_is_right_with_zero_one_and_many_ticks_in_a_frame() {
    let mut app = app();
    app.add_plugins((TimePlugin, FrameMemoryPlugin::fixed_step()));
    app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(10)));
    app.insert_resource(Made::<FixedStep>(Vec::new())).add_systems(FixedFirst, make::<FixedStep>);
    app.add_systems(FixedLast, |world: &World| assert_eq!(live::<FixedStep>(world).len(), 1));
    app.update();

    for (milliseconds, newest_tick) in [(10, 0), (2, 0), (2, 0), (6, 1), (50, 6), (0, 6)] {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            milliseconds,
        )))
        .update();
        assert_eq!(live::<FixedStep>(app.world()), [newest_tick]);
    }
}

#[test]
fn a_message_read_a_frame_late_still_has_its_data() {
    #[derive(Message)]
    struct Said(FrameRef<str, Lasting<2>>);
    #[derive(Resource, Default)]
    struct Heard(Vec<String>);
    fn listen(
        arena: Res<FrameArena<Lasting<2>>>,
        mut said: MessageReader<Said>,
        mut heard: ResMut<Heard>,
    ) {
        heard.0.extend(said.read().map(|said| arena.get(said.0).unwrap().to_owned()));
    }
    fn speak(frame: Frame<Lasting<2>>, mut said: MessageWriter<Said>, mut count: Local<u32>) {
        said.write(Said(frame.keep_str(&count.to_string())));
        *count += 1;
    }

    let mut app = app();
    app.add_plugins(FrameMemoryPlugin::lasting::<2>())
        .add_message::<Said>()
        .init_resource::<Heard>();
    app.add_systems(Update, (listen, speak).chain());
    (0..4).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Heard>().0, ["0", "1", "2"]);
}

#[test]
fn a_label_of_ones_own_gets_a_separate_arena() {
    struct Trail;
    impl ArenaLabel for Trail {
        const NAME: &str = "the trail arena";
        const FRAMES: usize = 3;
    }
    let mut app = app();
    app.add_plugins(FrameMemoryPlugin::default().with_label::<Trail>());
    app.insert_resource(Made::<Trail>(Vec::new())).add_systems(Update, make::<Trail>);
    (0..6).for_each(|_| app.update());
    assert_eq!(live::<Trail>(app.world()), [3, 4, 5]);
}

#[derive(AppLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Renderer;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Render;

fn extract(_: &mut World, world: &mut World) {
    world.run_system_cached(make::<RenderFrame>).unwrap();
}

/// An app whose sub-app makes one value as it extracts, and one as it renders.
fn app_with_renderer() -> App {
    let mut renderer = SubApp::new();
    renderer.update_schedule = Some(Render.intern());
    renderer
        .insert_resource(Made::<RenderFrame>(Vec::new()))
        .add_systems(Render, make::<RenderFrame>)
        .set_extract(extract);
    let mut app = app();
    app.insert_sub_app(Renderer, renderer);
    app.add_plugins(FrameMemoryPlugin::sub_app(Renderer));
    app
}

#[test]
fn a_sub_apps_data_lasts_from_extraction_through_a_main_frame_that_overlaps_it() {
    let mut app = app_with_renderer();
    app.finish();
    let mut renderer = app.remove_sub_app(Renderer).unwrap();
    for frame in 0..4 {
        renderer.extract(app.world_mut());
        std::thread::scope(|threads| {
            threads.spawn(|| renderer.update());
            app.update();
        });
        assert_eq!(live::<RenderFrame>(renderer.world()), [2 * frame, 2 * frame + 1]);
    }
}

#[test]
fn a_sub_apps_arena_is_still_reset_if_a_later_plugin_replaces_the_extraction() {
    let mut app = app_with_renderer();
    app.sub_app_mut(Renderer).set_extract(extract);
    app.finish();
    (0..3).for_each(|_| app.update());
    assert_eq!(live::<RenderFrame>(app.sub_app(Renderer).world()), [4, 5]);
}
