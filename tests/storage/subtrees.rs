//! The authority that request code holds, and moving a subtree.

use scoped_recall::*;
use serde_json::json;

use crate::support::*;

in_both_versions!(
    a_subtree_only_narrows,
    usage_and_scopes_read_no_memory,
    an_export_and_an_erase_cover_the_same_memories,
    a_session_can_go_and_leave_its_promoted_facts,
    a_rename_moves_everything_and_keeps_origins,
    a_rename_that_would_lose_something_is_refused,
);

async fn a_subtree_only_narrows<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let (alice, session) = (memory.subtree(&V::named("acme/alice")), V::named("acme/alice/s1"));
    let id = alice.at(&StatedScope::from(session.path()))?.remember("private").await?;
    let narrower = alice.subtree(&session)?;
    assert_eq!(narrower.at(alice.scope()).unwrap_err().kind(), ErrorKind::Forbidden);

    for outside in ["acme", "acme/bob", "acme/alice2", "other/alice"].map(V::named) {
        let theirs = memory.at(&outside).remember("theirs").await?;
        let kinds = [
            alice.at(&outside).unwrap_err().kind(),
            alice.at(&StatedScope::from(outside.path())).unwrap_err().kind(),
            alice.subtree(&outside).unwrap_err().kind(),
            alice.promote(&session, &id, &outside).await.unwrap_err().kind(),
            alice.promote(&outside, &theirs, alice.scope()).await.unwrap_err().kind(),
        ];
        assert_eq!(kinds, [ErrorKind::Forbidden; 5]);
    }
    assert_eq!(alice.at(&StatedScope::from("a//b")).unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!((alice.usage().await?.memories, alice.erase().await?), (1, 1));
    Ok(())
}

async fn usage_and_scopes_read_no_memory<V: Named>(db: Database) -> Outcome {
    let (memory, observer) = db.observed::<V>().await?;
    // More scopes than one read of their counts returns.
    let mut wanted: Vec<_> = (0..1100).map(|n| V::named(&format!("acme/u{n}"))).collect();
    let line =
        |scope: &Scope<V>| json!({ "scope": scope.path(), "text": "four" }).to_string() + "\n";
    import(&memory, wanted.iter().chain([&V::named("other")]).map(line).collect::<String>())
        .await?;
    let acme = memory.subtree(&V::named("acme"));
    acme.root().remember(Record::new("é").metadata(json!([1])).vector("model", [1.0])).await?;
    wanted.push(acme.scope().clone());

    observer.take();
    let usage = acme.usage().await?;
    assert_eq!((usage.memories, usage.bytes, usage.unembedded), (1101, 4405, 1100));
    let first = acme.scopes(Page::new(1000)).await?;
    let next: Cursor = first.next.unwrap().to_string().parse()?;
    let rest = acme.scopes(Page::new(101).after(next)).await?;
    assert_eq!(observer.take().calls, ["heads"; 4]);

    let mut found = [first.entries, rest.entries].concat();
    found.sort();
    wanted.sort();
    assert!(found == wanted && rest.next.is_none());
    assert_eq!(lines(acme.export()).await?.lines().count(), 1101);
    Ok(())
}

/// Writes `text` at `from`, and promotes it to `to`.
async fn promoted<V: Named>(
    memory: &Memory<V>,
    text: &str,
    from: &str,
    to: &str,
) -> Outcome<RecordId> {
    let id = memory.at(&V::named(from)).remember(text).await?;
    memory.promote(&V::named(from), &id, &V::named(to)).await?;
    Ok(id)
}

async fn an_export_and_an_erase_cover_the_same_memories<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let alice = memory.subtree(&V::named("acme/alice"));
    let id = promoted(&memory, "from alice", "acme/alice", "acme").await?;
    promoted(&memory, "from bob", "acme/bob", "acme").await?;
    alice.root().forget(&id).await?;

    let exported = lines(alice.export()).await?;
    assert!(exported.contains("from alice"));
    assert_eq!((exported.lines().count(), alice.erase().await?), (1, 1));
    assert_eq!((import(&memory, exported).await?, alice.erase().await?), (1, 1));
    Ok(())
}

async fn a_session_can_go_and_leave_its_promoted_facts<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let alice = memory.subtree(&V::named("acme/alice"));
    promoted(&memory, "for alice", "acme/alice/s1", "acme/alice").await?;
    promoted(&memory, "for all", "acme/alice/s1", "acme").await?;

    assert_eq!(alice.subtree(&V::named("acme/alice/s1"))?.erase_keeping_copies().await?, 2);
    assert_eq!(recalled(&alice.root(), "alice").await?, ["for alice"]);
    assert_eq!(alice.erase().await?, 2);
    assert_eq!(lines(memory.export_all()).await?, "");
    Ok(())
}

async fn a_rename_moves_everything_and_keeps_origins<V: Named>(db: Database) -> Outcome {
    let (memory, other) = (db.open::<V>().await?, db.open::<V>().await?);
    let [guest, alice, old, new] =
        ["acme/guest", "acme/alice", "acme/guest/s1", "acme/alice/s1"].map(V::named);
    promoted(&memory, "note for one", "acme/guest/s1", "acme/guest").await?;
    promoted(&memory, "note for all", "acme/guest/s1", "acme").await?;
    memory.at(&old).conversation("chat").append(turn("note this", "noted")).await?;
    let before = ranking(&other.at(&old), "note").await?;
    assert_eq!(recalled(&other.at(&new), "note").await?, ["note for all"]);

    assert_eq!(memory.rename(&guest, &alice).await?, 2);
    assert_eq!(ranking(&other.at(&new), "note").await?, before);
    assert_eq!(recalled(&other.at(&old), "note").await?, ["note for all"]);
    memory.at(&new).conversation("chat").append(turn("more", "yes")).await?;
    assert_eq!(whole(&memory.at(&new), "chat").await?.len(), 4);
    assert!(!lines(memory.export_all()).await?.contains("guest"));
    assert_eq!(memory.erase(&guest).await?, 0);

    // Now one copy is no longer above its origin.
    let moved = V::named("acme/bob/s2");
    assert_eq!(memory.rename(&new, &moved).await?, 1);
    let exported = lines(memory.export(&moved)).await?;
    assert_eq!((exported.lines().count(), memory.erase(&moved).await?), (8, 8));
    assert_eq!((import(&memory, exported).await?, memory.erase(&moved).await?), (8, 8));
    Ok(())
}

async fn a_rename_that_would_lose_something_is_refused<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let rename = |from, to| memory.rename(&V::named(from), &V::named(to));
    promoted(&memory, "one", "acme/alice/s1", "acme/alice").await?;
    rename("acme/alice/s1", "acme/bob/s1").await?;
    let before = lines(memory.export_all()).await?;

    for (from, to, wanted) in [
        ("acme/alice", "acme/alice", RenameError::Nested),
        ("acme/alice", "acme/alice/s9", RenameError::Nested),
        ("acme/alice", "acme", RenameError::Nested),
        ("acme/alice", "acme/bob", RenameError::TargetHasMemories),
        ("acme/bob", "other/bob", RenameError::PartsCopyFromOrigin),
        ("acme/alice", "other/alice", RenameError::PartsCopyFromOrigin),
    ] {
        let error = rename(from, to).await.unwrap_err();
        assert!(matches!(error, MemoryError::Rename(found) if found == wanted), "{from}: {error}");
    }
    assert_eq!(lines(memory.export_all()).await?, before);

    assert_eq!((rename("acme", "other").await?, rename("nobody", "acme").await?), (2, 0));
    assert_eq!(memory.erase(&V::named("other/bob")).await?, 2);
    Ok(())
}

#[tokio::test]
async fn a_rename_cannot_make_a_fourth_positional_level() -> Outcome {
    let memory = Database::in_memory().memory().await?;
    memory.at(&scope!("acme/alice")).remember("fits").await?;
    memory.at(&scope!("acme/alice/s1")).remember("does not fit").await?;
    let before = lines(memory.export_all()).await?;
    let error = memory.rename(&scope!("acme/alice"), &scope!("acme/bob/s1")).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert_eq!(lines(memory.export_all()).await?, before);
    Ok(())
}
