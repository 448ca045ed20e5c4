//! Creating and recognising the schema, and what an operator may do with it.

use futures_util::future::try_join_all;

use super::*;

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn many_starts_make_one_schema_and_touch_no_other() -> Outcome {
    let db = Database::postgres().await;
    psql(db.url(), "CREATE TABLE memories (x int)").await?;
    try_join_all((0..16).map(|_| Postgres::connect(db.url()))).await?;
    assert_eq!(count(&db, "SELECT count(*) FROM scoped_recall.store_format").await?, 1);
    assert_eq!(
        count(&db, "SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace")
            .await?,
        1
    );
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_foreign_newer_or_damaged_schema_is_refused_and_untouched() -> Outcome {
    let refusal = async |sql: &str| -> Outcome<_> {
        let db = Database::postgres().await;
        db.memory().await?;
        psql(db.url(), sql).await?;
        let objects = "SELECT (SELECT count(*) FROM pg_class) + (SELECT count(*) FROM pg_proc)";
        let before = count(&db, objects).await?;
        let error = Postgres::connect(db.url()).await.unwrap_err();
        assert_eq!(count(&db, objects).await?, before);
        Ok(error)
    };
    let foreign =
        "DROP SCHEMA scoped_recall CASCADE; CREATE SCHEMA scoped_recall CREATE TABLE notes (x int)";
    assert!(matches!(refusal(foreign).await?, StoreError::Foreign { .. }));
    let newer = refusal("UPDATE scoped_recall.store_format SET version = 3").await?;
    assert!(matches!(newer, StoreError::NewerFormat { found: 3, supported: 2 }));
    assert!(matches!(refusal("DROP TABLE scoped_recall.origins").await?, StoreError::Damaged(_)));
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn every_write_works_while_all_tables_are_published() -> Outcome {
    let db = Database::postgres().await;
    psql(db.url(), "CREATE PUBLICATION everything FOR ALL TABLES").await?;
    let memory = db.memory().await?;
    let alice = memory.at(&scope!("acme/alice"));
    for text in ["first", "second"] {
        alice.remember(Record::new(text).id("note")).await?;
        alice.conversation("c").append([Message::user(text)]).await?;
        memory.promote(alice.scope(), "note", &scope!("acme")).await?;
    }
    assert_eq!(memory.erase(alice.scope()).await?, 4);
    memory.purge().await?;

    let without_key = "SELECT relname::text FROM pg_class
        WHERE relnamespace = 'scoped_recall'::regnamespace AND relkind = 'r'
        AND oid NOT IN (SELECT indrelid FROM pg_index WHERE indisprimary)";
    assert_eq!(strings(&db, without_key).await?, NOTHING);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn the_view_shows_text_paths_times_and_metadata() -> Outcome {
    let db = Database::postgres().await;
    // The bytes of " \t" are 20 09, with two zeros between them.
    let line = r#"{"scope":"acme/alice","id":"a","text":"x \t\u0000\\000é","metadata":{"n":"\u0000"},
        "recorded_at":"1601-01-01T00:00:00.000001Z","expires_at":"9999-12-29T00:00:00.999999Z"}"#;
    import(&db.memory().await?, line.replace('\n', "")).await?;
    let shown = "SELECT unnest(ARRAY[scope, id, kind, text, metadata::text, recorded_at::text, expires_at::text])
                 FROM scoped_recall.readable_memories";
    assert_eq!(
        strings(&db, shown).await?,
        [
            "acme/alice",
            "a",
            "fact",
            "x \t\u{fffd}\\000é",
            r#"{"n":"\u0000"}"#,
            "1601-01-01 00:00:00.000001+00",
            "9999-12-29 00:00:00.999999+00"
        ]
    );
    Ok(())
}
