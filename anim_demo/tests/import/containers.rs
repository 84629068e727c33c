//! Text and binary files, whole and damaged.

use anim_demo::import::load_bytes;
use serde_json::json;

use crate::fixture::{Gltf, VALUES, assert_refused, first_track, glb};

#[test]
fn text_loads_with_a_byte_order_mark_and_a_base64_buffer() {
    // The floats 0, 1, then 1 to 6.
    let uri = "data:application/gltf-buffer;base64,AAAAAAAAgD8AAIA/AAAAQAAAQEAAAIBAAACgQAAAwEA=";
    let file = ["\u{feff}\r\n".as_bytes(), &Gltf::new().text(uri)].concat();
    assert_eq!(first_track(load_bytes("model", &file).unwrap()).values, VALUES);
}

#[test]
fn a_damaged_data_uri_is_refused() {
    for uri in ["data:;base64,AA*A", "data:no-comma"] {
        assert_refused(load_bytes("model", &Gltf::new().text(uri)), "invalid data URI");
    }
}

#[test]
fn zero_padding_unknown_chunks_and_trailing_bytes_are_skipped() {
    let model = Gltf::new();
    let padded = format!("{}\0\0", model.json);
    let mut file =
        glb(&[(b"JSON", padded.as_bytes()), (b"XTRA", b"1234"), (b"BIN\0", &model.binary)]);
    file.extend([0xff; 16]);
    assert_eq!(first_track(load_bytes("model", &file).unwrap()).values, VALUES);
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    for file in [Gltf::new().glb(), Gltf::new().text("a.bin")] {
        for len in 4..file.len() {
            assert_refused(load_bytes("model", &file[..len]), "truncated");
        }
    }
}

#[test]
fn other_kinds_of_file_are_named_for_what_they_are() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "is empty"),
        (b"Kaydara FBX Binary", "is not glTF"),
        (br#"{"name": "a package"}"#, "is not glTF"),
        (b"{\0}\0", "UTF-8"),
        (br#"{"asset": {"version": "1.0"}, "nodes": {"hip": {}}}"#, "is glTF 1.0"),
        (b"glTF\x01\0\0\0", "is glTF 1.0"),
        (b"{\n\"asset\" 2}", "line 2"),
    ];
    for (file, cause) in cases {
        assert_refused(load_bytes("model", file), cause);
    }
}

#[test]
fn whole_numbers_may_have_a_decimal_point_but_no_fraction_or_sign() {
    assert_eq!(Gltf::new().with("/accessors/1/count", 2.0).track().values, VALUES);
    for count in [2.5, -2.0, 1e20] {
        Gltf::new().with("/accessors/1/count", count).assert_refused("not a whole number");
    }
}

#[test]
fn parts_that_skins_and_clips_do_not_need_are_left_alone() {
    let mut model = Gltf::new()
        .with("/extensionsRequired", json!(["KHR_draco_mesh_compression", "ACME_fur"]))
        .with("/images", json!([{"uri": "absent.png"}]))
        .with("/accessors/1/extensions", json!({"ACME_optional": {}}));
    model.push("/buffers", json!({"uri": "absent.bin", "byteLength": 8}));
    let fur = json!({"buffer": 1, "byteLength": 8, "extensions": {"ACME_fur": {}}});
    model.push("/bufferViews", fur);
    assert_eq!(model.track().values, VALUES);
}

#[test]
fn an_unknown_extension_that_keys_depend_on_is_refused() {
    for holder in ["/accessors/1/extensions", "/bufferViews/1/extensions"] {
        Gltf::new()
            .with("/extensionsRequired", json!(["ACME_zip"]))
            .with(holder, json!({"ACME_zip": {}}))
            .assert_refused("needs the extension \"ACME_zip\"");
    }
}

#[test]
fn changing_any_one_byte_never_panics_or_gives_an_index_out_of_range() {
    let file = Gltf::new().glb();
    for position in 0..file.len() {
        for byte in [0, 0xff, b'0', b'1', b'9'] {
            let mut changed = file.clone();
            changed[position] = byte;
            let Ok(model) = load_bytes("model", &changed) else { continue };
            let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.node);
            let targets = model.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.node);
            assert!(joints.chain(targets).all(|node| node < model.nodes.len()));
        }
    }
}
