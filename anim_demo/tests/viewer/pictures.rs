//! What is really in a screenshot.

use glam::{UVec2, Vec2};
use image::RgbImage;
use serde_json::Value;

use crate::{fixture, view};

struct Shot {
    picture: RgbImage,
    readings: Value,
}

impl Shot {
    fn take(args: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shot.png");
        let output = view(args).args(["--json", "--screenshot"]).arg(&path).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("ERROR"), "{log}");
        let readings = serde_json::from_slice(&output.stdout).unwrap();
        Self { picture: image::open(path).unwrap().into_rgb8(), readings }
    }

    /// Where the pixels of some colour are, between two corners given as shares of the picture.
    fn find(&self, [low, high]: [Vec2; 2], wanted: impl Fn([i32; 3]) -> bool) -> Vec<Vec2> {
        let size = UVec2::from(self.picture.dimensions()).as_vec2();
        let pixels =
            self.picture.enumerate_pixels().filter(|(.., pixel)| wanted(pixel.0.map(i32::from)));
        let places = pixels.map(|(x, y, _)| UVec2::new(x, y).as_vec2() / size);
        places.filter(|place| place.cmpge(low).all() && place.cmple(high).all()).collect()
    }

    fn reading(&self, pointer: &str) -> u64 {
        self.readings.pointer(pointer).and_then(Value::as_u64).expect(pointer)
    }
}

/// Clear of both panels.
const MIDDLE: [Vec2; 2] = [Vec2::new(0.28, 0.0), Vec2::new(0.79, 1.0)];
const PANEL: [Vec2; 2] = [Vec2::ZERO, Vec2::new(0.27, 0.45)];

#[test]
fn the_built_in_scene_has_its_crowd_hero_tiles_tracers_and_overlay() {
    // The hero has become the creature by then.
    let shot = Shot::take(&["--characters", "36", "--frames", "300"]);
    assert_eq!(shot.readings["hero"]["form"], "creature");
    type Colour = fn([i32; 3]) -> bool;
    let expected: [(&str, _, usize, Colour); 6] = [
        ("blue suits", MIDDLE, 1000, |[r, g, b]| b > r + 70 && b > g + 30 && r < 70),
        ("the hero's hide", MIDDLE, 500, |[r, g, b]| g > r + 60 && b > r + 40 && g > b + 10),
        ("grass", MIDDLE, 5000, |[r, g, b]| g > r + 20 && r > b + 5),
        ("tracers", MIDDLE, 5, |[r, g, b]| {
            r < 20 && g > 200 && b > 250 || r > 250 && g < 195 && b < 8
        }),
        ("text", PANEL, 300, |[r, g, b]| r.min(g).min(b) > 200),
        ("the arena's graph", PANEL, 2000, |[r, g, b]| b > 245 && r > g && g < 150),
    ];
    for (what, area, least, colour) in expected {
        let found = shot.find(area, colour).len();
        assert!(found >= least, "{what}: {found} pixels");
    }

    assert_eq!((shot.reading("/frame"), shot.reading("/scene_heap_allocations")), (300, 0));
    let (animated, tiles) =
        (shot.reading("/characters_animated"), shot.reading("/streaming/tiles"));
    // The hero, its ring, the floor, and one for all the tracers.
    assert_eq!(shot.reading("/mesh_entities"), animated + tiles + 4);
    assert!(shot.reading("/render_arena_bytes") >= animated * 56 * 64);
}

#[test]
fn a_model_in_any_units_is_posed_framed_and_shadowed_with_its_materials_and_rigid_parts() {
    let [small, large] = [0.001, 1000.0].map(|unit| {
        let folder = tempfile::tempdir().unwrap();
        let path = fixture::save(&fixture::model(unit), &folder);
        let model = path.to_str().unwrap();
        let shot = Shot::take(&[
            "--model",
            model,
            "--blend",
            "Lift:1",
            "--characters",
            "1",
            "--frames",
            "1",
        ]);

        let skinned = shot.find(MIDDLE, |[r, g, b]| r > 230 && g < 60 && b > 230);
        let rigid = shot.find(MIDDLE, |[r, g, b]| r > 230 && g > 230 && b < 60);
        assert!(
            skinned.len() > 2000 && rigid.len() > 2000,
            "{} and {}",
            skinned.len(),
            rigid.len()
        );
        let [below, above] =
            [&skinned, &rigid].map(|all| all.iter().sum::<Vec2>() / all.len() as f32);
        assert!(above.y < below.y - 0.1, "the clip has not lifted the part: {above} and {below}");

        let (width, height) = shot.picture.dimensions();
        let lit = i32::from(shot.picture.get_pixel(width / 2, height - 1).0[0]);
        let near_floor = [MIDDLE[0].with_y(0.4), MIDDLE[1]];
        let shadow = shot.find(near_floor, |[r, g, b]| r.max(g).max(b) < lit * 4 / 5).len();
        assert!(shadow > 500, "{shadow} pixels of shadow");
        skinned.len() + rigid.len() + shadow
    });
    assert!(small.abs_diff(large) < small / 50, "{small} and {large}");
}
