//! Recall, through the public API.

#![cfg(feature = "memory")]

mod cache;
mod embedders;
#[cfg(feature = "sqlite")]
mod files;
mod interference;
mod loads;
mod queries;
mod ranking;
mod spans;
mod text;
mod vectors;
mod watched;

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use scoped_recall::{Handle, HydratedSource, InMemory, Memory, Query, Record, Scope, V0};

fn at(memory: &Memory<V0>, path: &str) -> Handle<V0> {
    memory.at(&Scope::<V0>::parse(path).unwrap())
}

/// A handle on a new store that holds `records`.
async fn holding(records: impl IntoIterator<Item: Into<Record>>) -> Handle<V0> {
    let here = at(&Memory::new(InMemory::new()), "acme/alice");
    here.remember_all(records).await.unwrap();
    here
}

fn texts(recall: &HydratedSource<V0>) -> Vec<String> {
    recall.passages().iter().map(|passage| passage.text().expose().to_owned()).collect()
}

async fn recalled(here: &Handle<V0>, query: impl Into<Query>) -> Vec<String> {
    texts(&here.recall(query).await.unwrap())
}

/// Noon on this many days after 1 January 2023.
fn day(days: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_672_574_400 + days * 86_400)
}

/// A clock that a test sets.
#[derive(Clone)]
struct Clock(Arc<Mutex<SystemTime>>);

impl Clock {
    fn new() -> Self {
        Self(Arc::new(Mutex::new(day(0))))
    }

    fn set(&self, time: SystemTime) {
        *self.0.lock().unwrap() = time;
    }

    fn memory(&self, store: impl scoped_recall::Store) -> Memory<V0> {
        let clock = self.clone();
        Memory::new(store).with_clock(move || *clock.0.lock().unwrap())
    }
}
