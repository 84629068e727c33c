//! The allocators' counters as Bevy diagnostics.

use bevy_app::prelude::*;
use bevy_diagnostic::{Diagnostic, DiagnosticMeasurement, DiagnosticPath, DiagnosticsStore};
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

use super::{Meters, schedules::before_frame_reset};
use crate::{Counter, Counters, Measured, Part};

/// Publishes the [`Counters`] of every allocator in [`Meters`] as diagnostics, for `LogDiagnosticsPlugin`
/// and other tools. The order of the plugins does not matter.
///
/// Paths are `frame_memory/ALLOCATOR/COUNTER`. They are measured as a frame begins, just before the
/// resets, so they tell of the whole of the frame before.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_diagnostic::DiagnosticsStore;
/// use bevy_frame_memory::{Counter, prelude::*};
///
/// let mut app = App::new();
/// app.add_plugins((FrameMemoryPlugin::default(), MemoryDiagnosticsPlugin::default()))
///     .add_systems(Update, |frame: Frame| _ = frame.alloc_filled(64_000, 0_u8));
/// app.update();
/// app.update();
///
/// let path = MemoryDiagnosticsPlugin::path("arena/MainFrame", Counter::Peak);
/// assert_eq!(path.as_str(), "frame_memory/arena/MainFrame/peak");
/// assert_eq!(app.world().resource::<DiagnosticsStore>().get(&path).unwrap().value(), Some(64_000.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryDiagnosticsPlugin {
    /// Whether each of a slab's 40 classes has diagnostics too, which would crowd a log.
    pub slab_classes: bool,
}

impl MemoryDiagnosticsPlugin {
    /// The path of one counter of `allocator`, which is a path such as `pool/Bullet` or `stream/level`.
    pub fn path(allocator: &str, counter: Counter) -> DiagnosticPath {
        DiagnosticPath::from_components(["frame_memory", allocator, counter.name()])
    }

    fn shows(self, part: Part) -> bool {
        self.slab_classes || !matches!(part, Part::Class(_))
    }
}

impl Plugin for MemoryDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        let mut publisher = Publisher { settings: *self, meters: Vec::new() };
        before_frame_reset(app.init_resource::<DiagnosticsStore>(), move |world| {
            publisher.read(world);
            publisher.write(world);
        });
    }
}

/// Reading needs the whole world and writing needs the store, so the counters wait here in between.
struct Publisher {
    settings: MemoryDiagnosticsPlugin,
    /// For each of the world's meters: its whole allocator, and then its parts.
    meters: Vec<Vec<Gauge>>,
}

struct Gauge {
    paths: [DiagnosticPath; Counter::ALL.len()],
    reading: Option<Counters>,
}

impl Publisher {
    fn read(&mut self, world: &World) {
        let meters = Meters::all(world);
        self.meters.resize_with(meters.len(), Vec::new);
        for (meter, gauges) in meters.iter().zip(&mut self.meters) {
            if let Some(allocator) = (meter.read)(world) {
                read_allocator(self.settings, &meter.path, allocator, gauges);
            }
        }
    }

    fn write(&mut self, world: &mut World) {
        let Some(mut store) = world.get_resource_mut::<DiagnosticsStore>() else { return };
        let time = Instant::now();
        for Gauge { paths, reading } in self.meters.iter_mut().flatten() {
            let Some(counters) = reading.take() else { continue };
            for (counter, path) in Counter::ALL.into_iter().zip(&*paths) {
                let Some(value) = counters.get(counter) else { continue };
                let measurement = DiagnosticMeasurement { time, value: value as f64 };
                // Bevy's `Diagnostics` parameter would copy the path to the heap for each measurement.
                match store.get_mut(path) {
                    Some(known) if known.is_enabled => known.add_measurement(measurement),
                    Some(_) => {}
                    None => store.add(diagnostic(path, counter, measurement)),
                }
            }
        }
    }
}

fn read_allocator(
    settings: MemoryDiagnosticsPlugin,
    path: &str,
    allocator: &dyn Measured,
    gauges: &mut Vec<Gauge>,
) {
    let mut next = 0;
    let mut note = |part: Option<Part>, counters| {
        if next == gauges.len() {
            let path = part.map_or_else(|| path.into(), |part| format!("{path}/{part}"));
            let paths = Counter::ALL.map(|counter| MemoryDiagnosticsPlugin::path(&path, counter));
            gauges.push(Gauge { paths, reading: None });
        }
        gauges[next].reading = Some(counters);
        next += 1;
    };
    note(None, allocator.counters());
    allocator.parts(&mut |part, counters| {
        if settings.shows(part) {
            note(Some(part), counters);
        }
    });
}

fn diagnostic(path: &DiagnosticPath, counter: Counter, first: DiagnosticMeasurement) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::new(path.clone()).with_suffix(if counter.is_bytes() { " B" } else { "" });
    if counter != Counter::Used {
        // An average of a total or of a peak means nothing. A factor of zero could divide zero by zero.
        diagnostic = diagnostic.with_max_history_length(1).with_smoothing_factor(f64::MIN_POSITIVE);
    }
    diagnostic.add_measurement(first);
    diagnostic
}
