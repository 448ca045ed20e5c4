//! A future may be dropped at any await.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use scoped_recall::*;
use serde_json::{Value, json};

use crate::support::*;

in_both_versions!(a_dropped_operation_is_whole_or_absent);

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_dropped_operation_leaves_no_transaction_in_the_applications_pool() -> Outcome {
    let db = Database::postgres().await;
    let pool = sqlx::postgres::PgPoolOptions::new().max_connections(1).connect(db.url()).await?;
    drop_at_each_await(Memory::<V0>::new(Postgres::from_pool(pool.clone()).await?)).await?;
    let setting: String = sqlx::query_scalar("SHOW lock_timeout").fetch_one(&pool).await?;
    assert_eq!(setting, "0");
    Ok(())
}

async fn a_dropped_operation_is_whole_or_absent<V: Named>(db: Database) -> Outcome {
    drop_at_each_await(db.open::<V>().await?).await
}

/// What each operation begins with, as lines to import. Every text begins with `word`.
fn start<V: Named>(word: &str) -> String {
    let [acme, alice, session] = ["acme", "acme/alice", "acme/alice/s1"].map(V::named);
    let text = |rest| format!("{word} {rest}");
    let lines = [
        json!({ "scope": acme, "id": "copy", "text": text("old"), "origin": { "scope": alice, "id": "a" } }),
        json!({ "scope": alice, "id": "a", "text": text("one") }),
        json!({ "scope": alice, "id": "b", "text": text("two"), "topic": "t" }),
        json!({ "scope": alice, "id": "m1", "text": text("asked"), "episode": "e", "role": "user" }),
        json!({ "scope": alice, "id": "m2", "text": text("said"), "episode": "e", "role": "assistant" }),
        json!({ "scope": alice, "id": "p1", "text": text("first"), "episode": "e" }),
        json!({ "scope": alice, "id": "p2", "text": text("second"), "episode": "e" }),
        json!({ "scope": session, "id": "c", "text": text("three") }),
    ];
    lines.map(|line| line.to_string() + "\n").concat()
}

const WRITES: &str = "remember edit forget append forget_conversation replace forget_document \
    tool_remember tool_forget promote erase erase_keeping_copies rename import";
const READS: &str = "history conversations usage export recall purge";

async fn run<V: Named>(memory: &Memory<V>, operation: &str) -> Outcome {
    let subtree = memory.subtree(&V::named("acme/alice"));
    let (alice, tools) = (subtree.root(), subtree.root().tools().search().remember().forget());
    match operation {
        "remember" => drop(alice.remember_all([Record::new("new").id("a"), "more".into()]).await?),
        "edit" => drop(alice.edit("a", "note changed").await?),
        "forget" => drop(alice.forget("a").await?),
        "append" => drop(alice.conversation("e").append(turn("note four", "note five")).await?),
        "forget_conversation" => drop(alice.conversation("e").forget().await?),
        "replace" => drop(alice.document("e").replace(["note second", "note third"]).await?),
        "forget_document" => drop(alice.document("e").forget().await?),
        "tool_remember" => drop(tools.call("remember", r#"{"text":"note","topic":"t"}"#).await?),
        "tool_forget" => {
            let reference = &crate::tools::references(&tools, "two").await?[0];
            tools.call("forget", &json!({ "reference": reference }).to_string()).await?;
        }
        "promote" => drop(memory.promote(alice.scope(), "a", &V::named("acme")).await?),
        "erase" => drop(subtree.erase().await?),
        "erase_keeping_copies" => drop(subtree.erase_keeping_copies().await?),
        "rename" => drop(memory.rename(alice.scope(), &V::named("acme/bob")).await?),
        "import" => drop(import(memory, start::<V>("note edited")).await?),
        "history" => drop(whole(&alice, "e").await?),
        "conversations" => drop(alice.conversations(Page::default()).await?),
        "usage" => drop(subtree.usage().await?),
        "export" => drop(lines(subtree.export()).await?),
        "recall" => drop(alice.recall("note").await?),
        "purge" => memory.purge().await?,
        _ => panic!("no operation is called {operation}"),
    }
    Ok(())
}

/// All that is stored and recalled, but for the ids, of which new ones are random.
async fn state<V: Named>(memory: &Memory<V>) -> Outcome<String> {
    // A commit that was already sent lands before this gets its lock.
    memory.erase(&V::named("acme/nobody")).await?;
    let mut stored = Vec::new();
    for line in lines(memory.export_all()).await?.lines() {
        let mut line: Value = serde_json::from_str(line)?;
        line["id"].take();
        stored.push(line);
    }
    let alice = memory.subtree(&V::named("acme/alice"));
    let (here, page) = (alice.root(), Page::default());
    let counts =
        (alice.usage().await?, here.conversations(page).await?, here.documents(page).await?);
    let session = alice.at(&V::named("acme/alice/s1"))?;
    let mut recall = recalled(&session, Query::new("note").limit(20)).await?;
    recall.sort();
    Ok(format!("{stored:?} {counts:?} {recall:?}"))
}

async fn drop_at_each_await<V: Named>(memory: Memory<V>) -> Outcome {
    let memory = Clock::default().drive(memory);
    let reset = async || -> Outcome {
        memory.erase(&V::named("acme")).await?;
        Ok(import(&memory, start::<V>("note")).await.map(drop)?)
    };
    for (operations, changes) in [(WRITES, true), (READS, false)] {
        for operation in operations.split_whitespace() {
            reset().await?;
            let before = state(&memory).await?;
            run(&memory, operation).await?;
            let after = state(&memory).await?;
            assert_eq!(before != after, changes, "{operation}");

            for awaits in 0.. {
                reset().await?;
                let answer = give_up_after(awaits, run(&memory, operation)).await;
                let (finished, now) = (answer.transpose()?.is_some(), state(&memory).await?);
                assert!(
                    now == after || (now == before && !finished),
                    "{operation}, at await {awaits}: {now}"
                );
                if finished {
                    break;
                }
            }
        }
    }
    Ok(())
}

async fn give_up_after<T>(mut awaits: usize, future: impl Future<Output = T>) -> Option<T> {
    let mut future = pin!(future);
    poll_fn(|context| match future.as_mut().poll(context) {
        Poll::Ready(answer) => Poll::Ready(Some(answer)),
        Poll::Pending if awaits == 0 => Poll::Ready(None),
        Poll::Pending => {
            awaits -= 1;
            Poll::Pending
        }
    })
    .await
}
