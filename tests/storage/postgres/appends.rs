//! An append that follows this process's own last one, and so does not read before it writes.

use super::relay::Relay;
use super::*;

/// A conversation whose next append will guess what it would read.
async fn warm_chat(db: &Database) -> Outcome<(Relay, Handle<V0>, Conversation<V0>)> {
    let relay = Relay::to(db.url())?;
    let store = Postgres::options().connections(1).timeout(2 * SHORT).connect(&relay.url).await?;
    let here = Memory::<V0>::new(store).at(&scope!("acme/alice"));
    let chat = here.conversation("chat");
    say(&chat, "1").await?;
    assert_eq!(relay.round_trips(say(&chat, "2")).await?, 2);
    assert_eq!(relay.round_trips(say(&chat, "3")).await?, 1);
    Ok((relay, here, chat))
}

async fn say(chat: &Conversation<V0>, text: &str) -> Result<(), MemoryError> {
    chat.append([Message::user(text)]).await.map(drop)
}

async fn said(chat: &Conversation<V0>) -> Outcome<String> {
    Ok(chat.history(Budget::bytes(1000)).await?.iter().map(Message::text).collect())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_write_or_an_erase_elsewhere_is_never_overlooked() -> Outcome {
    let db = Database::postgres().await;
    let (_relay, here, chat) = warm_chat(&db).await?;
    let elsewhere = db.memory().await?;
    say(&elsewhere.at(here.scope()).conversation("chat"), "4").await?;
    for text in ["5", "6", "7"] {
        say(&chat, text).await?;
    }
    assert_eq!(said(&chat).await?, "1234567");

    assert_eq!(elsewhere.erase(here.scope()).await?, 7);
    say(&chat, "8").await?;
    assert_eq!(said(&chat).await?, "8");
    assert_eq!(here.conversations(Page::new(9)).await?.entries[0].count(), 1);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn another_conversation_is_read_and_not_guessed() -> Outcome {
    let db = Database::postgres().await;
    let (relay, here, chat) = warm_chat(&db).await?;
    let other = here.conversation("other");
    assert_eq!(relay.round_trips(say(&other, "a")).await?, 2);
    assert_eq!(relay.round_trips(say(&chat, "4")).await?, 2);
    assert_eq!([said(&chat).await?, said(&other).await?], ["1234", "a"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_recall_that_sees_a_write_elsewhere_prevents_a_wrong_guess() -> Outcome {
    let db = Database::postgres().await;
    let (relay, here, chat) = warm_chat(&db).await?;
    db.memory().await?.at(here.scope()).remember("written elsewhere").await?;
    here.recall("anything").await?;
    assert_eq!(relay.round_trips(say(&chat, "4")).await?, 2);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_lost_connection_neither_loses_nor_repeats_it() -> Outcome {
    let db = Database::postgres().await;
    let (relay, _, chat) = warm_chat(&db).await?;
    relay.cut();
    say(&chat, "4").await?;

    // This time the server gets the write, and its answer is lost.
    let mut gate = on_write(&db, "PERFORM pg_advisory_xact_lock(7)").await?;
    sqlx::raw_sql("SELECT pg_advisory_lock(7)").execute(&mut gate).await?;
    let cut = async { until_blocked(&db, 1).await.map(|()| relay.cut()) };
    let (outcome, cut) = tokio::join!(say(&chat, "5"), cut);
    cut?;
    assert!(matches!(outcome, Err(MemoryError::Store(StoreError::Unreachable(_)))), "{outcome:?}");

    drop(gate);
    until(&db, "SELECT FROM scoped_recall.memories WHERE text = '5'").await?;
    say(&chat, "6").await?;
    assert_eq!(said(&chat).await?, "123456");
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn an_unknown_outcome_is_never_reported_as_busy() -> Outcome {
    let db = Database::postgres().await;
    let (_relay, _, chat) = warm_chat(&db).await?;
    let _lock = psql(db.url(), "BEGIN; LOCK scoped_recall.heads").await?;

    // The first attempt loses its connection, and the repeat then waits for the lock in vain.
    let terminate = async {
        until_blocked(&db, 1).await?;
        let blocked = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock'";
        psql(db.url(), blocked).await
    };
    let (outcome, terminated) = tokio::join!(say(&chat, "4"), terminate);
    terminated?;
    assert!(matches!(outcome, Err(MemoryError::Store(StoreError::Unreachable(_)))), "{outcome:?}");
    Ok(())
}
