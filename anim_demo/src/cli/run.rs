//! The headless run.

use std::{io::Write, time::Instant};

use bevy_app::App;
use bevy_frame_memory::CountingAllocator;
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Failure,
    args::RunArgs,
    dump,
    model::Model,
    output::Output,
    page::{self, Timeline},
    report::{Frame, Report},
    staging,
};
use crate::scene::{Pack, SkinningBuffer};

/// Bevy sets up its schedules, and rayon its threads, in the first few frames.
pub(super) const WARM_UP_FRAMES: usize = 10;

/// A run shows its progress once it has taken this long.
const QUIET_SECONDS: f32 = 1.0;

pub(super) fn run(
    args: &RunArgs,
    heap: &CountingAllocator,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let model = Model::open(&args.model)?;
    let name = model.name.clone();
    let scene = staging::scene(model, args)?;

    // The app runs inside the pool, so it does a share of the work itself and queues none from outside.
    let pool = staging::threads(args)?;
    // A thread allocates as it starts, which must not land in a timed frame.
    pool.broadcast(|_| rayon::yield_now());
    let report = pool.install(|| {
        let mut app = scene.into_app().map_err(|error| Failure::in_file(&name, error))?;
        let dump = args.dump.as_deref().map(Output::create).transpose()?;
        let page = args.report.as_deref().map(Output::create).transpose()?;

        let mut timeline = page.is_some().then(|| Timeline::for_frames(args.frames));
        let frames = time_frames(&mut app, args.frames, heap, timeline.as_mut());
        staging::check_loads(app.world())?;
        if let Some(dump) = dump {
            dump.write(|file| dump::write(app.world(), file))?;
        }
        let report = Report::new(name.clone(), args, app.world(), frames);
        if let Some((page, timeline)) = page.zip(timeline) {
            page.write(|file| page::write(&report, &timeline, file))?;
        }
        Ok::<_, Failure>(report)
    })?;
    Ok(if args.json { report.write_json(out) } else { report.write_text(out) }?)
}

fn time_frames(
    app: &mut App,
    frames: u32,
    heap: &CountingAllocator,
    mut timeline: Option<&mut Timeline>,
) -> Vec<Frame> {
    (0..WARM_UP_FRAMES).for_each(|_| app.update());

    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} frames, {eta} left")
            .expect("the template is valid");
    // It draws on standard error, and only if that is a terminal.
    let progress = ProgressBar::new(frames.into()).with_style(style);
    let began = Instant::now();
    let frame = |done: u32| {
        let (calls, start) = (heap.calls(), Instant::now());
        app.update();
        let (milliseconds, calls) = (start.elapsed().as_secs_f32() * 1e3, heap.calls() - calls);
        if (start - began).as_secs_f32() > QUIET_SECONDS {
            progress.set_position(done.into());
        }
        let animated = app.world().resource::<SkinningBuffer>().characters().len() as u32;
        let loading = app.world().get_resource().is_some_and(Pack::is_busy);
        let frame =
            Frame { loading, milliseconds, heap_allocations: calls.allocations as u32, animated };
        if let Some(timeline) = &mut timeline {
            timeline.record(&frame, app.world());
        }
        frame
    };
    let timed = (0..frames).map(frame).collect();
    progress.finish_and_clear();
    timed
}
