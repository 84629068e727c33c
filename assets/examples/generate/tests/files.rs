//! The committed files.

use anim_demo_assets::{CREATURE, HUMANOID};
use serde_json::Value;

use super::rigs;
use crate::glb::{self, buffer::Component};

/// Room for the last digits of `sin` and of SIMD sums, which differ between platforms.
const TOLERANCE: f64 = 1e-3;

const STALE: &str = "run `cargo run -p anim_demo_assets --example generate`";

struct File<'a> {
    document: Value,
    binary: &'a [u8],
}

impl<'a> File<'a> {
    fn parse(bytes: &'a [u8]) -> Self {
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap());
        let (text, rest) = bytes[20..].split_at(length as usize);
        Self { document: serde_json::from_slice(text).unwrap(), binary: &rest[8..] }
    }

    /// An accessor's components, with integers left unscaled.
    fn read(&self, accessor: &Value) -> Vec<f64> {
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let view = &self.document["bufferViews"][number(&accessor["bufferView"])];
        let bytes = &self.binary[number(&view["byteOffset"]) + number(&accessor["byteOffset"])..];
        let width = match accessor["type"].as_str().unwrap() {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector["VEC".len()..].parse().unwrap(),
        };
        let component = |i: usize| match number(&accessor["componentType"]) as u32 {
            u8::TYPE => f64::from(bytes[i]),
            u16::TYPE => u16::from_le_bytes(bytes.as_chunks().0[i]).into(),
            _ => f32::from_le_bytes(bytes.as_chunks().0[i]).into(),
        };
        (0..width * number(&accessor["count"])).map(component).collect()
    }
}

/// The path to the first place where two documents differ by more than [`TOLERANCE`].
fn difference(old: &Value, new: &Value) -> Option<String> {
    match (old, new) {
        (Value::Number(old), Value::Number(new)) => {
            ((old.as_f64().unwrap() - new.as_f64().unwrap()).abs() > TOLERANCE).then(String::new)
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).find_map(|i| Some(format!("/{i}{}", difference(&old[i], &new[i])?)))
        }
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            old.keys().find_map(|key| Some(format!("/{key}{}", difference(&old[key], &new[key])?)))
        }
        _ => (old != new).then(String::new),
    }
}

#[test]
fn files_match_the_generator() {
    for (rig, committed) in rigs().iter().zip([HUMANOID, CREATURE]) {
        let generated = glb::encode(rig);
        let (old, new) = (File::parse(committed), File::parse(&generated));
        assert_eq!(difference(&old.document, &new.document), None, "{}: {STALE}", rig.name);

        for accessor in new.document["accessors"].as_array().unwrap() {
            // A value halfway between two steps may be quantised to either.
            let tolerance = if accessor["normalized"] == true { 2.0 } else { TOLERANCE };
            let mut pairs = old.read(accessor).into_iter().zip(new.read(accessor));
            let same = pairs.all(|(old, new)| (old - new).abs() <= tolerance);
            assert!(same, "{} differs in {accessor}: {STALE}", rig.name);
        }
    }
}

#[test]
fn stored_weights_sum_to_exactly_one() {
    for file in [HUMANOID, CREATURE].map(File::parse) {
        let index = &file.document["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"];
        let weights = file.read(&file.document["accessors"][index.as_u64().unwrap() as usize]);
        assert!(weights.iter().any(|&weight| 0.0 < weight && weight < 255.0), "the skin is rigid");
        for vertex in weights.chunks(4) {
            assert_eq!(vertex.iter().sum::<f64>(), 255.0);
        }
    }
}

#[test]
fn files_are_small_enough_to_embed() {
    assert!(HUMANOID.len() + CREATURE.len() < 700_000);
}
