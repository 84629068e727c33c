//! A valid model for tests to alter.

use anim_demo::{
    import::{ImportError, load_bytes},
    source::{SourceModel, Track},
};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// The values of the one track of [`Gltf::new`].
pub const VALUES: [[f32; 4]; 2] = [[1.0, 2.0, 3.0, 0.0], [4.0, 5.0, 6.0, 0.0]];

/// A model's JSON and its first buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// Two joints, and a clip that moves the second: accessor 0 has its times and 1 its values.
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "buffers": [{}],
            "bufferViews": [],
            "accessors": [],
            "nodes": [{"name": "hip", "children": [1]}, {"name": "knee"}],
            "skins": [{"joints": [0, 1]}],
            "animations": [{
                "name": "kick",
                "samplers": [{"input": 0, "output": 1}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            }],
        });
        let mut model = Self { json, binary: Vec::new() };
        model.floats(&[[0.0], [1.0]]);
        model.floats(&VALUES.map(|[x, y, z, _]| [x, y, z]));
        model
    }

    /// Sets the value at a JSON pointer whose parent exists.
    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = self.json.pointer_mut(parent).unwrap();
        match key.parse::<usize>() {
            Ok(index) => parent[index] = value.into(),
            Err(_) => parent[key] = value.into(),
        }
        self
    }

    /// Appends to the array at a JSON pointer, and returns the new index.
    pub fn push(&mut self, pointer: &str, value: Value) -> usize {
        let array = self.json.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        array.push(value);
        array.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("/bufferViews", view)
    }

    /// Adds an accessor.
    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(&float_bytes(elements.as_flattened()));
        let count = elements.len();
        self.push(
            "/accessors",
            json!({"bufferView": view, "componentType": F32, "type": shape, "count": count}),
        )
    }

    pub fn with_times(mut self, times: &[f32]) -> Self {
        let accessor = self.floats(times.as_chunks::<1>().0);
        self.with("/animations/0/samplers/0/input", accessor)
    }

    pub fn with_values<const N: usize>(mut self, values: &[[f32; N]]) -> Self {
        let accessor = self.floats(values);
        self.with("/animations/0/samplers/0/output", accessor)
    }

    /// Makes the channel a rotation.
    pub fn rotating(self) -> Self {
        self.with("/animations/0/channels/0/target/path", "rotation")
    }

    /// A `.gltf` file that looks for its first buffer at `uri`.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        self.clone().with("/buffers/0/uri", uri).json.to_string().into_bytes()
    }

    pub fn glb(&self) -> Vec<u8> {
        glb(&[(b"JSON", self.json.to_string().as_bytes()), (b"BIN\0", &self.binary)])
    }

    pub fn load(&self) -> SourceModel {
        load_bytes("model", &self.glb()).unwrap()
    }

    pub fn track(&self) -> Track {
        first_track(self.load())
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert_refused(load_bytes("model", &self.glb()), cause);
    }
}

pub fn float_bytes(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn glb(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let word = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
    let body: Vec<u8> = chunks
        .iter()
        .flat_map(|&(kind, contents)| [&word(contents.len()), kind, contents].concat())
        .collect();
    [b"glTF", &word(2), &word(12 + body.len()), body.as_slice()].concat()
}

pub fn first_track(mut model: SourceModel) -> Track {
    model.clips.remove(0).tracks.remove(0)
}

/// Expects one line that names a file called "model", and has `cause` in it.
#[track_caller]
pub fn assert_refused(result: Result<SourceModel, ImportError>, cause: &str) {
    let Err(error) = result else { panic!("loaded, but expected {cause:?}") };
    let message = error.to_string();
    assert!(message.contains(cause), "expected {cause:?} in {message:?}");
    assert!(message.contains("model: ") && !message.contains('\n'), "{message:?}");
}
