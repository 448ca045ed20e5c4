//! Input at a limit is kept, and input past it is refused by name.

use std::time::{Duration, UNIX_EPOCH};

use scoped_recall::*;
use serde_json::{Value, json};
use static_assertions::{assert_impl_all, assert_not_impl_any};

use crate::support::*;

on_every_backend!(a_record_at_every_limit_survives_an_export);

assert_impl_all!(Memory<V0>: Clone, Send, Sync);
assert_impl_all!(Subtree<V0>: Clone, Send, Sync);
assert_impl_all!(Handle<V1>: Clone, Send, Sync);
assert_impl_all!(Tools<V1>: Clone, Send, Sync);
assert_impl_all!(MemoryError: std::error::Error, Send, Sync, From<ContractError>, From<StoreError>);
assert_impl_all!(Export: Send, Unpin);
assert_not_impl_any!(Entry: serde::Serialize, std::fmt::Display);

#[tokio::test]
async fn every_future_can_move_to_another_thread() -> Outcome {
    async fn everything<V: Version>(memory: Memory<V>, scope: Scope<V>) -> Outcome<u64> {
        let here = memory.at(&scope);
        let id = here.append_only().remember("note").await?;
        here.get(&id).await?;
        here.list(Page::default()).await?;
        memory.promote(&scope, &id, &scope.ancestor(1)?).await?;
        here.forget(&id).await?;
        import(&memory, memory.export(&scope).write_to(Vec::new()).await?).await?;
        memory.purge().await?;
        Ok(memory.erase(&scope).await? + memory.sweep().await?)
    }

    let run = async { everything(Database::sqlite().memory().await?, scope!("acme/alice")).await };
    assert_eq!(tokio::spawn(run).await??, 1);
    Ok(())
}

#[tokio::test]
async fn a_future_owns_what_it_needs() -> Outcome {
    let (memory, alice) =
        (Database::in_memory().memory().await?, std::sync::Arc::new(scope!("a/b")));
    tokio::spawn(memory.at(&alice).remember("note")).await??;
    tokio::spawn(memory.at(&alice).conversation("c").append(turn("hi", "hello"))).await??;
    tokio::spawn(memory.purge()).await??;
    let (recall, profile, history) = tokio::try_join!(
        memory.at(&alice).recall(String::from("note").as_str()),
        memory.at(&alice).standing(9),
        memory.at(&alice).conversation("c").history(Budget::bytes(99)),
    )?;
    assert_eq!((recall.passages().len(), profile.passages().len(), history.len()), (1, 1, 2));
    Ok(())
}

fn nested(levels: usize, inner: Value) -> Value {
    (0..levels).fold(inner, |inner, _| json!([inner]))
}

async fn a_record_at_every_limit_survives_an_export(db: Database) -> Outcome {
    let (memory, name) = (db.memory().await?, "\0".repeat(512));
    let record = Record::new("\0".repeat(1 << 20))
        .id(&name)
        .episode(&name)
        .metadata(nested(64, json!("m".repeat((64 << 10) - 130))))
        .vector(&name, vec![-f32::MIN_POSITIVE; 1 << 16])
        .recorded_at(UNIX_EPOCH - Duration::from_secs(11_644_473_600))
        .expires_at(second(253_402_127_999));
    memory.at(&scope!("acme")).remember(record).await?;

    let exported = lines(memory.export_all()).await?;
    assert_eq!((memory.erase(&scope!("acme")).await?, import(&memory, &*exported).await?), (1, 1));
    assert!(lines(memory.export_all()).await? == exported);
    Ok(())
}

#[tokio::test]
async fn a_record_past_a_limit_is_refused_by_name() -> Outcome {
    let here = Database::in_memory().memory().await?.at(&scope!("acme"));
    let record = || Record::new("secret");
    for (record, says) in [
        (
            Record::new("secret".repeat(174_762) + "12345"),
            "the text is 1048577 bytes long, but the limit is 1048576",
        ),
        (Record::new(""), "the text is blank"),
        (Record::new(" \n\u{3000}"), "the text is blank"),
        (record().id(""), "the id is empty"),
        (record().id("i".repeat(513)), "is 513 bytes long, but the limit is 512"),
        (record().episode("é".repeat(257)), "the episode is 514 bytes long"),
        (
            record().metadata(json!("m".repeat((64 << 10) - 1))),
            "the metadata is longer than 65536 bytes",
        ),
        (record().metadata(nested(65, json!(0))), "deeper than 64 levels"),
        // Stored, it would make its whole scope unreadable.
        (
            record().metadata(json!([{ "a": 0, "$serde_json::private::RawValue": 0 }])),
            "a key that begins with `$serde_json::private::`",
        ),
        (
            record().expires_at(second(253_402_128_000)),
            "expires_at is not between 1601-01-01 and 9999-12-29",
        ),
        (record().vector("", [1.0]), "the model is empty"),
        (record().vector("model", []), "the vector is empty"),
        (record().vector("model", [0.0, f32::NAN]), "NaN or infinite at index 1"),
        (record().vector("model", vec![0.0; 65_537]), "has 65537 values"),
    ] {
        let error = here.remember(record).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(says), "{error}");
        assert!(!format!("{error} {error:?}").contains("secret"));
    }
    assert_eq!(listed(&here).await?, NOTHING);
    Ok(())
}

#[tokio::test]
async fn a_bad_page_is_refused() -> Outcome {
    let here = Database::in_memory().memory().await?.at(&scope!("acme"));
    for limit in [0, 1001, usize::MAX] {
        assert!(matches!(here.list(Page::new(limit)).await, Err(MemoryError::PageLimit { .. })));
    }
    for cursor in ["", "-1", "next", "9223372036854775808", "1_", "1_-1", "s00", "sé"] {
        assert!(matches!(cursor.parse::<Cursor>(), Err(MemoryError::Cursor { .. })));
    }
    let error = serde_json::from_value::<Page>(json!({ "after": "x" })).unwrap_err();
    assert_eq!(error.to_string(), "`x` is not a cursor of this listing");
    Ok(())
}

#[test]
fn a_record_is_read_from_json_alone_or_beside_a_scope() -> Outcome {
    #[derive(serde::Deserialize)]
    struct Line {
        #[serde(with = "scoped_recall::trusted_scope")]
        scope: AnyScope,
        #[serde(flatten)]
        record: Record,
    }

    let line: Line = serde_json::from_str(
        r#"{"scope":"acme","text":"hi","episode":null,"recorded_at":"1970-01-01T01:00:05+01:00","metadata":9007199254740993}"#,
    )?;
    assert_eq!(line.scope.path(), "acme");
    assert_eq!(
        line.record,
        Record::new("hi").recorded_at(second(5)).metadata(json!(9_007_199_254_740_993_u64))
    );
    // A misspelt expiry must not make a memory permanent.
    assert!(
        serde_json::from_str::<Record>(r#"{"text":"hi","expire_at":"2030-01-01T00:00:00Z"}"#)
            .is_err()
    );
    Ok(())
}
