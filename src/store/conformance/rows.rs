//! Rows come back as they were given, and only when they are asked for.

use std::sync::Arc;

use serde_json::json;

use super::fixtures::*;
use crate::store::Store;
use crate::store::backend::{Detail, Embedding, Key, Origin, Row, Synced};

const AWKWARD: &str = "a\0b ' \" \\ % \r\n \u{feff} é e\u{301} 花子 🦀 ";

pub(super) async fn rows_come_back_exactly(store: &dyn Store) -> Outcome {
    let scope = typed(&["é 花子 \"\\"]);
    let full = Row {
        position: 2,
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
    let large = Row { position: 3, ..row(&"i".repeat(512), &"é".repeat(1 << 19)) };
    let written = [Row { position: 1, ..row("bare", "") }, full, large];

    put(store, &scope, &written[..1]).await?;
    let (first, _) = load(store, &scope).await?;
    put(store, &scope, &written[1..]).await?;

    let (revision, loaded) = load(store, &scope).await?;
    expect_same("sync", &loaded, &written)?;
    expect_same("list", &list(store, &scope).await?, &written)?;
    for row in &written {
        expect_same(
            "get",
            store.get(&scope, &row.id).await?.as_slice(),
            std::slice::from_ref(row),
        )?;
    }
    let mut read = store
        .begin()
        .await?
        .read(&scope, &ids(&written))
        .await?
        .map_or(Vec::new(), |(_, rows)| rows);
    read.sort_by_key(|row| row.position);
    expect_same("read", &read, &written)?;
    let delta = Synced::delta(revision, ids(&written[1..]), written[1..].to_vec());
    expect("a delta", sorted(sync(store, &scope, Some(first)).await?), delta)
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

pub(super) async fn lists_page_in_order(store: &dyn Store) -> Outcome {
    let (scope, rows) = (at("acme"), numbered(45));
    put(store, &scope, rows.clone()).await?;
    let mut after = 0;
    for wanted in rows.chunks(20) {
        let page = store.list(&scope, time(0), after, 20).await?;
        expect("a page", ids(&page), ids(wanted))?;
        after = page[page.len() - 1].position;
        put(store, &scope, [row(&wanted[0].id, "replaced between pages")]).await?;
    }
    expect("the page after the last", store.list(&scope, time(0), after, 20).await?, [])?;
    expect("the order from sync", ids(&load(store, &scope).await?.1), ids(&rows))
}

pub(super) async fn expiry_is_exact(store: &dyn Store) -> Outcome {
    let scope = at("acme/alice");
    let until = |id, micros| Row { expires_at: Some(time(micros)), ..row(id, id) };
    put(store, &scope, [until("early", 10), until("late", 20), row("never", "never")]).await?;

    for (now, first_live, expired) in [(9, "early", 0), (10, "late", 1), (20, "never", 2)] {
        expect(
            "the first live row",
            texts(&store.list(&scope, time(now), 0, 1).await?),
            [first_live],
        )?;
        expect("the number of expired rows", store.expired(time(now), 10).await?.len(), expired)?;
    }
    expect("expired rows under a limit", store.expired(time(20), 1).await?.len(), 1)?;
    put(store, &scope, [row("early", "renewed")]).await?;
    expect("expired rows", store.expired(time(20), 10).await?, [(scope, "late".into())])
}

pub(super) async fn copies_are_found_by_origin(store: &dyn Store) -> Outcome {
    let (tenant, alice) = (at("acme"), at("acme/alice"));
    let origin = |path, id: &str| Origin { scope: at(path), id: id.into() };
    let copy = |id, origin| Row { origin: Some(Arc::new(origin)), ..row(id, "copy") };
    let found = async |key: Key| -> Outcome<Vec<String>> {
        let copies = store.begin().await?.copies(key).await?;
        let mut copies: Vec<_> =
            copies.iter().map(|(scope, id)| format!("{}#{id}", scope.path())).collect();
        copies.sort();
        Ok(copies)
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
