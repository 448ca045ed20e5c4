//! Copies that move upward, and go when their origin does.

use scoped_recall::*;

use crate::support::*;

on_every_backend!(
    a_copy_hides_its_origin_from_all_but_an_export,
    promoting_again_replaces_that_copy_and_nothing_else,
    an_erase_follows_copies_to_their_first_origin,
    only_a_live_memory_moves_and_only_upward,
);

async fn a_copy_hides_its_origin_from_all_but_an_export(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let (tenant, session) = (scope!("acme"), scope!("acme/alice/s1"));
    let record = Record::new("the printer jams").id("alice-1").episode("alice-chat");
    memory.at(&session).remember(record.expires_at(second(1 << 36))).await?;
    let id = memory.promote(&session, "alice-1", &tenant).await?;

    let copy = memory.at(&tenant).get(&id).await?.unwrap();
    assert_eq!((copy.episode(), copy.expires_at()), (None, Some(second(1 << 36))));
    let recall = memory.at(&scope!("acme/bob")).recall("printer").await?;
    let shown = format!("{:?} {recall:?} {copy:?}", passages(&recall));
    assert!(shown.contains("the printer jams") && !shown.contains("alice"), "{shown}");
    let origin = r#""origin":{"scope":"acme/alice/s1","id":"alice-1"}"#;
    assert!(lines(memory.export(&tenant)).await?.contains(origin));
    Ok(())
}

async fn promoting_again_replaces_that_copy_and_nothing_else(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let (tenant, alice, bob) = (scope!("acme"), scope!("acme/alice"), scope!("acme/bob"));
    for (scope, text) in [(&tenant, "the tenant's"), (&alice, "old"), (&bob, "bob's")] {
        memory.at(scope).remember(Record::new(text).id("note")).await?;
    }
    let copy = memory.promote(&alice, "note", &tenant).await?;
    memory.promote(&bob, "note", &tenant).await?;

    memory.at(&alice).remember(Record::new("new").id("note")).await?;
    assert_eq!(memory.promote(&alice, "note", &tenant).await?, copy);
    assert_eq!(listed(&memory.at(&tenant)).await?, ["the tenant's", "new", "bob's"]);

    memory.at(&tenant).remember(Record::new("rewritten").id(&copy)).await?;
    assert_ne!(memory.promote(&alice, "note", &tenant).await?, copy);
    assert_eq!(listed(&memory.at(&tenant)).await?, ["the tenant's", "rewritten", "bob's", "new"]);
    Ok(())
}

async fn an_erase_follows_copies_to_their_first_origin(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let [tenant, alice, session, bob] =
        ["acme", "acme/alice", "acme/alice/s1", "acme/bob"].map(path);
    let id = memory.at(&bob).remember("from bob").await?;
    memory.promote(&bob, &id, &tenant).await?;

    for erased in [&session, &alice] {
        let id = memory.at(&session).remember("from alice").await?;
        let copy = memory.promote(&session, &id, &alice).await?;
        memory.promote(&alice, &copy, &tenant).await?;
        memory.at(&session).forget(&id).await?;
        assert_eq!(recalled(&memory.at(&tenant), "alice").await?, ["from alice"]);

        assert_eq!(memory.erase(erased).await?, 2);
        assert_eq!(recalled(&memory.at(&session), "alice").await?, NOTHING);
        assert_eq!(listed(&memory.at(&tenant)).await?, ["from bob"]);
    }
    Ok(())
}

async fn only_a_live_memory_moves_and_only_upward(db: Database) -> Outcome {
    let (memory, alice) = (db.memory().await?, scope!("acme/alice"));
    let id = memory.at(&alice).remember("private").await?;
    for to in ["acme/alice", "acme/alice/s1", "acme/bob", "other"] {
        let error = memory.promote(&alice, &id, &path(to)).await.unwrap_err();
        assert!(matches!(error, MemoryError::NotAnAncestor { .. }), "{error}");
    }
    memory.at(&alice).remember(Record::new("old").id("expired").expires_at(second(1))).await?;
    for id in ["missing", "expired"] {
        let error = memory.promote(&alice, id, &scope!("acme")).await.unwrap_err();
        assert!(matches!(error, MemoryError::NothingToPromote), "{error}");
    }
    assert_eq!(lines(memory.export_all()).await?.lines().count(), 1);
    Ok(())
}
