//! What the allocators tell Tracy. Without a Tracy feature, every type here is empty and does nothing.
//!
//! An allocator has a `Ledger`, which is its named memory pool, and `Plots` of its counters. The crate's
//! own unit tests send both to a recorder in place of the client.

cfg_select! {
    any(feature = "tracy", feature = "tracy_remote", all(test, not(loom))) => {
        #[cfg_attr(test, path = "recorder.rs")]
        mod client;
        mod ledger;
        mod names;
        mod plots;
        #[cfg(test)]
        mod tests;

        pub use client::{Zone, ZoneSite};
        pub(crate) use ledger::Ledger;
        pub(crate) use plots::{Plots, warn};
    }
    _ => {
        mod off;

        pub(crate) use off::{Ledger, Plots, warn};
        pub use off::{Zone, ZoneSite};
    }
}

/// Times the rest of the enclosing block as a Tracy zone. Without a Tracy feature it compiles to nothing.
///
/// A zone belongs to its thread, so a future that has one open across an `await` is not `Send`.
///
/// ```
/// fn plan_routes() {
///     bevy_frame_memory::zone!("plan routes");
///     // …
/// }
/// # plan_routes();
/// ```
#[macro_export]
macro_rules! zone {
    ($name:literal) => {
        let _zone = {
            static SITE: $crate::ZoneSite = $crate::ZoneSite::new(
                concat!($name, "\0"),
                concat!(module_path!(), "\0"),
                concat!(file!(), "\0"),
                line!(),
            );
            $crate::Zone::begin(&SITE)
        };
    };
}
