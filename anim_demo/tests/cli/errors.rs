use crate::failure;

#[test]
fn a_bad_file_gets_one_line_with_its_name_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let cut = &anim_demo_assets::HUMANOID[..5000];
    for (name, bytes, cause) in [
        ("cut.glb", cut, "truncated"),
        ("bare.gltf", br#"{"asset":{"version":"2.0"}}"#, "has no skin"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        for command in ["--model", "inspect", "pose"] {
            let message = failure(&[command, path.to_str().unwrap()]);
            assert!(
                message.lines().count() == 1 && message.contains(name) && message.contains(cause),
                "{message}"
            );
        }
    }
}

#[test]
fn a_bad_option_is_named_with_what_would_do() {
    let cases: [(&[&str], &str); 9] = [
        (&["--blend", "walk:1"], "builtin:humanoid: has no clip \"walk\"; it has Walk, Idle,"),
        (&["--blend", "8:1"], "has no clip \"8\""),
        (&["--blend", "Walk"], "expected CLIP:WEIGHT"),
        (&["--blend", "Walk:-1"], "not negative"),
        (&["--blend", "Walk:0,Run:0"], "not all zero"),
        (&["--threads", "0"], "--threads"),
        (
            &["--characters", "2", "--dump", "no such folder/a.json"],
            "no such folder/a.json: cannot be written",
        ),
        (
            &["pose", "builtin:humanoid", "--skin", "1"],
            "has no skin 1; its skins are numbered from 0 to 0",
        ),
        (&["pose", "builtin:humanoid", "--time", "nan"], "expected a number of seconds"),
    ];
    for (args, expected) in cases {
        let message = failure(args);
        assert!(message.contains(expected), "{args:?}: {message}");
    }
}
