//! Loading a scope: once for all callers, in pages, and without holding up anyone else.

use std::pin::pin;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::task::{Context, Waker};
use std::time::Duration;

use scoped_recall::{ErrorKind, Handle, Memory, MemoryError, Query, Record, StoreError, V0, scope};
use tokio::task::JoinSet;

use crate::cache::filled;
use crate::watched::{Call, Watched, soon, until};
use crate::{at, recalled};

/// Enough memories for three pages.
const PAGED: usize = 2_500;

fn herd(memory: &Memory<V0>, size: usize) -> JoinSet<Result<usize, MemoryError>> {
    let users = (0..size).map(|user| at(memory, &format!("t/{user}")));
    users.map(|here| async move { Ok(here.recall("note").await?.passages().len()) }).collect()
}

/// Checks that `here` recalls just what a memory with an empty cache does, scores included.
async fn assert_exact(store: &Watched, here: &Handle<V0>) {
    let cold = Memory::<V0>::new(store.inner.clone()).at(here.scope());
    let all = || Query::new("note changed").limit(usize::MAX);
    let (ours, theirs) = (here.recall(all()).await.unwrap(), cold.recall(all()).await.unwrap());
    assert!(!ours.passages().is_empty());
    assert!(ours.passages() == theirs.passages(), "the cached index differs from a new one");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn thirty_first_recalls_share_one_load() {
    let (store, memory) = filled(&["t"], PAGED).await;
    let gate = store.gate(|call, _| call == Call::LaterPage);
    let herd = herd(&memory, 30);
    until(|| memory.cache_stats().misses == 30).await;
    drop(gate);
    assert!(herd.join_all().await.into_iter().all(|found| found.unwrap() == 10));
    assert_eq!((store.full_loads(), store.count(Call::LaterPage)), (1, 2));
    // One for each recall, and one with which the load ends.
    assert_eq!(store.count(Call::Sync), 31);
}

#[cfg(feature = "sqlite")]
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn thirty_first_recalls_share_one_load_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    let store = scoped_recall::Sqlite::open(folder.path().join("memory.db")).await.unwrap();
    let memory = Memory::new(store);
    at(&memory, "t").remember_all((0..PAGED).map(|n| format!("note {n}"))).await.unwrap();
    assert!(herd(&memory, 30).join_all().await.into_iter().all(|found| found.unwrap() == 10));
    assert_eq!(memory.cache_stats().loads, 1);
}

#[tokio::test]
async fn a_recall_that_hears_late_of_a_finished_load_starts_no_other() {
    let (store, memory) = filled(&["t"], 20).await;
    let gate = store.gate(|_, path| path == "t/0");
    let late = herd(&memory, 1);
    until(|| gate.waiting() == 1).await;
    for text in ["note one", "note two"] {
        at(&memory, "t").remember(text).await.unwrap();
        recalled(&at(&memory, "t"), "note").await;
    }
    drop(gate);
    assert!(late.join_all().await.into_iter().all(|found| found.unwrap() == 10));
    assert_eq!(store.full_loads(), 1);
}

#[tokio::test]
async fn a_load_outlives_a_recall_that_times_out() {
    let (store, memory) = filled(&["t"], PAGED).await;
    // Like a real driver, this works only inside the caller's runtime.
    store.intercept(|_, _| async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        Ok(())
    });
    let mut impatient = herd(&memory, 1);
    until(|| store.full_loads() == 1).await;
    impatient.abort_all();
    assert!(impatient.join_next().await.unwrap().unwrap_err().is_cancelled());

    until(|| memory.cache_stats().scopes == 1).await;
    assert_eq!(store.full_loads(), 1);
    store.take_calls();
    assert_eq!(recalled(&at(&memory, "t"), "7").await.len(), 1);
    assert_eq!(store.take_calls(), [Call::Sync]);
}

#[test]
fn a_load_outlives_a_recall_on_an_executor_other_than_tokio() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (store, memory) = runtime.block_on(filled(&["t"], PAGED));
    let gate = store.gate(|call, _| call == Call::LaterPage);
    {
        let mut recall = pin!(at(&memory, "t").recall("note"));
        while memory.cache_stats().misses == 0 {
            assert!(recall.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        }
    }
    drop(gate);
    runtime.block_on(until(|| memory.cache_stats().scopes == 1));
    assert_eq!(store.full_loads(), 1);
}

#[test]
fn a_load_whose_runtime_has_ended_leaves_nothing_in_the_way() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (store, memory) = runtime().block_on(filled(&["t"], 20));
    let gate = store.gate(|call, _| call == Call::FirstPage);
    // More often than there are permits.
    for _ in 0..6 {
        runtime().block_on(async {
            let _recalls = herd(&memory, 1);
            until(|| gate.waiting() == 1).await;
        });
    }
    drop(gate);
    assert_eq!(runtime().block_on(soon(recalled(&at(&memory, "t"), "7"))).len(), 1);
}

/// Changes, removes and adds `count` memories in all, on both sides of whichever page is being read.
async fn scramble(writer: Handle<V0>, seed: u64, count: usize) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut id = || rng.usize(..PAGED + 200).to_string();
    let records = (0..count).map(|n| Record::new(format!("changed {seed} {n}")).id(id()));
    writer.remember_all(records.collect::<Vec<_>>()).await.unwrap();
    for _ in 0..5 {
        writer.forget(&id()).await.unwrap();
    }
    // Written again, a memory moves to the end, so that two pages have it.
    writer.forget("0").await.unwrap();
    writer.remember(Record::new(format!("note moved {seed}")).id("0")).await.unwrap();
}

#[tokio::test]
async fn pages_amount_to_one_revision_under_steady_writes() {
    for (changes_a_page, reads_the_log) in [(20, false), (600, true)] {
        let (store, memory) = filled(&["t"], PAGED).await;
        let (writer, seed) = (at(&Memory::new(store.inner.clone()), "t"), AtomicU64::new(0));
        store.intercept(move |call, _| {
            let is_page = matches!(call, Call::FirstPage | Call::LaterPage);
            let count = if is_page { changes_a_page } else { 3 };
            let writes = scramble(writer.clone(), seed.fetch_add(1, Ordering::Relaxed), count);
            async {
                writes.await;
                Ok(())
            }
        });
        let here = at(&memory, "t");
        assert_eq!(soon(recalled(&here, "note")).await.len(), 10);

        store.intercept(|_, _| async { Ok(()) });
        assert_exact(&store, &here).await;
        assert_eq!((store.full_loads(), store.count(Call::Log) > 0), (1, reads_the_log));
    }
}

#[tokio::test]
async fn a_load_starts_again_if_the_log_is_gone() {
    let (store, memory) = filled(&["t"], PAGED).await;
    let gate = store.gate(|call, _| call == Call::LaterPage);
    let recalls = herd(&memory, 3);
    until(|| gate.waiting() == 1).await;
    let other = Memory::new(store.inner.clone());
    scramble(at(&other, "t"), 0, 20).await;
    other.purge().await.unwrap();
    drop(gate);
    assert!(recalls.join_all().await.into_iter().all(|found| found.unwrap() == 10));
    assert_exact(&store, &at(&memory, "t")).await;
    assert_eq!(store.full_loads(), 2);
}

#[tokio::test]
async fn a_load_that_is_always_outrun_gives_up() {
    let (store, memory) = filled(&["t"], 5).await;
    let (other, seed) = (Memory::new(store.inner.clone()), AtomicU64::new(0));
    store.intercept(move |_, _| {
        let (other, seed) = (other.clone(), seed.fetch_add(1, Ordering::Relaxed));
        async move {
            at(&other, "t").remember(format!("note {seed}")).await.unwrap();
            other.purge().await.unwrap();
            Ok(())
        }
    });
    let error = soon(at(&memory, "t").recall("note")).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
}

#[tokio::test]
async fn a_large_write_is_read_once_and_forces_no_reload() {
    let (store, memory) = filled(&["t"], PAGED).await;
    let here = at(&memory, "t");
    recalled(&here, "note").await;
    scramble(here.clone(), 0, 2_000).await;
    assert!(herd(&memory, 30).join_all().await.into_iter().all(|found| found.unwrap() == 10));
    assert_exact(&store, &here).await;
    assert_eq!((store.full_loads(), store.count(Call::Log)), (1, 1));
}

#[tokio::test]
async fn a_recall_that_joins_an_old_load_sees_every_earlier_write() {
    let (store, memory) = filled(&["t"], 20).await;
    // The load's last answer is on its way when the write is made.
    let gate = store.gate(|call, path| call == Call::Sync && path == "t");
    let first = herd(&memory, 1);
    until(|| gate.waiting() == 1).await;
    at(&memory, "t").remember("zebra").await.unwrap();
    let here = at(&memory, "t/u");
    let second = tokio::spawn(async move { recalled(&here, "zebra").await });
    until(|| memory.cache_stats().misses == 2).await;
    drop(gate);
    assert_eq!(second.await.unwrap(), ["zebra"]);
    first.join_all().await;
    assert_eq!(store.full_loads(), 1);
}

#[tokio::test]
async fn small_tenants_do_not_queue_behind_large_ones() {
    let (store, memory) = filled(&["small"], 20).await;
    let mut large = JoinSet::new();
    let gate = store.gate(|call, path| call == Call::FirstPage && path != "small");
    for tenant in 0..5 {
        let here = at(&memory, &format!("large{tenant}"));
        here.remember_all((0..9).map(|n| format!("{n}{}", " ".repeat(1_000_000)))).await.unwrap();
        large.spawn(async move { here.standing(1).await.unwrap() });
    }
    until(|| memory.cache_stats().misses == 5 && gate.waiting() == 2).await;
    assert_eq!(soon(recalled(&at(&memory, "small"), "7")).await.len(), 1);
    assert_eq!(gate.waiting(), 2);
}

#[tokio::test]
async fn loads_take_at_most_half_of_the_connections() {
    let tenants: Vec<_> = (0..20).map(|tenant| format!("cold{tenant}")).collect();
    let names: Vec<_> = tenants.iter().map(String::as_str).chain(["warm"]).collect();
    let (store, memory) = filled(&names, 10).await;
    recalled(&at(&memory, "warm"), "7").await;

    let gate = store.gate(|call, _| call == Call::FirstPage);
    let handles = tenants.iter().map(|tenant| at(&memory, tenant));
    let cold: JoinSet<_> = handles.map(|here| async move { recalled(&here, "7").await }).collect();
    until(|| memory.cache_stats().misses == 21).await;
    assert_eq!(soon(recalled(&at(&memory, "warm"), "7")).await.len(), 1);
    assert_eq!(gate.waiting(), 4);
    drop(gate);
    assert!(cold.join_all().await.iter().all(|found| found.len() == 1));
}

#[tokio::test]
async fn a_failed_load_fails_each_waiter_alike_and_is_tried_again() {
    type Failure = fn() -> StoreError;
    let failures: [(Failure, _); 3] = [
        (|| StoreError::Unreachable("reset".into()), ErrorKind::Unavailable),
        (|| StoreError::Damaged("torn".into()), ErrorKind::Fault),
        (|| panic!("a bug in the store"), ErrorKind::Fault),
    ];
    for (failure, kind) in failures {
        let (store, memory) = filled(&["t"], PAGED).await;
        let (pages, watched) = (AtomicUsize::new(0), memory.clone());
        store.intercept(move |call, _| {
            let fails = call == Call::LaterPage && pages.fetch_add(1, Ordering::Relaxed) == 0;
            let memory = watched.clone();
            async move {
                until(|| memory.cache_stats().misses >= 5 || !fails).await;
                if fails { Err(failure()) } else { Ok(()) }
            }
        });
        for answer in herd(&memory, 5).join_all().await {
            assert_eq!(answer.unwrap_err().kind(), kind);
        }
        assert_eq!((store.full_loads(), store.text_held()), (1, 0));
        assert_eq!(recalled(&at(&memory, "t"), "7").await.len(), 1);
    }
}

#[tokio::test]
async fn a_load_that_an_erase_overtakes_caches_nothing() {
    let (store, memory) = filled(&["t"], 20).await;
    let gate = store.gate(|call, path| call == Call::Sync && path == "t");
    let recalls = herd(&memory, 1);
    until(|| gate.waiting() == 1).await;
    memory.erase(&scope!("t")).await.unwrap();
    drop(gate);
    recalls.join_all().await;
    assert_eq!(memory.cache_stats().scopes, 0);
    until(|| store.text_held() == 0).await;
}

#[tokio::test]
async fn a_purge_waits_for_a_load_of_text_that_was_erased_elsewhere() {
    let (store, memory) = filled(&["t"], 20).await;
    let gate = store.gate(|call, path| call == Call::Sync && path == "t");
    let recalls = herd(&memory, 1);
    until(|| gate.waiting() == 1).await;
    Memory::<V0>::new(store.inner.clone()).erase(&scope!("t")).await.unwrap();
    let release = async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        drop(gate);
    };
    tokio::join!(memory.purge(), release).0.unwrap();
    recalls.join_all().await;
    assert_eq!(memory.cache_stats().scopes, 0);
}
