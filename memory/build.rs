//! Tells the crate which sanitizer it is built with, since stable Rust has no `cfg(sanitize)`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(sanitizer, address_sanitizer)");
    if let Ok(sanitizers) = std::env::var("CARGO_CFG_SANITIZE") {
        println!("cargo::rustc-cfg=sanitizer");
        if sanitizers.split(',').any(|name| name == "address") {
            println!("cargo::rustc-cfg=address_sanitizer");
        }
    }
}
