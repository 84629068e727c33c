//! `view`: the crowd in a window.

use std::path::PathBuf;

#[cfg(feature = "viewer")]
pub(super) use {crate::viewer::ViewError as CannotView, windowed::view};

use super::args::RunArgs;

#[derive(clap::Args, Debug)]
#[command(
    mut_arg("frames", |arg| arg.help("The frame that --screenshot saves")),
    mut_arg("report", |arg| arg.hide(true).value_parser(no_page)),
    mut_arg("json", |arg| arg.help("Prints the overlay's last readings as JSON, on leaving"))
)]
pub(super) struct ViewArgs {
    #[command(flatten)]
    run: RunArgs,
    /// Saves frame --frames as a .png, .jpg or .webp picture, and exits
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

fn no_page(_: &str) -> Result<PathBuf, &'static str> {
    Err("only a run without a window writes a page")
}

#[cfg(not(feature = "viewer"))]
#[derive(Debug, thiserror::Error)]
#[error(
    "this build has no viewer; run `cargo run --release -p anim_demo --features viewer --ignore-rust-version -- view`"
)]
pub(super) struct CannotView;

#[cfg(not(feature = "viewer"))]
pub(super) fn view(
    _: &ViewArgs,
    _: &bevy_frame_memory::CountingAllocator,
    _: &mut impl std::io::Write,
) -> Result<(), super::Failure> {
    Err(CannotView.into())
}

#[cfg(feature = "viewer")]
mod windowed {
    use std::{
        fs,
        io::{self, Write},
        path::Path,
    };

    use bevy_frame_memory::CountingAllocator;
    use image::ImageFormat;

    use super::ViewArgs;
    use crate::{
        bake::bake,
        cli::{
            Failure, dump,
            model::Model,
            output::{Output, cannot_write},
            staging,
        },
        import,
        viewer::{self, Looks, ViewError, Viewer},
    };

    pub fn view(
        ViewArgs { run: args, screenshot }: &ViewArgs,
        heap: &'static CountingAllocator,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        // Checked first, so that a bad path does not cost a whole run.
        screenshot.as_deref().map(check_format).transpose()?;
        screenshot.as_deref().map(check_folder).transpose()?;

        let (model, looks) = open(&args.model)?;
        let name = model.name.clone();
        looks.warnings.iter().for_each(|warning| eprintln!("warning: {name}: {warning}"));
        let viewer = Viewer {
            name: name.clone(),
            scene: staging::scene(model, args)?,
            looks,
            threads: staging::threads(args)?,
            heap,
            screenshot: screenshot.as_ref().map(|_| args.frames),
        };
        let dump = args.dump.as_deref().map(Output::create).transpose()?;
        let ending = viewer.run().map_err(|error| match error {
            ViewError::Scene(_) | ViewError::TooMany { .. } => Failure::in_file(&name, error),
            _ => error.into(),
        })?;

        staging::check_loads(&ending.scene)?;
        if let Some(path) = screenshot {
            let picture =
                ending.picture.ok_or_else(|| cannot_write(path, "the window was closed first"))?;
            picture.save(path).map_err(|error| cannot_write(path, error))?;
        }
        if let Some(dump) = dump {
            dump.write(|file| dump::write(&ending.scene, file))?;
        }
        if args.json {
            serde_json::to_writer_pretty(&mut *out, &ending.readings).map_err(io::Error::from)?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn open(path: &Path) -> Result<(Model, Looks), Failure> {
        let mut model = Model::open(path)?;
        if let Some(looks) = model.built_in.map(viewer::built_in) {
            return Ok((model, looks));
        }
        let bytes = import::read_file(path, import::limits::FILE_BYTES)
            .map_err(|fault| model.fault(fault))?;
        let looks = Looks::read(&bytes, path.parent()).map_err(|error| model.fault(error))?;
        if looks.has_rigid_parts() {
            let (mut source, size) = (import::load_file(path)?, model.rig.skeleton.size);
            looks.add_rigid_skins(&mut source);
            model.rig = bake(&source).map_err(|error| model.fault(error))?;
            // So the crowd stands and moves as it does without a window.
            model.rig.skeleton.size = size;
        }
        Ok((model, looks))
    }

    fn check_format(path: &Path) -> Result<(), Failure> {
        match ImageFormat::from_path(path) {
            Ok(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) => Ok(()),
            _ => Err(cannot_write(path, "a picture's name must end in .png, .jpg or .webp")),
        }
    }

    fn check_folder(path: &Path) -> Result<(), Failure> {
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        fs::metadata(folder.unwrap_or(Path::new(".")))
            .map(drop)
            .map_err(|error| cannot_write(path, error))
    }
}
