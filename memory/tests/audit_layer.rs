//! The heap audit as one layer of a subscriber, as under `LogPlugin`. A process has one subscriber and
//! one logger, so this is a program of its own.

mod support;

use std::{hint::black_box, num::NonZero};

use bevy_app::prelude::*;
use bevy_frame_memory::HeapAuditPlugin;
use tracing_subscriber::{Registry, layer::SubscriberExt};

fn wasteful() {
    drop(black_box((Box::new(1_u64), Box::new(2_u64))));
}

#[test]
fn the_ranking_is_logged_and_a_missing_layer_is_an_error() {
    let log = support::capture_log(log::LevelFilter::Info);
    let mut app = App::new();
    let subscriber = Registry::default().with(HeapAuditPlugin::layer(&mut app));
    tracing::subscriber::set_global_default(subscriber).unwrap();
    app.add_plugins(HeapAuditPlugin { warm_up: 3, log_every: NonZero::new(10) });
    app.add_systems(Update, wasteful);
    (0..24).for_each(|_| app.update());

    let rankings = log.take();
    assert_eq!(rankings.len(), 2, "{rankings:?}");
    for ranking in rankings {
        assert!(ranking.contains("in 10 frames"), "{ranking}");
        assert!(ranking.contains("2.00            2           16 B  audit_layer::wasteful"));
        assert_eq!(ranking.lines().count(), 4, "the audit is not in its own ranking: {ranking}");
    }

    App::new().add_plugins(HeapAuditPlugin::default());
    assert!(matches!(&log.take()[..], [error] if error.contains("LogPlugin::custom_layer")));
}
