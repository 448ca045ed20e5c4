//! Rows come back as they were given, and only when they are asked for.

use std::sync::Arc;

use serde_json::json;

use super::fixtures::*;
use crate::store::Store;
use crate::store::backend::{Detail, Embedding, Key, Lock, Origin, Role, Row, Scan};

const AWKWARD: &str = "a\0b ' \" \\ % \r\n \u{feff} é e\u{301} 花子 🦀 ";

pub(super) async fn rows_come_back_exactly(store: &dyn Store) -> Outcome {
    let scope = typed(&["é 花子 \"\\"]);
    let full = Row {
        recorded_at: time(-1_234_567),
        expires_at: Some(time(i64::MAX)),
        detail: Detail::Part { document: AWKWARD.into(), order: 2 },
        metadata: Some(Arc::from(
            json!({ AWKWARD: [9_007_199_254_740_993_u64, 0.1 + 0.2, null, AWKWARD] }).to_string(),
        )),
        vector: Some(Arc::new(Embedding {
            model: AWKWARD.into(),
            values: [0.1, f32::MAX, -1e-45].into(),
        })),
        origin: Some(Arc::new(Origin {
            scope: typed(&["é 花子 \"\\", "below"]),
            id: AWKWARD.into(),
        })),
        ..row(AWKWARD, AWKWARD)
    };
    let fact = Detail::Fact { digest: Some(Key::of_text("fact")), topic: Some(AWKWARD.into()) };
    let mut written = vec![
        row(&"i".repeat(512), &"é".repeat(1 << 19)),
        row("bare", ""),
        full,
        Row { detail: fact, ..row("fact", "fact") },
    ];
    for (role, order) in [Role::User, Role::Assistant, Role::Tool].into_iter().zip(1..) {
        let tools = (role != Role::User).then(|| AWKWARD.into());
        let detail = Detail::Message { conversation: AWKWARD.into(), order, role, tools };
        written.push(Row { detail, ..row(&format!("message {order}"), "") });
    }
    written.iter_mut().zip(1..).for_each(|(row, position)| row.position = position);

    put(store, &scope, &written[..1]).await?;
    let first = revision(store, &scope).await?;
    put(store, &scope, &written[1..]).await?;

    expect_same("scan", &list(store, &scope).await?, &written)?;
    let bare: Vec<_> = written.iter().map(|row| Row { vector: None, ..row.clone() }).collect();
    let page = store.scan(&scope, Scan { vectors: false, ..everything() }).await?;
    expect_same("a scan without vectors", &page.rows, &bare)?;
    for row in &written {
        let found = store.get(&scope, &row.id).await?;
        expect_same("get", found.as_slice(), std::slice::from_ref(row))?;
    }
    let mut transaction = begin(store, &scope, Lock::Scope).await?;
    let mut selected = select(&mut *transaction, &scope, by_ids(&ids(&written))).await?.rows;
    drop(transaction);
    selected.sort_by_key(|row| row.position);
    expect_same("select", &selected, &written)?;
    let wanted = delta(revision(store, &scope).await?, &ids(&written[1..]), &written[1..]);
    expect("a delta", sync(store, &scope, Some(first)).await?, sorted(wanted))
}

/// Names the field, since a row's `Debug` hides most of them.
fn expect_same(method: &str, found: &[Row], written: &[Row]) -> Outcome {
    expect(&format!("the ids from {method}"), ids(found), ids(written))?;
    for (found, written) in found.iter().zip(written) {
        macro_rules! fields {
            ($($field:ident),+) => {
                let Row { id: _, $($field),+ } = written;
                $(expect(&format!("{} from {method}", stringify!($field)), &found.$field, $field)?;)+
            };
        }
        fields!(position, text, recorded_at, expires_at, detail, metadata, vector, origin);
    }
    Ok(())
}

pub(super) async fn ids_match_exactly(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    let names = ["a", "A", "a ", "a\0", "a\0b", "%", "_", "é", "e\u{301}", "1", "01", "1.0"];
    put(store, &scope, names.map(|name| row(name, name))).await?;
    for (index, name) in names.into_iter().enumerate() {
        expect("get", texts(store.get(&scope, &name.into()).await?.as_slice()), [name])?;
        change(store, &scope, &[name], Vec::new()).await?;
        expect(
            "the rows left by a delete",
            texts(&list(store, &scope).await?),
            &names[index + 1..],
        )?;
    }
    Ok(())
}

pub(super) async fn expiry_is_exact(store: &dyn Store) -> Outcome {
    let scope = at("acme/alice");
    let until = |id, micros| Row { expires_at: Some(time(micros)), ..row(id, id) };
    put(store, &scope, [until("early", 10), until("late", 20), row("never", "never")]).await?;

    for (now, first_live, expired) in [(9, "early", 0), (10, "late", 1), (20, "never", 2)] {
        let page =
            store.scan(&scope, Scan { live_at: Some(time(now)), rows: 1, ..everything() }).await?;
        expect("the first live row", texts(&page.rows), [first_live])?;
        expect("the number of expired rows", store.expired(time(now), 10).await?.len(), expired)?;
    }
    expect("a scan of all rows", list(store, &scope).await?.len(), 3)?;
    expect("expired rows under a limit", store.expired(time(20), 1).await?.len(), 1)?;
    put(store, &scope, [row("early", "renewed")]).await?;
    expect("expired rows", store.expired(time(20), 10).await?, [(scope, "late".into())])
}

pub(super) async fn copies_are_found_by_origin(store: &dyn Store) -> Outcome {
    let (tenant, alice) = (at("acme"), at("acme/alice"));
    let origin = |path, id: &str| Origin { scope: at(path), id: id.into() };
    let copy = |id, origin| Row { origin: Some(Arc::new(origin)), ..row(id, "copy") };
    let found = async |key: Key| -> Outcome<Vec<String>> {
        let [outside, inside] = [store.copies(key).await?, store.begin().await?.copies(key).await?]
            .map(|copies| {
                let mut places: Vec<_> =
                    copies.iter().map(|(scope, id)| format!("{}#{id}", scope.path())).collect();
                places.sort();
                places
            });
        expect("the copies that a transaction finds", inside, &outside[..])?;
        Ok(outside)
    };
    let first = || origin("acme/alice/s1", "x");
    let others = [copy("b", origin("acme/alice/s1", "y")), copy("c", origin("acme/alicia", "x"))];
    put(store, &tenant, [&[copy("a", first()), row("own", "own")], &others[..]].concat()).await?;
    put(store, &alice, [copy("d", first())]).await?;

    expect("copies of a memory", found(first().key()).await?, ["acme#a", "acme/alice#d"])?;
    expect(
        "copies from a subtree",
        found(alice.key()).await?,
        ["acme#a", "acme#b", "acme/alice#d"],
    )?;
    change(store, &tenant, &["b"], vec![row("a", "no longer a copy")]).await?;
    expect("copies after a delete and a replacement", found(alice.key()).await?, ["acme/alice#d"])?;
    erase(store, &alice).await?;
    put(store, &alice, [row("d", "not a copy")]).await?;
    expect("copies after an erase", found(tenant.key()).await?, ["acme#c"])
}
