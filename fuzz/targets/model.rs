//! A glTF file is refused in one line, or bakes, poses and plays its guessed graph.

#![no_main]

use anim_demo::{
    bake::bake,
    blend::pose_clip,
    graph::{GraphFile, guess},
    import::load_bytes,
};
use frame_memory_fuzz::{FILE, check_message, play};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = load_bytes(FILE, bytes).map_err(check_message) else { return };
    let Ok(rig) = bake(&model) else { return };
    for clip in rig.clip_ids().take(8).chain([rig.rest_clip()]) {
        for share in [0.37, 1.0] {
            let matrices = pose_clip(&rig, clip, share * rig.clips().duration(clip));
            assert!(matrices.iter().all(|matrix| matrix.is_finite()));
        }
    }
    let guessed = guess(&rig).to_file(&rig);
    play(&rig, &GraphFile::from_bytes(FILE, guessed.as_bytes(), &rig).unwrap(), 16);
});
