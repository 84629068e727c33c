//! The real Tracy client, with no profiler connected. It reads the process's own state from `/proc`.

#![cfg(target_os = "linux")]

mod support;

use std::{fs, thread, time::Duration};

use bevy_frame_memory::{HeapCalls, prelude::*, zone};
use support::{KB, MB, heap_calls, resident};

/// The local addresses of this process's sockets in a table such as `tcp`, in the kernel's hexadecimal.
fn own_sockets(table: &str) -> Vec<String> {
    let links = fs::read_dir("/proc/self/fd").unwrap().flat_map(|fd| fs::read_link(fd?.path()));
    let links: Vec<_> = links.collect();
    let table = fs::read_to_string(format!("/proc/self/net/{table}")).unwrap_or_default();
    let rows = table.lines().map(|row| Vec::from_iter(row.split_whitespace()));
    rows.filter(|row| links.contains(&format!("socket:[{}]", row[9]).into()))
        .map(|row| row[1].to_owned())
        .collect()
}

#[test]
fn it_listens_on_loopback_alone_and_memory_stays_flat() {
    // The client opens its socket on a thread of its own.
    let listening = (0..3000).find_map(|_| {
        thread::sleep(Duration::from_millis(10));
        Some([own_sockets("tcp"), own_sockets("tcp6")].concat()).filter(|all| !all.is_empty())
    });
    let loopback = ["0100007F:", "00000000000000000000000001000000:"];
    for address in listening.expect("the client listens") {
        assert!(loopback.iter().any(|host| address.starts_with(host)), "{address}");
    }

    let mut arena = FrameArena::new(FrameSettings { budget: Some(KB), ..Default::default() });
    let (mut pool, mut slab) = (Pool::with_capacity(100), Slab::default());
    let mut heap = StreamingHeap::with_capacity(MB).unwrap();
    let mut run = |frames: usize| {
        for frame in 0..frames {
            zone!("a frame");
            arena.lane().alloc_filled(8 * KB + frame % KB, 0_u8);
            pool.insert_batch(0..frame % 100).unwrap();
            let (segment, _boxed) = (heap.push(End::Level, &frame).unwrap(), slab.boxed(frame));
            arena.reset();
            pool.end_frame();
            heap.update().for_each(drop);
            slab.end_frame();
            pool.clear();
            heap.unload(segment);
        }
    };
    run(2000);
    // The client's threads take a few megabytes as they start, for as long as that takes. After that,
    // keeping even one byte of each frame would show.
    let is_flat = (0..30).any(|_| {
        let before = resident();
        assert_eq!(heap_calls(|| run(100_000)), HeapCalls::NONE);
        resident() < before + 64 * KB
    });
    assert!(is_flat, "it has grown to {} bytes", resident());
    assert_eq!([own_sockets("udp"), own_sockets("udp6")].concat(), [""; 0], "it broadcasts");
}
