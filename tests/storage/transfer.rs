//! Moving memories between backends, and between releases.

use futures_util::StreamExt;
use scoped_recall::*;
use serde_json::json;

use crate::support::*;

on_every_backend!(
    a_round_trip_through_sqlite_keeps_recalls_bit_for_bit,
    an_export_survives_writes_while_it_is_read,
    an_export_of_format_1_imports,
    an_export_of_format_2_imports,
);

async fn a_round_trip_through_sqlite_keeps_recalls_bit_for_bit(db: Database) -> Outcome {
    let (memory, mut random) = (db.memory().await?, fastrand::Rng::with_seed(7));
    let [tenant, alice, session] = ["acme", "acme/alice", "acme/alice/s1"].map(path);
    for scope in [&tenant, &alice, &session] {
        let records = (0..300).map(|_| {
            let text = format!("w{} w{} w{}", random.u8(..9), random.u8(..9), random.u8(..40));
            let record = Record::new(text)
                .metadata(json!(random.f64()))
                .vector("model", [random.f32(), random.f32() - 0.5, 7.038_531e-26]);
            match random.u8(..5) {
                0 => record.id(random.u64(..).to_string()),
                episode => record.episode(episode.to_string()),
            }
        });
        for id in memory.at(scope).remember_all(records).await?.iter().step_by(100) {
            if *scope != tenant {
                memory.promote(scope, id, &tenant).await?;
            }
            memory.at(scope).forget(id).await?;
        }
    }
    let answers = async |memory: &Memory<V0>| -> Outcome<_> {
        let here = memory.at(&session);
        let by_vector = ranking(&here, Query::new("w3").vector("model", [0.3, 0.1, 0.0])).await?;
        Ok([ranking(&here, "w1 w20").await?, by_vector, passages(&here.standing(10).await?)])
    };
    let (before, exported) = (answers(&memory).await?, lines(memory.export(&tenant)).await?);
    assert!(before.iter().all(|answer| answer.len() == 10));

    let file = Database::sqlite();
    let other = file.memory().await?;
    import(&other, &*exported).await?;
    assert_eq!(answers(&other).await?, before);

    memory.erase(&tenant).await?;
    import(&memory, lines(other.export_all()).await?).await?;
    assert_eq!(answers(&memory).await?, before);
    assert!(lines(memory.export_all()).await? == exported);
    assert_eq!(memory.erase(&session).await?, 297 + 3, "copies still follow their origin");
    Ok(())
}

async fn an_export_survives_writes_while_it_is_read(db: Database) -> Outcome {
    let memory = db.memory().await?;
    let line = |n: usize| {
        format!("{{\"scope\":\"acme/u{}\",\"id\":\"{n}\",\"text\":\"x\"}}\n", n.min(300))
    };
    import(&memory, (0..812).map(line).collect::<String>()).await?;

    let (mut export, mut seen) = (memory.export(&scope!("acme")), Vec::new());
    while let Some(line) = export.next().await {
        let line = line?;
        seen.push(
            serde_json::from_str::<serde_json::Value>(&line)?["id"]
                .as_str()
                .unwrap()
                .parse::<usize>()?,
        );
        if seen.len() % 50 == 0 {
            import(&memory, line.replace("\"x\"", "\"replaced\"")).await?;
        }
    }
    seen.sort_unstable();
    assert_eq!(seen, Vec::from_iter(0..812));
    Ok(())
}

/// Imports the lines of each scope version into the memory of that version.
async fn import_both(db: &Database, export: &str) -> Outcome<(Memory<V0>, Memory<V1>)> {
    let (v0, v1) = (db.memory().await?, db.open::<V1>().await?);
    let (native, positional): (String, String) =
        export.split_inclusive('\n').partition(|line| line.contains("memory-scope"));
    let imported = import(&v0, positional).await? + import(&v1, native).await?;
    assert_eq!(imported, export.lines().count() as u64);
    Ok((v0, v1))
}

async fn an_export_of_format_1_imports(db: Database) -> Outcome {
    import_both(&db, include_str!("fixtures/format-1.jsonl")).await?;
    assert_reads_format_1(&db).await
}

async fn an_export_of_format_2_imports(db: Database) -> Outcome {
    import_both(&db, include_str!("fixtures/format-2.jsonl")).await?;
    assert_reads_format_2(&db).await
}

/// Holds a database that was filled from the export of format 2 to what that holds.
pub(crate) async fn assert_reads_format_2(db: &Database) -> Outcome {
    let (v0, v1) = (db.memory().await?, db.open::<V1>().await?);
    let exported = lines(v0.export_all()).await? + &lines(v1.export_all()).await?;
    assert_eq!(exported, include_str!("fixtures/format-2.jsonl"));

    let alice = v0.at(&scope!("acme/alice"));
    assert_eq!(alice.remember("Alice is vegetarian").await?, "5d1c0e6f3b7a49d2a8e4f09b6c217d35");
    alice
        .tools()
        .remember()
        .call("remember", r#"{"text":"Lives in Porto","topic":"home"}"#)
        .await?;
    assert_eq!(recalled(&alice, "lives").await?, ["Lives in Porto"]);
    let history = whole(&alice, "chat").await?;
    assert_eq!(history[1].tool_calls(), [ToolCall::new("c1", "weather", r#"{"city":"Ghent"}"#)?]);
    assert_eq!(history[2], Message::tool_result("c1", "rain"));
    Ok(())
}

/// An export without the keys that format 2 adds to what format 1 could hold.
fn as_format_1(export: &str) -> String {
    let mut export = export.replace(r#","merge_repeats":true"#, "");
    for order in 1..10 {
        export = export.replace(&format!(r#","order":{order}"#), "");
    }
    export
}

/// Holds a database that was written in format 1 to what it held then. The fixtures never change.
pub(crate) async fn assert_reads_format_1(db: &Database) -> Outcome {
    let (v0, v1) = (db.memory().await?, db.open::<V1>().await?);
    let exported = lines(v0.export_all()).await? + &lines(v1.export_all()).await?;
    assert_eq!(as_format_1(&exported), include_str!("fixtures/format-1.jsonl"));
    assert_eq!(
        listed(&v1.at(&scope!("org" => "acme", "team" => "ml"))).await?,
        ["花子 leads the team"]
    );

    let session = v0.at(&scope!("acme/alice/s1"));
    let documents = session.documents(Page::default()).await?.entries;
    assert_eq!(
        (documents[0].name(), documents[0].count()),
        ("chat", 2),
        "an episode is a document"
    );
    assert_eq!(recalled(&session, "employer Initech").await?, ["Alice works at Initech"]);
    v0.at(&scope!("acme/alice")).remember("Alice is vegetarian").await?;
    assert_eq!(listed(&v0.at(&scope!("acme/alice"))).await?.len(), 2, "a repeat finds its fact");
    v0.promote(session.scope(), "turn-1", &scope!("acme")).await?;
    assert_eq!(v0.erase(&scope!("acme/alice")).await?, 5, "a copy keeps its origin");
    Ok(())
}
