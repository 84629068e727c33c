use bevy_frame_memory::{MapMode, prelude::*};

use crate::sources::TempFile;

#[test]
fn a_mapped_pack_has_the_same_views_and_never_changes_its_file() {
    let bytes = [1_u32, 2, 3].map(u32::to_ne_bytes).concat();
    let file = TempFile::new(&bytes);
    let mut heap = StreamingHeap::with_capacity(0).unwrap();
    let [shared, private] = [MapMode::ReadOnly, MapMode::CopyOnWrite].map(|mode| {
        // SAFETY: the file is this test's own, and outlives the heap.
        unsafe { heap.map_pack(End::Level, &file, mode) }.unwrap()
    });
    assert!(heap.get_mut(shared).is_none());
    heap.get_mut(private.cast::<[u32]>()).unwrap()[1] = 9;
    assert_eq!([shared, private].map(|pack| heap.view::<u32>(pack, 4..8)), [Some(&2), Some(&9)]);
    assert_eq!((heap.clear(End::Level), heap.get(shared)), (2, None));
    assert_eq!(std::fs::read(&file).unwrap(), bytes);
}
