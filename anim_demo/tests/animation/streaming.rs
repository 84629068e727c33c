use anim_demo::scene::{Camera, Hero, Level, Pack, SkinningBuffer};
use bevy_frame_memory::prelude::*;
use glam::Vec3Swizzles;

use crate::crowd::scene;

#[test]
fn tiles_follow_the_camera_and_the_hero_changes_form_for_ever_in_a_fixed_block() {
    let mut app = scene(30, 0).into_app().unwrap();
    let (mut forms, mut rocks) = (Vec::new(), 0);
    for frame in 1..=5000 {
        app.update();
        let world = app.world();
        let (heap, level, hero) = (
            world.resource::<StreamingHeap>(),
            world.resource::<Level>(),
            world.resource::<Hero>(),
        );
        let eye = world.resource::<Camera>().eye.xz();
        assert_eq!(
            (level.height(heap, eye).is_some(), level.height(heap, -eye)),
            (frame > 12, None),
            "frame {frame}"
        );
        rocks += usize::from(level.height(heap, eye) > Some(0.0));

        let matrices = world.resource::<SkinningBuffer>().hero();
        assert!(matrices.iter().all(|matrix| (matrix.determinant() - 1.0).abs() < 0.01));
        if forms.last().is_none_or(|&(_, form, _)| form != hero.form()) {
            forms.push((frame, hero.form(), matrices.len()));
        }
    }
    assert_eq!(
        forms[..4],
        [
            (1, None, 0),
            (13, Some("humanoid"), 56),
            (253, Some("creature"), 39),
            (493, Some("humanoid"), 56)
        ]
    );

    let (pack, heap) =
        (app.world().resource::<Pack>(), app.world().resource::<StreamingHeap>().stats());
    assert!(pack.fault().is_none() && pack.loads() > 200 && rocks > 0);
    assert_eq!((heap.refusals, heap.character.segments, heap.level.segments), (0, 1, 9));
    assert!(heap.moved > 0);
}
