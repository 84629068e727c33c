//! What the targets require of a message, and of a graph that is accepted.

use anim_demo::{
    blend::{Character, Poser, SkinMatrix},
    graph::{Animator, Driver, GraphFile, Parameters},
    rig::Rig,
};
use bevy_frame_memory::FrameArena;
use bytemuck::Zeroable;
use fastrand::Rng;
use fearless_simd::Level;
use glam::{Affine3A, Mat4};

/// The name that the targets give their input.
pub const FILE: &str = "input";

/// Panics unless `error` is one short line that starts with the file's name.
pub fn check_message(error: impl ToString) {
    let message = error.to_string();
    assert!(
        message.starts_with(FILE) && message.len() < 4096 && !message.contains(char::is_control),
        "{message:?}"
    );
}

/// Steers one character through the graph. Panics if it travels or is posed by a number that is not finite.
pub fn play(rig: &Rig, GraphFile { graph, habits }: &GraphFile, steps: usize) {
    let (arena, mut rng) = (FrameArena::default(), Rng::with_seed(0));
    let lane = arena.lane();
    let mut poser = Poser::new(rig, rig.clips(), graph.masks(), Level::new(), &lane);
    let (mut driver, mut parameters) = (Driver::new(rng.fork()), Parameters::default());
    let (mut animator, mut tree) = (Animator::new(graph, 12.3), lane.vec());
    let mut matrices = vec![SkinMatrix::zeroed(); rig.skeleton.joint_count()];
    for step in 1..=steps {
        let seconds = 0.4 * rng.f32();
        driver.step(graph, habits, &animator, &mut parameters, seconds);
        animator.advance(graph, &parameters, seconds);
        assert!(habits.velocity(graph, &animator, &parameters).is_finite());

        tree.clear();
        animator.add_tree(graph, &parameters, &mut tree);
        assert!(tree.len() <= graph.most_nodes());
        // Posing takes far longer than the rest.
        if step % 8 == 0 {
            poser.pose(&[Character { transform: Affine3A::IDENTITY, tree: &tree }], &mut matrices);
            assert!(matrices.iter().all(|&matrix| Mat4::from(matrix).is_finite()));
        }
    }
}
