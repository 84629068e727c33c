//! Starting Bevy, on machines that may have no display or no GPU.

use std::panic::{self, AssertUnwindSafe};

use bevy::{
    log::{Level, LogPlugin},
    prelude::*,
    render::RenderPlugin,
    winit::WinitPlugin,
};

use super::ViewError;

/// The plugin that is being built, of the two that panic when the machine lacks something.
#[derive(Resource, Clone, Copy)]
enum Seeking {
    Display,
    Adapter,
}

/// An app with a window. For a screenshot, nothing is left out while its shaders compile.
pub fn open(name: &str, for_screenshot: bool) -> Result<App, ViewError> {
    let window =
        Window { title: format!("anim_demo: {name}"), resolution: (1280, 720).into(), ..default() };
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::ERROR, filter: String::new(), ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: for_screenshot, ..default() })
        .add_before::<WinitPlugin>(seek_display)
        .add_after::<WinitPlugin>(seek_adapter)
        .add_after::<RenderPlugin>(stop_seeking);

    // Bevy has no form of this that returns an error, and a process gets one try at an event loop.
    let (mut app, hook) = (App::new(), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(plugins)));
    panic::set_hook(hook);
    let Err(payload) = outcome else { return Ok(app) };

    let message = payload.downcast_ref::<String>().map_or("", String::as_str);
    match app.world().get_resource() {
        Some(Seeking::Display) => Err(ViewError::NoDisplay(display_fault(message))),
        Some(Seeking::Adapter) => Err(ViewError::NoAdapter),
        None => panic!("Bevy could not start: {message}"),
    }
}

fn seek_display(app: &mut App) {
    app.insert_resource(Seeking::Display);
}

fn seek_adapter(app: &mut App) {
    app.insert_resource(Seeking::Adapter);
}

fn stop_seeking(app: &mut App) {
    app.world_mut().remove_resource::<Seeking>();
}

fn display_fault(panic_message: &str) -> String {
    let mut words = panic_message.split(|c: char| !(c.is_alphanumeric() || "-_.".contains(c)));
    match (
        words.find(|word| word.starts_with("lib") && word.contains(".so")),
        std::env::var("DISPLAY"),
    ) {
        (Some(library), _) => format!("the library {library} is missing"),
        (None, Ok(display)) if !display.is_empty() => {
            format!("the display {display:?} does not answer")
        }
        (None, _) => "there is no display".into(),
    }
}
