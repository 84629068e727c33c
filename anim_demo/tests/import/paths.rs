//! Which files a model may name.

use std::fs;

use anim_demo::{
    import::{ImportError, load_bytes, load_file},
    source::SourceModel,
};
use tempfile::{TempDir, tempdir};

use crate::fixture::{Gltf, VALUES, assert_refused, first_track};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 32\n";

fn folder_with(path: &str, contents: &[u8]) -> TempDir {
    let folder = tempdir().unwrap();
    let path = folder.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
    folder
}

/// Loads `rigs/model`, whose buffer is at `uri`.
fn load_naming(folder: &TempDir, uri: &str) -> Result<SourceModel, ImportError> {
    let rigs = folder.path().join("rigs");
    fs::create_dir_all(&rigs).unwrap();
    fs::write(rigs.join("model"), Gltf::new().text(uri)).unwrap();
    load_file(&rigs.join("model"))
}

#[test]
fn relative_paths_are_followed_however_they_are_spelled() {
    for (path, uri) in [
        ("rigs/my keys.bin", "my%20keys.bin"),
        ("rigs/my keys.bin", "./my keys.bin"),
        ("rigs/狐.bin", "狐.bin"),
        ("rigs/狐.bin", "%E7%8B%90.bin"),
        ("rigs/100% #1.bin", "100% #1.bin"),
        ("rigs/data/keys.bin", "data\\keys.bin"),
        ("keys.bin", "../keys.bin"),
    ] {
        let model = load_naming(&folder_with(path, &Gltf::new().binary), uri).unwrap();
        assert_eq!(first_track(model).values, VALUES, "{uri}");
    }
}

#[test]
fn absolute_paths_and_other_schemes_are_refused() {
    let folder = folder_with("keys.bin", &Gltf::new().binary);
    let absolute = folder.path().join("keys.bin").display().to_string();
    for uri in [
        absolute.clone(),
        absolute.replace('/', "%2F"),
        absolute.replace('/', "\\"),
        format!("file://{absolute}"),
        "C:\\keys.bin".to_owned(),
        "assets:keys.bin".to_owned(),
    ] {
        assert_refused(load_naming(&folder, &uri), "only data URIs and relative paths");
    }
}

#[test]
fn a_buffer_that_cannot_be_used_is_named_with_the_reason() {
    let folder = folder_with("rigs/short.bin", &[0; 4]);
    fs::write(folder.path().join("rigs/pointer.bin"), LFS_POINTER).unwrap();
    for (uri, cause) in [
        ("absent.bin", "\"absent.bin\": cannot be read"),
        ("%FF.bin", "\"%FF.bin\": cannot be read"),
        ("..", "\"..\": is not a regular file"),
        ("pointer.bin", "\"pointer.bin\": is a Git LFS pointer"),
        ("short.bin", "\"short.bin\": is truncated: it needs 32 bytes and has 4"),
    ] {
        assert_refused(load_naming(&folder, uri), cause);
    }
}

#[test]
fn a_model_that_cannot_be_used_is_named_with_the_reason() {
    assert_refused(load_file(&tempdir().unwrap().path().join("model")), "cannot be read");
    let folder = folder_with("model", LFS_POINTER);
    assert_refused(load_file(&folder.path().join("model")), "git lfs pull");
}

#[test]
fn content_decides_the_format_whatever_the_extension() {
    let folder = folder_with("MODEL.GLTF", &Gltf::new().glb());
    assert_eq!(first_track(load_file(&folder.path().join("MODEL.GLTF")).unwrap()).values, VALUES);
}

#[test]
fn a_model_in_memory_reads_no_files() {
    assert_refused(load_bytes("model", &Gltf::new().text("Cargo.toml")), "is a separate file");
}
