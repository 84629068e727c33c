use crate::failure;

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
