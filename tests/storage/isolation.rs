//! No operation reaches a scope that it was not given.

use scoped_recall::*;
use serde_json::json;

use crate::support::*;

in_both_versions!(episodes_of_one_name_never_meet, owned_text_is_written_only_at_home_and_below);

on_every_backend!(
    wildcards_case_prefixes_and_separators_mean_nothing,
    a_handle_changes_only_its_own_scope,
    metadata_cannot_move_a_record,
    an_erase_takes_its_subtree_and_no_more,
    versions_share_a_database_and_never_meet,
    the_longest_path_works,
);

async fn assert_apart<V: Version>(
    memory: &Memory<V>,
    written: &Scope<V>,
    other: &Scope<V>,
) -> Outcome {
    let id = memory.at(written).remember("secret").await?;
    let there = memory.at(other);
    assert_eq!(recalled(&there, "secret").await?, NOTHING, "{other} sees {written}");
    assert_eq!((listed(&there).await?.len(), there.get(&id).await?), (0, None));
    assert_eq!(lines(memory.export(other)).await?, "");
    assert_eq!((there.edit(&id, "changed").await?, there.forget(&id).await?), (false, false));
    let subtree = memory.subtree(other);
    assert_eq!(subtree.usage().await?, Usage::default());
    assert!(subtree.scopes(Page::default()).await?.entries.is_empty());
    assert_eq!((subtree.erase().await?, subtree.erase_keeping_copies().await?), (0, 0));
    assert!(matches!(memory.rename(other, written).await, Err(MemoryError::Rename(_))));
    assert_eq!(memory.erase(written).await?, 1);
    Ok(())
}

async fn episodes_of_one_name_never_meet<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let alice = memory.at(&V::named("acme/alice"));
    alice.conversation("e%").append(turn("secret", "kept")).await?;
    alice.document("e%").replace(["secret part"]).await?;
    let fact = r#"{"text":"secret fact","topic":"t"}"#;
    alice.tools().remember().call("remember", fact).await?;
    let before = listed(&alice).await?;

    for other in ["acme", "acme/alice/s1", "acme/alice2", "other/alice"] {
        let there = memory.at(&V::named(other));
        assert!(whole(&there, "e%").await?.is_empty());
        assert!(there.conversations(Page::default()).await?.entries.is_empty());
        assert!(there.documents(Page::default()).await?.entries.is_empty());
        let found = there.tools().search().call("search", r#"{"query":"secret"}"#).await?;
        assert_eq!(found.contains("secret"), other == "acme/alice/s1");
        there.document("e%").replace(["theirs"]).await?;
        there.tools().remember().call("remember", r#"{"text":"theirs","topic":"t"}"#).await?;
        let forgotten =
            (there.conversation("e%").forget().await?, there.document("e%").forget().await?);
        assert_eq!(forgotten, (0, 1));
    }
    for name in ["e", "E%", "e_", "%", "e% ", ""] {
        match alice.conversation(name).history(Budget::bytes(99)).await {
            Ok(history) => assert!(history.is_empty() && !name.is_empty()),
            Err(error) => assert!(name.is_empty() && matches!(error, MemoryError::Record(_))),
        }
        assert_eq!(
            (alice.conversation(name).forget().await?, alice.document(name).forget().await?),
            (0, 0)
        );
    }
    assert_eq!(listed(&alice).await?, before);
    Ok(())
}

async fn owned_text_is_written_only_at_home_and_below<V: Named>(db: Database) -> Outcome {
    let memory = db.open::<V>().await?;
    let alice = memory.at(&V::named("acme/alice"));
    alice.conversation("chat").append([Message::user("secret")]).await?;
    let (entry, history) = (entries(&alice).await?.remove(0), whole(&alice, "chat").await?);
    // Recalled below its scope, a passage still belongs to that scope.
    let recall = memory.at(&V::named("acme/alice/s1")).recall("secret").await?;

    for (scope, is_covered) in
        [("acme", false), ("acme/bob", false), ("acme/alice", true), ("acme/alice/s2", true)]
    {
        let there = memory.at(&V::named(scope));
        let own = there.remember("their own").await?;
        let sent = Prompt::at(there.scope()).compile(Budget::bytes(99))?.check_history(&history);
        assert_eq!(matches!(sent, Err(ContractError::ForeignText { .. })), !is_covered);
        let mut answers = vec![there.conversation("copy").append(history.clone()).await.map(drop)];
        for text in [entry.text(), recall.passages()[0].text()] {
            answers.extend([
                there.remember(text).await.map(drop),
                there
                    .remember_all([Record::new("good"), Record::from(text).id("a")])
                    .await
                    .map(drop),
                there.document("copy").replace([text]).await.map(drop),
                there.edit(&own, text).await.map(drop),
            ]);
        }
        for answer in answers {
            assert_eq!(answer.is_ok(), is_covered, "{scope}");
            if let Err(error) = answer {
                assert_eq!(error.kind(), ErrorKind::Forbidden);
                assert!(error.to_string().contains("`promote`"), "{error}");
            }
        }
        assert_eq!(listed(&there).await? == ["their own"], !is_covered);
    }
    Ok(())
}

async fn wildcards_case_prefixes_and_separators_mean_nothing(db: Database) -> Outcome {
    let memory = db.memory().await?;
    for (written, other) in [
        ("jo-ann", "jo_ann"),
        ("jo-ann", "JO-ANN"),
        ("apple", "app"),
        ("app", "apple"),
        ("t/a/s1", "t/b/s1"),
    ] {
        assert_apart(&memory, &path(written), &path(other)).await?;
    }

    let memory = db.open::<V1>().await?;
    let root = |kind, id| Scope::from_levels([(kind, id)]);
    for wildcard in ["%", "*", "jo_ann", "JO-ANN"] {
        assert_apart(&memory, &root("org", "jo-ann")?, &root("org", wildcard)?).await?;
    }
    assert_apart(&memory, &root("a", "bc")?, &root("ab", "c")?).await?;
    for separator in [".", "/", ":", "|", "\"],[\"k\",\""] {
        let left = Scope::from_levels([("k", "a"), ("k", &format!("b{separator}c"))])?;
        let right = Scope::from_levels([("k", &*format!("a{separator}b")), ("k", "c")])?;
        assert_apart(&memory, &left, &right).await?;
    }
    Ok(())
}

async fn a_handle_changes_only_its_own_scope(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let [tenant, alice, session] =
        ["acme", "acme/alice", "acme/alice/s1"].map(|at| memory.at(&path(at)));
    tenant.remember(Record::new("note above").id("note")).await?;
    session.remember(Record::new("note below").id("note")).await?;

    assert_eq!((alice.get("note").await?, alice.forget("note").await?), (None, false));
    assert_eq!(listed(&alice).await?, NOTHING);
    assert_eq!(recalled(&alice, "note").await?, ["note above"]);
    alice.remember(Record::new("note between").id("note")).await?;
    assert_eq!([listed(&tenant).await?, listed(&session).await?], [["note above"], ["note below"]]);
    Ok(())
}

async fn metadata_cannot_move_a_record(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let here = memory.at(&scope!("acme"));
    here.remember(Record::new("old").id("note")).await?;
    here.remember(Record::new("new").id("note").metadata(json!({ "scope": "other" }))).await?;
    import(&memory, lines(memory.export_all()).await?).await?;
    assert_eq!(listed(&here).await?, ["new"]);
    assert_eq!(listed(&memory.at(&scope!("other"))).await?, NOTHING);
    Ok(())
}

async fn an_erase_takes_its_subtree_and_no_more(db: Database) -> Outcome {
    let clock = Clock::default();
    let memory = clock.drive(db.memory().await?);
    for scope in ["acme", "acme/bob", "acme/alice2/s1", "other/alice"] {
        memory.at(&path(scope)).remember("kept").await?;
    }
    let before = lines(memory.export_all()).await?;
    for session in 0..13 {
        let records = (0..77).map(|n| Record::new(n.to_string()).expires_at(second(n + 1)));
        memory.at(&path(&format!("acme/alice/s{session}"))).remember_all(records).await?;
    }

    clock.set(30);
    assert_eq!(memory.erase(&scope!("acme/alice")).await?, 1001);
    clock.set(0);
    assert_eq!(lines(memory.export_all()).await?, before);
    Ok(())
}

async fn versions_share_a_database_and_never_meet(db: Database) -> Outcome {
    let (v0, v1) = (db.memory().await?, db.open::<V1>().await?);
    let (positional, typed) = (scope!("acme"), scope!("tenant" => "acme"));
    v0.at(&positional).remember(Record::new("note zero").id("note")).await?;
    v1.at(&typed).remember(Record::new("note one").id("note")).await?;

    assert_eq!(recalled(&v0.at(&positional), "note").await?, ["note zero"]);
    assert_eq!(recalled(&v1.at(&typed), "note").await?, ["note one"]);
    assert!(!lines(v0.export_all()).await?.contains("note one"));
    assert!(!lines(v1.export_all()).await?.contains("note zero"));
    assert_eq!(v0.erase(&positional).await?, 1);
    assert_eq!(listed(&v1.at(&typed)).await?, ["note one"]);
    Ok(())
}

async fn the_longest_path_works(db: Database) -> Outcome {
    let memory = db.open::<V1>().await?;
    let deepest = Scope::from_levels(vec![("k", "x"); 6551])?;
    assert!(deepest.child("k", "x").is_err());
    let root = deepest.ancestor(1)?;

    let id = memory.at(&deepest).remember("far down").await?;
    memory.promote(&deepest, &id, &root).await?;
    assert_eq!(recalled(&memory.at(&deepest), "far").await?.first().unwrap(), "far down");
    assert_eq!(lines(memory.export(&root)).await?.lines().count(), 2);
    assert_eq!(memory.erase(&deepest.ancestor(3000)?).await?, 2);
    Ok(())
}
