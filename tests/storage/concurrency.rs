//! Many tasks at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use scoped_recall::*;

use crate::support::*;

on_every_backend!(
    racing_duplicates_are_one_memory,
    no_copy_outlives_a_racing_erase,
    a_write_that_races_a_rename_is_kept,
    racing_tools_leave_one_fact_under_a_topic,
    busy_tenants_lose_and_leak_nothing
);

#[tokio::test]
async fn a_large_scope_loads_off_the_executor() -> Outcome {
    // This store never waits, so a recall that does has handed its work to another thread.
    let (store, scope) = (InMemory::new(), scope!("acme"));
    let cold = || Memory::<V0>::new(store.clone()).at(&scope);
    let waits = || cold().recall("note").now_or_never().is_none();
    cold().remember("note").await?;
    assert!(!waits());

    cold().remember_all((0..10_000).map(|n| format!("note {n}"))).await?;
    // If this thread is suspended at the wrong moment, the work is done before it looks.
    assert!((0..5).any(|_| waits()));
    Ok(())
}

#[tokio::test]
async fn a_large_batch_lets_other_tasks_run() -> Outcome {
    // This store never waits, so each poll that the write needs is a turn that it gave away.
    let here = Memory::<V0>::new(InMemory::new()).at(&scope!("acme"));
    let (mut write, mut polls) = (here.remember_all((0..10_000).map(|n| n.to_string())), 0);
    std::future::poll_fn(|context| {
        polls += 1;
        write.poll_unpin(context)
    })
    .await?;
    assert!(polls >= 10, "{polls}");
    Ok(())
}

async fn a_write_that_races_a_rename_is_kept(db: Database) -> Outcome {
    let (one, other) = (db.memory().await?, db.memory().await?);
    let (acme, from, to) = (scope!("acme"), scope!("acme/guest"), scope!("acme/alice"));
    for round in 0..20 {
        let id = one.at(&from).remember("first").await?;
        let late = if round % 2 == 0 { &from } else { &to };
        let (moved, written, promoted) = tokio::join!(
            one.rename(&from, &to),
            other.at(late).conversation("chat").append(turn("hi", "hello")),
            other.promote(&from, &id, &acme),
        );
        assert!(matches!(moved, Ok(1) | Err(MemoryError::Rename(RenameError::TargetHasMemories))));
        let (first_is_in, rest) = if moved.is_ok() { (&to, &from) } else { (&from, &to) };
        let erased = one.erase(first_is_in).await?;
        assert_eq!(listed(&one.at(&acme)).await?, NOTHING, "the copy follows its origin");
        let wanted = 1 + written?.len() + usize::from(promoted.is_ok());
        assert_eq!(erased + one.erase(rest).await?, wanted as u64);
    }
    Ok(())
}

async fn racing_tools_leave_one_fact_under_a_topic(db: Database) -> Outcome {
    let handles = [db.memory().await?, db.memory().await?].map(|memory| memory.at(&scope!("acme")));
    let file = |n: usize| {
        let arguments = format!(r#"{{"text":"lives at number {n}","topic":"home"}}"#);
        handles[n % 2].tools().remember().call("remember", &arguments)
    };
    try_join_all((0..16).map(file)).await?;
    assert_eq!(listed(&handles[0]).await?.len(), 1);
    Ok(())
}

async fn racing_duplicates_are_one_memory(db: Database) -> Outcome {
    let handles = [db.memory().await?, db.memory().await?].map(|memory| memory.at(&scope!("acme")));
    let ids = try_join_all((0..16).map(|task| handles[task % 2].remember("likes tea"))).await?;
    assert!(ids.iter().all(|id| *id == ids[0]));
    assert_eq!(listed(&handles[0]).await?, ["likes tea"]);
    Ok(())
}

async fn no_copy_outlives_a_racing_erase(db: Database) -> Outcome {
    let (one, other) = (db.memory().await?, db.memory().await?);
    let (tenant, alice) = (scope!("acme"), scope!("acme/alice"));
    for _ in 0..30 {
        let id = one.at(&alice).remember("private").await?;
        let (promoted, erased) =
            tokio::join!(one.promote(&alice, &id, &tenant), other.erase(&alice));
        assert!(matches!(promoted, Ok(_) | Err(MemoryError::NothingToPromote)));
        assert_eq!(erased?, 1 + u64::from(promoted.is_ok()));
        assert_eq!(lines(one.export_all()).await?, "");
    }
    Ok(())
}

async fn busy_tenants_lose_and_leak_nothing(db: Database) -> Outcome {
    crowd(&db, 16, Arc::new(AtomicBool::new(true))).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes three minutes, and needs a server"]
async fn long_form_64_tasks_for_a_minute() -> Outcome {
    for (name, db) in [
        ("in memory", Database::in_memory()),
        ("SQLite", Database::sqlite()),
        ("PostgreSQL", Database::postgres().await),
    ] {
        let stop = Arc::new(AtomicBool::new(false));
        let timer = async {
            tokio::time::sleep(Duration::from_secs(60)).await;
            stop.store(true, Ordering::Relaxed);
        };
        let (operations, ()) = tokio::join!(crowd(&db, 64, stop.clone()), timer);
        println!("{name}: {} operations", operations?);
    }
    Ok(())
}

/// Each task is a principal, four to a tenant, that writes through one memory and reads through
/// another. All go round at least once, and then until `stop`.
async fn crowd(db: &Database, tasks: usize, stop: Arc<AtomicBool>) -> Outcome<u64> {
    let memories = [db.memory().await?, db.memory().await?];
    let tasks = (0..tasks).map(|task| {
        let (writer, reader, stop) =
            (memories[task % 2].clone(), memories[1 - task % 2].clone(), stop.clone());
        tokio::spawn(async move {
            let mut operations = 0;
            while operations == 0 || !stop.load(Ordering::Relaxed) {
                operations += life_of_a_principal(&writer, &reader, task).await?;
            }
            Outcome::Ok(operations)
        })
    });
    try_join_all(tasks).await?.into_iter().sum()
}

async fn life_of_a_principal(
    writer: &Memory<V0>,
    reader: &Memory<V0>,
    task: usize,
) -> Outcome<u64> {
    const TURNS: u64 = 5;
    let session = path(&format!("t{}/p{task}/s", task / 4));
    let (tenant, principal) = (session.up_to("tenant")?, session.up_to("principal")?);
    let mut secrets = Vec::new();
    for turn in 0..TURNS {
        secrets.push(format!("secret {task} {turn}"));
        writer.at(&session).remember(&secrets[turn as usize]).await?;
        let mut found = recalled(&reader.at(&session), "secret").await?;
        found.sort();
        assert_eq!(found, secrets);
    }
    let shared = format!("shared{task}x");
    let id = writer.at(&session).remember(&shared).await?;
    writer.promote(&session, &id, &tenant).await?;
    assert_eq!(recalled(&reader.at(&tenant), &*shared).await?, [&*shared]);
    assert_eq!(writer.erase(&principal).await?, TURNS + 2);
    assert_eq!(recalled(&reader.at(&session), format!("secret {shared}")).await?, NOTHING);
    Ok(2 * TURNS + 5)
}
