//! Following Bevy's spans: as the only subscriber, or as a layer of one such as `LogPlugin`'s.

use std::{fmt, sync::Arc};

use disqualified::ShortName;
use tracing::{
    Event, Metadata, Subscriber,
    field::Field,
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

use super::{
    Accounts, Culprit,
    tally::{self, Tally, unaudited},
};

/// These systems only run schedules.
const SCHEDULE_RUNNERS: [&str; 2] =
    ["bevy_app::main_schedule::", "bevy_time::fixed::run_fixed_main_schedule"];

/// The spans of bevy_ecs that say whose code is running.
#[derive(Clone, Copy)]
enum Kind {
    System,
    Commands,
    ParallelQuery,
    /// The executor's work is not that of the exclusive system which started it.
    Schedule,
}

impl Kind {
    fn of(span: &Metadata<'_>) -> Option<Self> {
        let kind = match span.name() {
            "system" => Self::System,
            "system_commands" => Self::Commands,
            "par_for_each" => Self::ParallelQuery,
            "schedule" => Self::Schedule,
            _ => return None,
        };
        span.target().starts_with("bevy_ecs").then_some(kind)
    }
}

/// The index of the span's account, if it has one.
fn account(accounts: &Accounts, span: &Attributes<'_>) -> Option<usize> {
    let culprit = match Kind::of(span.metadata())? {
        Kind::Schedule => return Some(Accounts::UNATTRIBUTED),
        Kind::System => Culprit::System,
        Kind::Commands => Culprit::Commands,
        Kind::ParallelQuery => |data: String| Culprit::ParallelQuery(ShortName(&data).to_string()),
    };
    unaudited(|| {
        let name = first_text(span)?;
        let is_runner = SCHEDULE_RUNNERS.iter().any(|runner| name.starts_with(runner));
        Some(accounts.index_of(if is_runner { Culprit::Unattributed } else { culprit(name) }))
    })
}

fn first_text(span: &Attributes<'_>) -> Option<String> {
    struct First(Option<String>);
    impl tracing::field::Visit for First {
        fn record_str(&mut self, _: &Field, text: &str) {
            self.0.get_or_insert_with(|| text.into());
        }

        fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
    }

    let mut first = First(None);
    span.record(&mut first);
    first.0
}

/// Turns on only the spans that it follows, and keeps nothing for each, so a frame allocates exactly
/// as it would without it. A span's id is its account's index, plus one.
pub(crate) struct AuditSubscriber(pub Arc<Accounts>);

impl Subscriber for AuditSubscriber {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_span() && Kind::of(metadata).is_some()
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        Id::from_u64(account(&self.0, span).unwrap_or(Accounts::UNATTRIBUTED) as u64 + 1)
    }

    fn enter(&self, span: &Id) {
        self.0.tally(span.into_u64() as usize - 1).enter();
    }

    fn exit(&self, _: &Id) {
        tally::exit();
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event<'_>) {}
}

pub(crate) struct AuditLayer(pub Arc<Accounts>);

impl AuditLayer {
    fn tally<S>(span: &Id, context: &Context<'_, S>) -> Option<&'static Tally>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        context.span(span)?.extensions().get().copied()
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for AuditLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if let (Some(index), Some(span)) = (account(&self.0, attributes), context.span(id)) {
            unaudited(|| span.extensions_mut().replace(self.0.tally(index)));
        }
    }

    fn on_enter(&self, span: &Id, context: Context<'_, S>) {
        Self::tally(span, &context).into_iter().for_each(Tally::enter);
    }

    fn on_exit(&self, span: &Id, context: Context<'_, S>) {
        if Self::tally(span, &context).is_some() {
            tally::exit();
        }
    }
}
