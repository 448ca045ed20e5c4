//! Transactions are all or nothing, and are ordered by their locks.

use futures_util::future::{try_join, try_join_all};

use super::fixtures::*;
use crate::store::backend::{Address, Lock, Synced};
use crate::store::{Edit, Store, StoreError, yield_now};

pub(super) async fn transactions_are_atomic(store: &dyn Store) -> Outcome {
    let (doomed, changed, new) = (at("acme/doomed"), at("acme/changed"), at("other"));
    put(store, &doomed, [row("a", "old")]).await?;
    put(store, &changed, [row("a", "old")]).await?;
    let state = async || -> Outcome<_> {
        Ok([
            sync(store, &doomed, None).await?,
            sync(store, &changed, None).await?,
            sync(store, &new, None).await?,
        ])
    };
    let before = state().await?;

    let mut transaction = begin(store, &doomed, Lock::Root).await?;
    transaction.erase(&doomed).await?;
    stage(&mut *transaction, &changed, &["a"], numbered(2000)).await?;
    transaction.lock(&new, Lock::Root).await?;
    stage(&mut *transaction, &new, &[], numbered(2)).await?;
    expect("the scopes before a commit", &state().await?, &before)?;

    drop(transaction);
    // Once this has its lock, the dropped transaction has ended.
    begin(store, &doomed, Lock::Root).await?.commit().await?;
    expect("the scopes after a transaction was dropped", state().await?, before)
}

pub(super) async fn transactions_read_their_own_writes(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    put(store, &scope, [row("a", "committed"), row("b", "committed")]).await?;
    let mut transaction = begin(store, &scope, Lock::Root).await?;
    let asked = || by_ids(&["a", "b", "c"]);

    stage(&mut *transaction, &scope, &["a"], vec![row("b", "staged")]).await?;
    let found = select(&mut *transaction, &scope, asked()).await?;
    expect("select after a write", (found.head.rows, texts(&found.rows)), (1, vec!["staged"]))?;

    stage(&mut *transaction, &scope, &["b"], Vec::new()).await?;
    expect("select after a clear", transaction.select(&scope, asked()).await?, None)?;
    stage(&mut *transaction, &scope, &[], vec![row("c", "last")]).await?;
    transaction.commit().await?;
    expect("the committed rows", texts(&list(store, &scope).await?), ["last"])
}

pub(super) async fn locks_exclude_each_other(store: &dyn Store) -> Outcome {
    let (counter, sibling) = (at("acme/alice"), at("acme/bob"));
    let increment = async |locked: &Address, lock| -> Outcome {
        let mut transaction = begin(store, locked, lock).await?;
        let mut edit = Edit::open(&mut *transaction, &counter, vec!["tally".into()]).await?;
        let tally = format!("{}|", edit.get("tally").map_or("", |row| &row.text));
        yield_now().await;
        edit.put(row("tally", &tally));
        edit.save().await?;
        Ok(transaction.commit().await?)
    };
    let until_done = async |(locked, lock)| match increment(locked, lock).await {
        Err(Problem::Store(StoreError::Conflict)) if lock == Lock::Optimistic => {
            increment(locked, Lock::Scope).await
        }
        outcome => outcome,
    };
    let locks = [
        (&counter, Lock::Scope),
        (&counter, Lock::Scope),
        (&counter, Lock::Optimistic),
        (&counter, Lock::Optimistic),
        (&sibling, Lock::Root),
    ];
    try_join_all(locks.into_iter().cycle().take(20).map(until_done)).await?;
    expect("20 increments at once", texts(&list(store, &counter).await?), ["|".repeat(20)])
}

pub(super) async fn sync_reads_one_snapshot(store: &dyn Store) -> Outcome {
    const ROUNDS: u32 = 30;
    let (tenant, session) = (at("acme"), at("acme/alice/s1"));
    let write = async {
        for round in 1..=ROUNDS {
            let mut transaction = begin(store, &tenant, Lock::Root).await?;
            for scope in [&tenant, &session] {
                stage(&mut *transaction, scope, &[], vec![row("round", &round.to_string())])
                    .await?;
                yield_now().await;
            }
            transaction.commit().await?;
        }
        Ok(())
    };
    let read = async {
        for read in 0..ROUNDS * 10 {
            let synced = store.sync(&session, &[None; 3]).await?;
            let round = |level| match synced.get(level) {
                Some(Synced::Stale(head)) => head.revision.sequence,
                _ => 0,
            };
            expect("two scopes that are only written together", round(0), round(2))?;
            // Unevenly, or the reader could stay in step with the writer and never meet a commit.
            if read % 3 == 0 {
                yield_now().await;
            }
        }
        Ok(())
    };
    try_join(write, read).await.map(drop)
}
