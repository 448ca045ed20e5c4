//! Writing, reading, replacing, expiring and forgetting within one scope.

use std::convert::Infallible;

use scoped_recall::*;
use serde_json::json;

use crate::support::*;

on_every_backend!(
    a_record_comes_back_exactly,
    the_same_id_replaces_in_place,
    the_same_text_is_one_memory_with_the_later_expiry,
    a_repeat_takes_the_later_date,
    a_repeat_finds_its_fact_whatever_happened_to_earlier_ids,
    an_edit_keeps_all_but_what_came_from_the_text,
    a_list_can_hold_one_kind,
    long_texts_end_a_page_early,
    a_large_batch_is_the_same_as_single_writes,
    an_episode_keeps_repeats_in_order,
    a_batch_is_all_or_nothing,
    a_forgotten_memory_leaves_no_ghost,
    an_expired_memory_is_in_no_read_and_no_score,
    a_sweep_removes_only_what_has_expired,
    pages_hold_each_row_once,
    append_only_takes_nothing_away,
    a_filter_reads_metadata_before_the_cut,
    vectors_of_another_model_are_kept_and_never_compared,
    embedding_again_changes_nothing_but_vectors,
    a_query_is_plain_words_in_any_script,
);

async fn a_record_comes_back_exactly(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let metadata = json!({ "n": 9_007_199_254_740_993_u64, "a\0b": ["a\0b", 0.1 + 0.2, 1e-7] });
    let record = Record::new("a\0b").id("i\0d").episode("e\0").metadata(metadata.clone());
    let id = here.remember(record.recorded_at(second(5)).expires_at(second(1 << 36))).await?;

    let entry = here.get(&id).await?.unwrap();
    assert_eq!((entry.id().as_str(), text(&entry), entry.episode()), ("i\0d", "a\0b", Some("e\0")));
    assert_eq!((entry.recorded_at(), entry.expires_at()), (second(5), Some(second(1 << 36))));
    assert_eq!(entry.metadata(), Some(&metadata));
    assert_eq!(recalled(&here, "a\0b").await?, ["a\0b"]);
    assert_eq!(here.get("i").await?, None);
    Ok(())
}

async fn the_same_id_replaces_in_place(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember(Record::new("works at Initech").id("employer").metadata(json!(1))).await?;
    here.remember("likes tea").await?;
    assert_eq!(recalled(&here, "works").await?, ["works at Initech"]);

    here.remember(Record::new("works at Hooli").id("employer")).await?;
    assert_eq!(recalled(&here, "works").await?, ["works at Hooli"]);
    assert_eq!(listed(&here).await?, ["works at Hooli", "likes tea"]);
    assert_eq!(here.get("employer").await?.unwrap().metadata(), None);
    Ok(())
}

async fn the_same_text_is_one_memory_with_the_later_expiry(db: Database) -> Outcome {
    let here = Clock::default().drive(db.memory().await?).at(&scope!("acme"));
    let until = |seconds| Record::new("likes tea").expires_at(second(seconds));
    let ids = here.remember_all([until(10).metadata(json!("first")), until(30), until(20)]).await?;
    assert!(ids.iter().all(|id| *id == ids[0]));
    let entry = here.get(&ids[0]).await?.unwrap();
    assert_eq!((entry.expires_at(), entry.metadata()), (Some(second(30)), Some(&json!("first"))));

    here.remember("likes tea").await?;
    here.remember(until(40)).await?;
    assert_eq!(here.get(&ids[0]).await?.unwrap().expires_at(), None);
    here.remember("Likes tea").await?;
    assert_eq!(listed(&here).await?, ["likes tea", "Likes tea"]);
    Ok(())
}

async fn a_repeat_takes_the_later_date(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    for (city, time) in [("Ghent", 21), ("Porto", 23), ("Ghent", 25), ("Ghent", 1)] {
        here.remember(Record::new(format!("Lives in {city}")).recorded_at(second(time))).await?;
    }
    let profile = here.standing(1).await?;
    let newest = &profile.passages()[0];
    assert_eq!(
        (newest.text().expose(), newest.recorded_at()),
        ("Lives in Ghent", Some(second(25)))
    );
    Ok(())
}

async fn a_repeat_finds_its_fact_whatever_happened_to_earlier_ids(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let here = memory.at(&scope!("acme"));
    let first = here.remember("likes tea").await?;
    here.remember(Record::new("likes coffee").id(&first)).await?;
    let again = here.remember("likes tea").await?;
    here.forget(&first).await?;
    assert_eq!(here.remember("likes tea").await?, again);
    assert_eq!(listed(&here).await?, ["likes tea"]);
    assert_ne!(memory.at(&scope!("other")).remember("likes tea").await?, first, "ids are random");
    Ok(())
}

async fn an_edit_keeps_all_but_what_came_from_the_text(db: Database) -> Outcome {
    let (memory, alice) = (db.memory().await?, scope!("acme/alice"));
    let record = Record::new("lives in Gent").metadata(json!(1)).vector("old", [0.25]);
    let id = memory.at(&alice).remember(record.expires_at(second(1 << 36))).await?;
    let copy = memory.promote(&alice, &id, &scope!("acme")).await?;
    let before = lines(memory.export_all()).await?;

    let embedding = memory.clone().with_embedder(Lengths::default());
    assert!(embedding.at(&alice).edit(&id, "lives in Ghent").await?);
    assert!(embedding.at(&scope!("acme")).edit(&copy, "lives in Ghent").await?);
    let wanted = before.replace(r#""old","values":[0.25]"#, r#""lengths","values":[14.0]"#);
    assert_eq!(lines(memory.export_all()).await?, wanted.replace("Gent", "Ghent"));

    let here = memory.at(&alice);
    assert_eq!(here.remember("lives in Ghent").await?, id);
    assert!(here.edit(&id, "lives in Porto").await?);
    assert_eq!(memory.subtree(&alice).usage().await?.unembedded, 1, "the old vector is gone");
    assert_ne!(here.remember("lives in Ghent").await?, id);
    assert!(!here.edit("missing", "anything").await?);
    assert_eq!(here.edit(&id, " ").await.unwrap_err().kind(), ErrorKind::InvalidInput);
    Ok(())
}

async fn a_list_can_hold_one_kind(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    for n in ["1", "2"] {
        here.remember(n).await?;
        here.conversation("e").append([Message::user(n)]).await?;
        here.remember(Record::new(n).episode("e")).await?;
    }
    for kind in [MemoryKind::Fact, MemoryKind::Message, MemoryKind::Part] {
        let first = here.list_kind(kind, Page::new(1)).await?;
        let rest = here.list_kind(kind, Page::new(1).after(first.next)).await?;
        let found = [&first.entries[0], &rest.entries[0]];
        assert_eq!(
            (found.map(text), found.map(Entry::kind), rest.next),
            (["1", "2"], [kind; 2], None)
        );
        assert_eq!(found[0].episode(), (kind != MemoryKind::Fact).then_some("e"));
        assert_eq!(found[0].scope().path(), "acme");
    }
    Ok(())
}

async fn long_texts_end_a_page_early(db: Database) -> Outcome {
    let (memory, observer) = db.observed::<V0>().await?;
    let here = memory.at(&scope!("acme"));
    here.remember_all((0..6).map(|n| n.to_string().repeat(1 << 20))).await?;
    let first = here.list(Page::new(1000)).await?;
    assert_eq!((first.entries.len(), entries(&here).await?.len()), (4, 6));

    observer.take();
    let mut export = memory.export_all();
    futures_util::StreamExt::next(&mut export).await.transpose()?;
    assert_eq!(observer.take().rows_scanned, 4);
    Ok(())
}

async fn a_large_batch_is_the_same_as_single_writes(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    // It is written in several steps, and each repeat is in a later step than its first.
    let ids = here.remember_all((0..3000).map(|n| (n % 1500).to_string())).await?;
    assert_eq!(ids[..1500], ids[1500..]);
    assert!(listed(&here).await?.into_iter().eq((0..1500).map(|n| n.to_string())));
    Ok(())
}

async fn an_episode_keeps_repeats_in_order(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let turn = |text| Record::new(text).episode("chat");
    here.remember_all(["yes", "why", "yes"].map(turn)).await?;
    here.remember(turn("yes")).await?;
    assert_eq!(listed(&here).await?, ["yes", "why", "yes", "yes"]);
    Ok(())
}

async fn a_batch_is_all_or_nothing(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let error =
        here.remember_all([Record::new("good"), Record::new("bad").id("")]).await.unwrap_err();
    assert!(matches!(error, MemoryError::Batch { index: 1, .. }), "{error}");
    assert_eq!(listed(&here).await?, NOTHING);

    let named = |text, id| Record::new(text).id(id);
    let ids =
        here.remember_all([named("one", "a"), named("two", "b"), named("three", "a")]).await?;
    assert_eq!(ids, ["a", "b", "a"]);
    assert_eq!(listed(&here).await?, ["three", "two"]);
    assert_eq!(here.remember_all(NOTHING).await?, NOTHING);
    Ok(())
}

async fn a_forgotten_memory_leaves_no_ghost(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let old = || Record::new("zebra").id("pet").vector("model", [1.0, 0.0]);
    let by_old_vector = || Query::new("zebra").vector("model", [1.0, 0.0]);
    here.remember("keeps the scope alive").await?;

    for forget_first in [true, false] {
        here.remember(old()).await?;
        assert_eq!(recalled(&here, by_old_vector()).await?, ["zebra"]);
        if forget_first {
            assert_eq!((here.forget("pet").await?, here.forget("pet").await?), (true, false));
        }
        here.remember(Record::new("goldfish").id("pet")).await?;
        assert_eq!(recalled(&here, by_old_vector()).await?, NOTHING);
    }
    Ok(())
}

async fn an_expired_memory_is_in_no_read_and_no_score(db: Database) -> Outcome {
    let clock = Clock::default();
    let memory = clock.drive(db.memory().await?);
    let (here, control) = (memory.at(&scope!("acme")), memory.at(&scope!("control")));
    here.remember(Record::new("tea tea tea").id("brief").expires_at(second(10))).await?;
    for handle in [&here, &control] {
        handle
            .remember_all(["green tea", "black coffee"].map(|text| Record::new(text).id(text)))
            .await?;
    }
    clock.set(9);
    assert_eq!(recalled(&here, "tea").await?.len(), 2);

    clock.set(10);
    assert_eq!(ranking(&here, "tea").await?, ranking(&control, "tea").await?);
    assert_eq!(passages(&here.standing(9).await?), passages(&control.standing(9).await?));
    assert_eq!(listed(&here).await?, ["green tea", "black coffee"]);
    assert_eq!(here.get("brief").await?, None);
    assert!(!lines(memory.export_all()).await?.contains("brief"));
    assert!(!here.forget("brief").await?);
    Ok(())
}

async fn a_sweep_removes_only_what_has_expired(db: Database) -> Outcome {
    let clock = Clock::default();
    let memory = clock.drive(db.memory().await?);
    for scope in ["acme", "acme/alice", "other"] {
        let records = (0..1000).map(|n| Record::new(n.to_string()).expires_at(second(1 + n)));
        memory.at(&path(scope)).remember_all(records).await?;
    }
    clock.set(999);
    assert_eq!((memory.sweep().await?, memory.sweep().await?), (2997, 0));
    clock.set(0);
    assert_eq!(listed(&memory.at(&scope!("acme/alice"))).await?, ["999"]);
    Ok(())
}

async fn pages_hold_each_row_once(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let record = |n: usize| Record::new("row").id(n.to_string()).recorded_at(second(7));
    let mut wanted = here.remember_all((0..45).map(record)).await?;

    let first = here.list(Page::new(20)).await?;
    here.remember_all([3, 30, 45].map(record)).await?;
    here.forget("19").await?;
    // The way that a cursor takes through a client.
    let next = serde_json::to_value(first.next)?;
    let second = here.list(serde_json::from_value(json!({ "limit": 20, "after": next }))?).await?;
    let third =
        here.list(Page::new(6).after(second.next.unwrap().to_string().parse::<Cursor>()?)).await?;

    assert_eq!(third.next, None);
    wanted.push("45".into());
    let seen = [first, second, third].into_iter().flat_map(|page| page.entries);
    assert_eq!(seen.map(|entry| entry.id().clone()).collect::<Vec<_>>(), wanted);
    Ok(())
}

async fn append_only_takes_nothing_away(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let tool = here.append_only();
    let id = here.remember(Record::new("likes tea").metadata(json!("kept"))).await?;
    assert_eq!(tool.remember("likes tea").await?, id);
    assert_eq!(here.get(&id).await?.unwrap().metadata(), Some(&json!("kept")));

    here.remember(Record::new("corrected: likes coffee").id(&id)).await?;
    assert_eq!(tool.remember("likes tea").await?, tool.remember("likes tea").await?);
    assert_eq!(listed(&here).await?, ["corrected: likes coffee", "likes tea"]);
    Ok(())
}

async fn a_filter_reads_metadata_before_the_cut(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember_all((0..100).map(|n| Record::new("green tea").id(n.to_string()))).await?;
    here.remember(Record::new("tea, at last").metadata(json!({ "wanted": true }))).await?;
    let wanted = |passage: &Passage| passage.metadata().is_some_and(|json| json["wanted"] == true);
    assert_eq!(
        recalled(&here, Query::new("green tea").limit(1).filter(wanted)).await?,
        ["tea, at last"]
    );
    Ok(())
}

async fn vectors_of_another_model_are_kept_and_never_compared(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    here.remember(Record::new("zebra").vector("old", [1.0, 0.0])).await?;
    let near = |text, model| Query::new(text).vector(model, [1.0, 0.0]);
    assert_eq!(recalled(&here, near("horse", "new")).await?, NOTHING);
    assert_eq!(recalled(&here, near("zebra", "new")).await?, ["zebra"]);
    assert_eq!(recalled(&here, near("horse", "old")).await?, ["zebra"]);
    Ok(())
}

async fn embedding_again_changes_nothing_but_vectors(db: Database) -> Outcome {
    struct Flat;
    impl Embedder for Flat {
        type Error = Infallible;

        fn model(&self) -> &str {
            "new"
        }

        async fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Infallible> {
            Ok(vec![vec![0.5]; texts.len()])
        }
    }

    let (memory, alice) = (db.memory().await?, scope!("acme/alice"));
    let record = |text| Record::new(text).episode("chat").metadata(json!(1)).vector("old", [0.25]);
    let records = ["zebra", "okapi"].map(|text| record(text).expires_at(second(1 << 36)));
    let ids = memory.at(&alice).remember_all(records).await?;
    memory.promote(&alice, &ids[0], &scope!("acme")).await?;
    let before = lines(memory.export_all()).await?;

    let memory = memory.with_embedder(Flat);
    assert_eq!((memory.reembed().await?.embedded, memory.reembed().await?.embedded), (3, 0));
    let wanted = before.replace(r#""old","values":[0.25]"#, r#""new","values":[0.5]"#);
    assert_eq!(lines(memory.export_all()).await?, wanted);
    assert_eq!(memory.erase(&alice).await?, 3);
    Ok(())
}

async fn a_query_is_plain_words_in_any_script(db: Database) -> Outcome {
    let here = db.memory().await?.at(&scope!("acme"));
    let texts =
        ["妹の名前は花子です", "毎日Rustを書く", "un café", "x marks it", "'; DROP TABLE log"];
    here.remember_all(texts).await?;
    for (query, text) in ["花子", "Rust", "cafe", "x:*", "drop-table"].into_iter().zip(texts) {
        assert_eq!(recalled(&here, query).await?, [text]);
    }
    for query in ["a-b", "\"", "(", "NOT", "%", ""] {
        assert_eq!(recalled(&here, query).await?, NOTHING, "{query}");
    }
    Ok(())
}
