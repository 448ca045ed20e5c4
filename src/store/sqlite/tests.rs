//! What can only be seen from the store's own connections.

use rusqlite::Connection;

use super::*;
use crate::Memory;
use crate::scope::{Scope, V0};
use crate::store::Edit;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[tokio::test]
async fn every_connection_waits_for_the_disk() -> Outcome {
    const FULL: i32 = 2;
    fn durability(db: &Connection) -> rusqlite::Result<(i32, bool)> {
        db.query_row("SELECT * FROM pragma_synchronous, pragma_fullfsync", [], |row| row.try_into())
    }

    let folder = tempfile::tempdir()?;
    for _ in ["created", "reopened"] {
        let store = Sqlite::open(folder.path().join("memory.db")).await?;
        assert_eq!(store.writer.maintain(|db| Ok(durability(db)?)).await.unwrap(), (FULL, true));
        assert_eq!(store.readers.run(|db| Ok(durability(db)?)).await.unwrap(), (FULL, true));
    }
    Ok(())
}

#[tokio::test]
async fn a_full_database_refuses_the_write_and_takes_the_next() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let scope = Address::of(&Scope::<V0>::parse("acme")?);
    let write = async |text: &str| {
        let mut transaction = store.begin().await?;
        let mut edit = Edit::open(&mut *transaction, &scope, vec!["note".into()]).await?;
        edit.put(Row::plain("note", text));
        edit.save().await?;
        transaction.commit().await
    };
    let stored = async || store.get(&scope, &"note".into()).await.map(|row| row.unwrap().text);

    write("old").await?;
    store.writer.maintain(|db| Ok(db.pragma_update(None, "max_page_count", 50)?)).await.unwrap();
    assert!(matches!(write(&"large".repeat(100_000)).await, Err(StoreError::Full(_))));
    assert_eq!(&*stored().await?, "old");
    write("small").await?;
    assert_eq!(&*stored().await?, "small");
    Ok(())
}

#[tokio::test]
async fn only_a_small_sync_runs_on_the_executor() -> Outcome {
    let folder = tempfile::tempdir()?;
    let store = Sqlite::open(folder.path().join("memory.db")).await?;
    let (many, large) = (Scope::<V0>::parse("many")?, Scope::<V0>::parse("large")?);
    let memory = Memory::<V0>::new(store.clone());
    memory.at(&many).remember_all((0..1000).map(|n| n.to_string())).await?;
    memory.at(&large).remember("x".repeat(1 << 20)).await?;

    for scope in [many, large] {
        let address = Address::of(&scope);
        let [Synced::Full { revision, .. }] = store.sync(&address, &[None]).await?[..] else {
            panic!("no revision was held")
        };
        let inline = |held| store.sync_inline(&address, &[held]);
        assert_eq!(inline(None), None);
        assert_eq!(inline(Some(revision)), Some(vec![Synced::Unchanged]));
        memory.at(&scope).remember("one more").await?;
        assert!(matches!(inline(Some(revision)).as_deref(), Some([Synced::Delta { .. }])));
    }
    Ok(())
}
