//! Culls in parallel into one contiguous draw list.

use bevy_frame_memory::SharedStack;
use rayon::prelude::*;

fn main() {
    let depths: Vec<f32> = (0..10_000).map(|n| (n as f32 * 0.37).sin() * 100.0).collect();
    let mut stack = SharedStack::with_capacity(64 << 10);

    for far_plane in [10.0, 50.0, 100.0] {
        let visible = stack.gather(depths.len(), |out| {
            depths.par_chunks(256).enumerate().for_each(|(chunk, depths)| {
                // One append for each chunk keeps the threads from fighting over the cursor.
                let (mut batch, mut len) = ([0_u32; 256], 0);
                for (id, depth) in (chunk as u32 * 256..).zip(depths) {
                    batch[len] = id;
                    len += usize::from((0.0..far_plane).contains(depth));
                }
                out.extend_from_slice(&batch[..len]);
            });
        });
        println!("{} visible within {far_plane}, in {} bytes", visible.len(), stack.stats().used);
        stack.reset();
    }
}
