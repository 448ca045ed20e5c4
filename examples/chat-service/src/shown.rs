//! Memories as JSON, for a user who may see them. Raw text leaves the crate nowhere else.

use std::time::SystemTime;

use axum::Json;
use jiff::Timestamp;
use scoped_recall::{Entry, EpisodeSummary, Listing, Passage, Untrusted};
use serde_json::{Value, json};

pub(crate) fn page<T>(listing: &Listing<T>, show: fn(&T) -> Value) -> Json<Value> {
    let items: Vec<_> = listing.entries.iter().map(show).collect();
    Json(json!({ "items": items, "next": listing.next }))
}

pub(crate) fn entry(entry: &Entry) -> Value {
    json!({ "id": entry.id(), "text": text(entry.text()), "recorded_at": time(entry.recorded_at()) })
}

pub(crate) fn passage(passage: &Passage) -> Value {
    json!({
        "id": passage.id(),
        "kind": passage.kind(),
        "source": passage.episode(),
        "text": text(passage.text()),
        "recorded_at": passage.recorded_at().and_then(time),
    })
}

pub(crate) fn episode(episode: &EpisodeSummary) -> Value {
    json!({ "name": episode.name(), "count": episode.count(), "updated_at": time(episode.updated_at()) })
}

#[allow(clippy::disallowed_methods, reason = "the text goes back to the user whose handle read it")]
fn text(text: &Untrusted) -> &str {
    text.expose()
}

fn time(time: SystemTime) -> Option<Timestamp> {
    time.try_into().ok()
}
