//! The part of a model's JSON that says how it looks, beside the importer's readers of its data.

use serde_json::Value;

use super::{
    error::{Result, fault},
    schema::{Document, ExtensionNames},
};
use crate::import::{Accessors, Whole};

pub struct File<'a> {
    pub document: Document,
    accessors: Accessors<'a>,
}

impl<'a> File<'a> {
    pub fn parse(json: &[u8], accessors: Accessors<'a>) -> Result<Self> {
        let document = serde_json::from_slice(json)
            .and_then(|mut value| {
                respell_whole_numbers(&mut value);
                serde_json::from_value(value)
            })
            .map_err(|error| fault(format!("its meshes or materials cannot be parsed: {error}")))?;
        Ok(Self { document, accessors })
    }

    /// Fails if the file says that data carrying these extensions cannot be read without them.
    pub fn refuse_required(&self, extensions: &ExtensionNames) -> Result<()> {
        match extensions.keys().find(|name| self.document.extensions_required.contains(*name)) {
            Some(name) => Err(fault(format!(
                "needs the extension {name:?}, which the viewer cannot decode; export the model without it"
            ))),
            None => Ok(()),
        }
    }

    /// How many elements an accessor claims to have.
    pub fn count(&self, accessor: usize) -> Result<usize> {
        Ok(self.accessors.count(Whole(accessor))?)
    }

    /// Whether an accessor's elements are of `N` numbers.
    pub fn has_width<const N: usize>(&self, accessor: usize) -> bool {
        self.accessors.has_width::<N>(Whole(accessor))
    }

    /// An accessor's first `count` elements. The caller limits `count`.
    pub fn read<const N: usize>(&self, accessor: usize, count: usize) -> Result<Vec<[f32; N]>> {
        Ok(self.accessors.read(Whole(accessor), count)?)
    }

    /// A buffer view's bytes.
    pub fn view(&self, index: usize) -> Result<&[u8]> {
        Ok(self.accessors.buffers.view(index)?.bytes)
    }

    /// The bytes of a data URI, or of a regular file at a relative path.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        Ok(self.accessors.buffers.fetch(uri, 0)?)
    }
}

/// glTF lets a file spell the index 100 as `100.0` or `1e2`.
fn respell_whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell_whole_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_whole_numbers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&n| f64::from(n as u32) == n) {
                *value = (whole as u32).into();
            }
        }
    }
}
