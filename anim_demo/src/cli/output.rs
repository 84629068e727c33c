//! A file that a run writes at its end.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::Failure;

/// It is opened before the run, so that a bad path does not cost a whole one.
pub(super) struct Output<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

impl<'a> Output<'a> {
    pub fn create(path: &'a Path) -> Result<Self, Failure> {
        let file = File::create(path).map_err(|error| cannot_write(path, error))?;
        Ok(Self { path, file: BufWriter::new(file) })
    }

    pub fn write(
        mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let written = write(&mut self.file).and_then(|()| self.file.flush());
        written.map_err(|error| cannot_write(self.path, error))
    }
}

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> Failure {
    Failure::in_file(path.display(), format!("cannot be written: {cause}"))
}
