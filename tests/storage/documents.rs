//! Replacing a document as a whole.

use std::sync::atomic::{AtomicBool, Ordering};

use scoped_recall::*;
use serde_json::json;

use crate::support::*;

in_both_versions!(a_new_version_keeps_unchanged_parts_and_drops_the_rest);

on_every_backend!(
    an_unchanged_document_is_neither_embedded_nor_written,
    a_reader_never_sees_part_of_a_replacement,
    records_give_parts_ids_dates_and_expiries,
    a_reordered_document_keeps_its_order_through_an_export,
);

async fn a_new_version_keeps_unchanged_parts_and_drops_the_rest<V: Named>(db: Database) -> Outcome {
    let clock = Clock::default();
    let memory = clock.drive(db.open::<V>().await?);
    let (org, alice) = (memory.at(&V::named("acme")), memory.at(&V::named("acme/alice")));
    let refunds = org.document("refunds.md");
    let old = refunds.replace(["Note", "Refunds take a month", "Note", "Keep the receipt"]).await?;
    clock.set(9);
    let new = refunds.replace(["Keep the receipt", "Note", "Refunds take a week", "Note"]).await?;

    assert_eq!([&new[0], &new[1], &new[3]], [&old[3], &old[0], &old[2]]);
    let date = async |id| Outcome::Ok(org.get(id).await?.map(|entry| entry.recorded_at()));
    assert_eq!(
        [date(&new[0]).await?, date(&new[2]).await?, date(&old[1]).await?],
        [Some(second(0)), Some(second(9)), None]
    );
    let recall = alice.recall("refunds").await?;
    let best = &recall.passages()[0];
    assert_eq!((best.text().expose(), best.episode()), ("Refunds take a week", Some("refunds.md")));
    assert_eq!(recalled(&alice, "month").await?, NOTHING);
    assert!(alice.standing(10).await?.passages().is_empty());

    let listing = org.documents(Page::default()).await?.entries;
    assert_eq!((listing[0].name(), listing[0].count(), listing.len()), ("refunds.md", 4, 1));
    assert!(alice.documents(Page::default()).await?.entries.is_empty());
    assert_eq!(refunds.forget().await?, 4);
    assert!(org.documents(Page::default()).await?.entries.is_empty());
    Ok(())
}

async fn an_unchanged_document_is_neither_embedded_nor_written(db: Database) -> Outcome {
    let ((memory, observer), model) = (db.observed::<V0>().await?, Lengths::default());
    let acme = memory.with_embedder(model.clone()).subtree(&scope!("acme"));
    let manual = acme.root().document("manual");
    let mut parts: Vec<_> = (0..300).map(|n| format!("part {n}")).collect();
    let ids = manual.replace(&parts).await?;
    assert_eq!((model.take().len(), observer.take().rows_written), (300, 300));

    assert_eq!(manual.replace(&parts).await?, ids);
    assert_eq!((model.take().len(), observer.take().rows_written), (0, 0));

    parts[7] = "changed".to_owned();
    parts.remove(3);
    manual.replace(&parts).await?;
    assert_eq!((model.take(), observer.take().rows_written), (vec!["changed".to_owned()], 3));
    assert_eq!(acme.usage().await?.unembedded, 0);
    Ok(())
}

async fn a_reader_never_sees_part_of_a_replacement(db: Database) -> Outcome {
    let [writer, reader] = [db.memory().await?, db.memory().await?].map(|m| m.at(&scope!("acme")));
    let version = |n: usize| (0..5 + n % 3).map(move |part| format!("policy v{n} p{part}"));
    writer.document("policy").replace(version(0)).await?;

    let done = AtomicBool::new(false);
    let write = async {
        for n in 1..=30 {
            writer.document("policy").replace(version(n)).await?;
        }
        done.store(true, Ordering::Relaxed);
        Outcome::Ok(())
    };
    let read = async {
        let mut seen = Vec::new();
        while !done.load(Ordering::Relaxed) {
            for mut texts in [recalled(&reader, "policy").await?, listed(&reader).await?] {
                texts.sort();
                let whole = (0..=30).find(|&n| version(n).eq(texts.iter().cloned()));
                seen.push(whole.ok_or(format!("a reader saw {texts:?}"))?);
            }
        }
        Outcome::Ok(seen)
    };
    let ((), mut seen) = tokio::try_join!(write, read)?;
    seen.dedup();
    assert!(seen.len() > 1, "the reader ran beside the writer");
    Ok(())
}

async fn records_give_parts_ids_dates_and_expiries(db: Database) -> Outcome {
    let clock = Clock::default();
    let here = clock.drive(db.memory().await?).at(&scope!("acme"));
    let document = here.document("d");
    let first = [Record::new("one").metadata(json!(1)), Record::new("two").id("b")];
    let old = document.replace(first).await?;
    let again = [Record::new("one").recorded_at(second(3)), Record::new("new two").id("b")];
    assert_eq!(document.replace(again.map(|part| part.expires_at(second(9)))).await?, old);

    let one = here.get(&old[0]).await?.unwrap();
    assert_eq!((one.recorded_at(), one.metadata()), (second(3), None));
    for bad in [Record::new("x").id("a"), Record::new("x").episode("other"), Record::new(" ")] {
        let error = document.replace([Record::new("good").id("a"), bad]).await.unwrap_err();
        assert!(matches!(error, MemoryError::Batch { index: 1, .. }), "{error}");
    }
    assert_eq!(listed(&here).await?, ["one", "new two"]);

    clock.set(9);
    assert!(here.documents(Page::default()).await?.entries.is_empty());
    assert_eq!(document.replace(NOTHING).await?, NOTHING);
    clock.set(0);
    assert_eq!(listed(&here).await?, NOTHING);
    Ok(())
}

async fn a_reordered_document_keeps_its_order_through_an_export(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let here = memory.at(&scope!("acme"));
    let in_order = async || -> Outcome<Vec<String>> {
        let mut recall = here.recall("part").await?.passages().to_vec();
        recall.sort_by_key(Passage::order);
        Ok(recall.iter().map(|passage| passage.text().expose()[5..].to_owned()).collect())
    };
    here.document("d").replace(["part a", "part b", "part c"]).await?;
    let first = lines(memory.export_all()).await?;
    here.document("d").replace(["part c", "part a", "part b"]).await?;
    let reordered = lines(memory.export_all()).await?;

    import(&memory, first).await?;
    assert_eq!(in_order().await?, ["a", "b", "c"]);
    memory.erase(here.scope()).await?;
    import(&memory, reordered).await?;
    assert_eq!(in_order().await?, ["c", "a", "b"]);

    let taken = r#"{"scope":"acme","text":"part d","episode":"d","order":4}"#;
    import(&memory, taken).await?;
    assert_eq!(in_order().await?, ["c", "a", "b", "d"]);
    Ok(())
}
