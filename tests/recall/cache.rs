//! The cache: fresh, bounded, and safe to share.

use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Waker};
use std::time::Duration;

use scoped_recall::{Memory, MemoryKind, Query, Record, V0, scope};
use serde_json::json;
use tokio::task::JoinSet;

use crate::watched::{Call, Watched, soon, until};
use crate::{Clock, at, day, recalled, texts};

pub(crate) async fn filled(scopes: &[&str], notes: usize) -> (Watched, Memory<V0>) {
    let store = Watched::default();
    let memory = Memory::new(store.clone());
    for (scope, letter) in scopes.iter().zip(('a'..='z').cycle()) {
        // The letter keeps a recall from folding the notes of two scopes into one.
        let notes = (0..notes).map(|number| {
            Record::new(format!("note {number} {letter} {}", "of some length ".repeat(6)))
                .id(number.to_string())
        });
        at(&memory, scope).remember_all(notes).await.unwrap();
    }
    (store, memory)
}

#[tokio::test]
async fn a_scope_is_loaded_once_and_then_kept_fresh() {
    let (store, memory) = filled(&["t"], 50).await;
    let (reader, writer) = (at(&memory, "t/u"), at(&Memory::new(store.clone()), "t"));
    for employer in ["Initech", "Hooli"] {
        assert_eq!(recalled(&reader, employer).await, [""; 0]);
        writer.remember(Record::new(employer).id("employer")).await.unwrap();
        assert_eq!(recalled(&reader, "Initech Hooli").await, [employer]);
    }
    writer.forget("employer").await.unwrap();
    assert_eq!(recalled(&reader, "Initech Hooli").await, [""; 0]);
    assert_eq!(store.full_loads(), 1);
}

#[tokio::test]
async fn a_warm_recall_is_one_round_trip_even_after_a_write() {
    let (store, memory) = filled(&["t", "t/u"], 50).await;
    let here = at(&memory, "t/u/s");
    recalled(&here, "note").await;
    for writer in ["t", "t/u"] {
        store.take_calls();
        at(&memory, writer).remember("zebra ".repeat(2_000)).await.unwrap();
        assert!(!recalled(&here, "zebra").await.is_empty());
        recalled(&here, "note").await;
        assert_eq!(store.take_calls(), [Call::Sync; 2]);
    }
    let stats = memory.cache_stats();
    assert_eq!((stats.hits, stats.misses, stats.loads, stats.scopes), (4, 1, 2, 2));
}

#[tokio::test]
async fn a_passage_tells_where_it_is_stored() {
    let (_, memory) = filled(&[], 0).await;
    at(&memory, "t").remember(Record::new("zebra part").episode("zoo.md")).await.unwrap();
    at(&memory, "t/u").remember("zebra fact").await.unwrap();
    let recall = at(&memory, "t/u/s").recall("zebra").await.unwrap();
    let mut places: Vec<_> = (recall.passages().iter())
        .map(|it| (it.scope().unwrap().path().to_owned(), it.kind(), it.episode()))
        .collect();
    places.sort_by(|a, b| a.0.cmp(&b.0));
    let expected =
        [("t".into(), MemoryKind::Part, Some("zoo.md")), ("t/u".into(), MemoryKind::Fact, None)];
    assert_eq!(places, expected);
    assert_eq!(texts(&at(&memory, "t/u").standing(9).await.unwrap()), ["zebra fact"]);
}

/// Checks that `count` recalls, each after a write to the tenant, take one round trip each.
async fn assert_unhindered(store: &Watched, memory: &Memory<V0>, count: usize) {
    store.take_calls();
    for number in 0..count {
        at(memory, "t").remember(Record::new(format!("zebra {number}")).id("z")).await.unwrap();
        assert_eq!(soon(recalled(&at(memory, "t/u"), "zebra")).await, [format!("zebra {number}")]);
    }
    assert_eq!(store.take_calls(), vec![Call::Sync; count]);
}

/// The test has one thread, so the filter must also be off the executor.
#[tokio::test]
async fn a_slow_filter_holds_up_nobody() {
    let (store, memory) = filled(&["t"], 50).await;
    let (release, released) = mpsc::channel::<()>();
    let released = Arc::new(Mutex::new(released));
    let in_filter = released.clone();
    let slow = Query::new("note zebra").limit(99).filter(move |_| {
        let waited = in_filter.lock().unwrap().recv_timeout(Duration::from_secs(120));
        waited == Err(mpsc::RecvTimeoutError::Disconnected)
    });
    let slow = tokio::spawn(at(&memory, "t/slow").recall(slow));
    until(|| released.try_lock().is_err()).await;
    assert_unhindered(&store, &memory, 20).await;
    drop(release);
    assert_eq!(slow.await.unwrap().unwrap().passages().len(), 50);
}

#[tokio::test]
async fn a_slow_round_trip_holds_up_nobody_and_never_takes_the_cache_back() {
    let (store, memory) = filled(&["t"], 50).await;
    recalled(&at(&memory, "t"), "note").await;
    at(&memory, "t").remember(Record::new("zebra first").id("z")).await.unwrap();
    let gate = store.gate(|_, path| path == "t/slow");
    let slow = tokio::spawn(at(&memory, "t/slow").recall("zebra"));
    until(|| gate.waiting() == 1).await;
    assert_unhindered(&store, &memory, 20).await;
    drop(gate);
    assert_eq!(texts(&slow.await.unwrap().unwrap()), ["zebra first"]);
    assert_eq!(store.take_calls(), []);

    // With the log gone, an earlier index would have to be loaded again.
    Memory::<V0>::new(store.inner.clone()).purge().await.unwrap();
    assert_eq!(recalled(&at(&memory, "t"), "zebra").await, ["zebra 19"]);
    assert_eq!(store.take_calls(), [Call::Sync]);
}

#[tokio::test]
async fn a_slow_recall_does_not_return_erased_text_to_the_cache() {
    let (store, memory) = filled(&["t"], 5).await;
    recalled(&at(&memory, "t"), "note").await;
    at(&memory, "t").remember("zebra").await.unwrap();
    let gate = store.gate(|_, _| true);
    let slow = tokio::spawn(at(&memory, "t").recall("zebra"));
    until(|| gate.waiting() == 1).await;
    memory.erase(&scope!("t")).await.unwrap();
    drop(gate);
    drop(slow.await.unwrap().unwrap());
    assert_eq!(store.text_held(), 0);
}

#[tokio::test]
async fn metadata_takes_about_its_own_size() {
    let metadata = json!({ "tags": vec![json!({ "a": 1 }); 36] });
    let cached_bytes = async |metadata: serde_json::Value| {
        let (_, memory) = filled(&[], 0).await;
        let records = (0..200).map(|n| Record::new(format!("note {n}")).metadata(metadata.clone()));
        at(&memory, "t").remember_all(records).await.unwrap();
        let recall = at(&memory, "t").recall("7").await.unwrap();
        assert_eq!(recall.passages()[0].metadata().unwrap_or_default(), &metadata);
        memory.cache_stats().bytes
    };
    let each = (cached_bytes(metadata.clone()).await - cached_bytes(json!(null)).await) / 200;
    let size = metadata.to_string().len();
    assert!((size..size * 5 / 4).contains(&each), "{each} bytes for {size}");
}

#[tokio::test]
async fn scopes_larger_than_the_budget_are_kept_while_in_use() {
    for bytes in [0, 10_000] {
        let (store, memory) = filled(&["t", "t/u", "other"], 200).await;
        let memory = memory.with_cache_bytes(bytes);
        assert_eq!(recalled(&at(&memory, "t/u"), "7").await.len(), 2);
        assert_unhindered(&store, &memory, 5).await;

        // Those two are not in use during this load, so they make way.
        assert_eq!(recalled(&at(&memory, "other"), "7").await.len(), 1);
        let stats = memory.cache_stats();
        assert_eq!((stats.loads, stats.scopes, stats.evictions), (3, 1, 2));
    }
}

#[tokio::test]
async fn two_scopes_larger_than_the_budget_stay_if_both_are_in_use() {
    let (store, memory) = filled(&["a", "b"], 200).await;
    let memory = memory.with_cache_bytes(10_000);
    recalled(&at(&memory, "a"), "7").await;
    let gate = store.gate(|call, _| call == Call::FirstPage);
    let cold = tokio::spawn(at(&memory, "b").recall("7"));
    until(|| gate.waiting() == 1).await;
    recalled(&at(&memory, "a"), "7").await;
    drop(gate);
    cold.await.unwrap().unwrap();
    for scope in ["a", "b", "a", "b"] {
        assert_eq!(recalled(&at(&memory, scope), "7").await.len(), 1);
    }
    assert_eq!(store.full_loads(), 2);
}

#[tokio::test]
async fn a_purge_drops_only_what_is_stale() {
    let (store, clock) = (Watched::default(), Clock::new());
    let memory = clock.memory(store.clone());
    let scopes = ["same", "grown", "forgotten", "forgotten-and-seen", "expired"];
    for scope in scopes {
        let notes = (0..50).map(|number| format!("note {number}"));
        at(&memory, scope).remember_all(notes).await.unwrap();
    }
    let secret = || Record::new("secret ".repeat(20)).id("secret");
    at(&memory, "expired").remember(secret().expires_at(day(1))).await.unwrap();
    for scope in scopes {
        if scope.starts_with("forgotten") {
            at(&memory, scope).remember(secret()).await.unwrap();
        }
        recalled(&at(&memory, scope), "note").await;
        at(&memory, scope)
            .forget(if scope == "expired" { "none" } else { "secret" })
            .await
            .unwrap();
    }
    recalled(&at(&memory, "forgotten-and-seen"), "note").await;
    at(&memory, "grown").remember("zebra").await.unwrap();
    clock.set(day(2));

    memory.purge().await.unwrap();
    assert!(!store.holds("secret"));
    store.take_calls();
    assert_eq!(recalled(&at(&memory, "same"), "7").await, ["note 7"]);
    assert_eq!(recalled(&at(&memory, "grown"), "zebra").await, ["zebra"]);
    assert_eq!(store.take_calls(), [Call::Sync; 2]);
}

#[tokio::test]
async fn many_scopes_stay_within_the_budget() {
    let scopes: Vec<_> = (0..100).map(|number| number.to_string()).collect();
    let (store, memory) = filled(&scopes.iter().map(String::as_str).collect::<Vec<_>>(), 20).await;
    let memory = memory.with_cache_bytes(100_000);
    for scope in &scopes {
        assert_eq!(recalled(&at(&memory, scope), "7").await.len(), 1);
    }
    assert!((10_000..50_000).contains(&store.text_held()), "{} bytes", store.text_held());
    let stats = memory.cache_stats();
    assert!(stats.bytes <= 100_000 && stats.scopes as u64 + stats.evictions == 100, "{stats:?}");
}

#[tokio::test]
async fn idle_text_goes_without_another_call() {
    let (store, memory) = filled(&["t"], 5).await;
    // With no budget at all, the scope is over-size.
    for bytes in [1 << 20, 0] {
        let memory = memory.clone().with_cache_bytes(bytes);
        let here = at(&memory.with_cache_idle_lifetime(Duration::from_millis(40)), "t");
        for _ in 0..2 {
            assert_eq!(recalled(&here, "note").await.len(), 5);
            until(|| store.text_held() == 0).await;
        }
    }
}

#[tokio::test]
async fn erased_text_goes_at_the_next_recall_or_purge() {
    let (store, memory) = filled(&["t/a", "t/b"], 5).await;
    for scope in ["t/a", "t/b"] {
        recalled(&at(&memory, scope), "note").await;
    }
    let both = store.text_held();
    Memory::<V0>::new(store.clone()).erase(&scope!("t")).await.unwrap();
    assert_eq!(recalled(&at(&memory, "t/a"), "note").await, [""; 0]);
    assert_eq!(store.text_held(), both / 2);
    memory.purge().await.unwrap();
    assert_eq!(store.text_held(), 0);
}

#[tokio::test]
async fn a_recall_that_is_overtaken_or_dropped_does_no_harm() {
    let (_, memory) = filled(&["t"], 300).await;
    let here = at(&memory, "t");
    let mut context = Context::from_waker(Waker::noop());
    for polls in 1..4 {
        here.remember_all(
            (0..100).map(|number| format!("batch{polls} {number} {}", "x".repeat(99))),
        )
        .await
        .unwrap();
        let mut dropped = pin!(here.recall("note"));
        (0..polls).any(|_| dropped.as_mut().poll(&mut context).is_ready());
    }
    assert_eq!(recalled(&here, Query::new("batch1 batch2 batch3").limit(999)).await.len(), 300);

    here.remember("zebra one").await.unwrap();
    let mut slow = pin!(here.recall("zebra"));
    assert!(slow.as_mut().poll(&mut context).is_pending());
    here.remember("zebra two").await.unwrap();
    assert_eq!(recalled(&here, "zebra").await.len(), 2);
    assert_eq!(texts(&slow.await.unwrap()), ["zebra one"]);
}

/// The writer counts in the child and then in the parent, so no snapshot has the parent ahead.
#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn racing_recalls_each_see_one_snapshot_and_every_earlier_write() {
    race(filled(&["t", "t/u"], 10).await.1).await;
}

/// Answers arrive out of order, and indexes and logs vanish, so that loads race too.
#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn so_do_recalls_that_race_with_loads_and_purges() {
    let (store, memory) = filled(&["t", "t/u"], 10).await;
    let (rng, purger) = (Mutex::new(fastrand::Rng::with_seed(1)), memory.clone());
    store.intercept(move |_, _| {
        let yields = rng.lock().unwrap().u8(..8);
        async move {
            for _ in 0..yields {
                tokio::task::yield_now().await;
            }
            Ok(())
        }
    });
    let purges = async {
        loop {
            purger.purge().await.unwrap();
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        () = race(memory.clone()) => assert!(memory.cache_stats().loads > 2),
        () = purges => {}
    }
}

async fn race(memory: Memory<V0>) {
    let mut tasks = JoinSet::new();
    for task in 0..6 {
        let (parent, child) = (at(&memory, "t"), at(&memory, "t/u"));
        tasks.spawn(async move {
            for count in 0..100 {
                let written = ["child", "above"].map(|level| format!("task{task} {level} {count}"));
                for (here, text) in [&child, &parent].into_iter().zip(&written) {
                    here.remember(Record::new(text).id(task.to_string())).await.unwrap();
                }
                let own = recalled(&child, format!("task{task}")).await;
                assert!(written.iter().all(|text| own.contains(text)), "{own:?}");

                let other = format!("task{}", (task + 1) % 6);
                let seen = recalled(&child, &other).await;
                let [in_child, in_parent] = ["child", "above"].map(|level| {
                    let prefix = format!("{other} {level} ");
                    seen.iter().find_map(|text| text.strip_prefix(&prefix)?.parse::<u32>().ok())
                });
                assert!(in_child >= in_parent, "{seen:?}");
            }
        });
    }
    tasks.join_all().await;
}
