//! Memory as the operating system sees it, and when to hand it back.

mod committed;
mod os;
mod reservation;
mod settings;
mod stable_vec;
mod system;
mod trim;

pub(crate) use committed::Pages;
pub(crate) use reservation::Reservation;
pub use settings::PageSettings;
pub use stable_vec::StableVec;
pub(crate) use system::discard;
pub(crate) use trim::RecentPeak;
pub use trim::Trim;
