//! Rewrites the files in `rigs/`.
//!
//! A rig is drafted with its limbs hanging straight, so that every joint's axes are the model's: +X
//! to its left, +Y up and +Z forward. Only the left side is drafted, and the right is its mirror image.

#![forbid(unsafe_code)]

mod clip;
mod creature;
mod curve;
mod gait;
mod glb;
mod humanoid;
mod leg;
mod mesh;
mod pose;
mod rig;
mod shape;
mod skeleton;
mod skin;
#[cfg(test)]
mod tests;

use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rigs");
    for rig in [humanoid::rig(), creature::rig()] {
        let path = folder.join(rig.name.to_lowercase()).with_extension("glb");
        let bytes = glb::encode(&rig);
        fs::write(&path, &bytes)?;
        println!(
            "{}: {} joints, {} triangles, {} clips, {} bytes",
            path.display(),
            rig.skeleton().joints().len(),
            rig.mesh.triangles.len(),
            rig.clips.len(),
            bytes.len(),
        );
    }
    Ok(())
}
