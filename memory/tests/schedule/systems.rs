use std::{
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    time::{Duration, Instant},
};

use bevy_app::prelude::*;
use bevy_ecs::{
    batching::BatchingStrategy,
    prelude::*,
    schedule::SingleThreadedExecutor,
    system::{RunSystemOnce, SystemParam},
};
use bevy_frame_memory::{HeapCalls, prelude::*};

use crate::{app, support::*};

#[derive(Component)]
struct Number(u32);

#[derive(Component, Default)]
struct Multiples(FrameRef<[u32]>);

#[derive(Resource, Default)]
struct Total(u32);

#[test]
fn systems_that_take_a_frame_run_at_the_same_time() {
    static ARRIVED: AtomicU32 = AtomicU32::new(0);
    fn meet<const ID: u32>(frame: Frame) {
        let mark = frame.alloc(ID);
        ARRIVED.fetch_add(1, SeqCst);
        let start = Instant::now();
        while ARRIVED.load(SeqCst) < 3 {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "the systems were run one after another"
            );
            std::thread::yield_now();
        }
        assert_eq!(*mark, ID);
    }
    app().add_systems(Update, (meet::<1>, meet::<2>, meet::<3>)).update();
    assert_eq!(ARRIVED.load(SeqCst), 3);
}

#[test]
fn par_iter_hands_data_to_a_later_system_while_the_system_holds_its_own_lane() {
    fn find(frame: Frame, mut query: Query<(&Number, &mut Multiples)>) {
        let (arena, held) = (frame.arena(), frame.alloc_filled(1000, 7));
        query.par_iter_mut().batching_strategy(BatchingStrategy::fixed(10)).for_each_init(
            || arena.lane(),
            |lane, (number, mut multiples)| {
                multiples.0 = lane.keep_iter((1..=3).map(|n| n * number.0))
            },
        );
        assert_eq!(held, [7; 1000]);
    }
    fn sum(arena: Res<FrameArena>, query: Query<&Multiples>, mut total: ResMut<Total>) {
        total.0 = query.iter().flat_map(|multiples| arena.get(multiples.0).unwrap()).sum();
    }

    let mut app = app();
    app.init_resource::<Total>().add_systems(Update, (find, sum).chain());
    app.world_mut().spawn_batch((0..1000).map(|n| (Number(n), Multiples::default())));
    for _ in 0..5 {
        app.update();
        assert_eq!(app.world().resource::<Total>().0, 6 * 499_500);
    }
}

#[test]
fn parallel_systems_share_a_collector() {
    fn emit<const N: u32>(arena: Res<FrameArena>, results: Res<Collector<u32>>) {
        results.appender(&arena).extend([N; 100]);
    }
    fn sum(arena: Res<FrameArena>, results: Res<Collector<u32>>, mut total: ResMut<Total>) {
        total.0 = results.iter(&arena).sum();
    }
    let mut app = app();
    app.init_resource::<Total>().init_resource::<Collector<u32>>();
    app.add_systems(Update, ((emit::<1>, emit::<2>), sum).chain());
    for _ in 0..3 {
        app.update();
        assert_eq!(app.world().resource::<Total>().0, 300);
    }
}

#[test]
fn an_exclusive_system_allocates_while_its_observers_do() {
    #[derive(Event)]
    struct Scored(FrameRef<[u32]>);
    fn score(world: &mut World) {
        let lease = world.resource::<FrameArena>().owned_lease();
        let lane = lease.lane();
        let mut points = lane.vec();
        for n in 1..=3 {
            points.push(n);
            world.trigger(Scored(lane.keep_slice(&points)));
        }
    }
    let mut app = app();
    app.init_resource::<Total>().add_systems(Update, score);
    app.add_observer(|scored: On<Scored>, frame: Frame, mut total: ResMut<Total>| {
        total.0 += frame.alloc_slice(frame.arena().get(scored.0).unwrap()).iter().sum::<u32>();
    });
    app.update();
    assert_eq!(app.world().resource::<Total>().0, 1 + 3 + 6);
}

#[test]
fn data_outlives_the_one_shot_system_that_made_it() {
    let log = DropLog::default();
    let mut app = app();
    app.update();
    let token = log.token(9);
    let handle = app
        .world_mut()
        .run_system_once_with(|In(token), frame: Frame| frame.keep::<Token>(token), token)
        .unwrap();
    assert_eq!(app.world().resource::<FrameArena>().get(handle).unwrap().id, 9);
    app.update();
    assert_eq!(log.take(), [9]);
}

#[test]
fn handles_travel_in_commands_and_a_frame_nests_in_other_parameters() {
    #[derive(SystemParam)]
    struct Scoring<'w, 's> {
        frame: Frame<'w>,
        commands: Commands<'w, 's>,
    }
    fn send(mut scoring: Scoring) {
        let mut points = scoring.frame.keep_unique(20);
        scoring.commands.queue(move |world: &mut World| {
            let points =
                world.resource::<FrameArena>().get_mut(&mut points).map(|points| *points + 1);
            world.insert_resource(Total(points.unwrap()));
        });
    }
    let mut app = app();
    app.add_systems(Update, send.run_if(|frame: Frame| *frame.alloc(true))).update();
    assert_eq!(app.world().resource::<Total>().0, 21);
}

#[test]
fn another_worlds_handle_is_refused() {
    let (first, second) = (app(), app());
    let handle = first.world().resource::<FrameArena>().lane().keep(1);
    assert_eq!(second.world().resource::<FrameArena>().get(handle), None);
}

#[test]
fn a_missing_plugin_is_named() {
    let error = World::new().run_system_once(|_: Frame| {}).unwrap_err();
    assert!(error.to_string().contains("add its `FrameMemoryPlugin`"), "{error}");
}

#[test]
fn a_warm_update_makes_no_heap_allocation() {
    let mut app = app();
    app.add_systems(Update, |frame: Frame| frame.vec().extend(0..100_000));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    (0..4).for_each(|_| app.update());
    assert_eq!(heap_calls(|| (0..20).for_each(|_| app.update())), HeapCalls::NONE);
}
