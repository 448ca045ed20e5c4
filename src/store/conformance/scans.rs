//! A scan goes through its range in order, one bounded page at a time.

use super::fixtures::*;
use crate::kind::MemoryKind;
use crate::store::Store;
use crate::store::backend::{Range, Row, Scan, Scanned};

pub(super) async fn scans_page_in_order(store: &dyn Store) -> Outcome {
    let (scope, rows) = (at("acme"), numbered(60));
    put(store, &scope, rows.clone()).await?;
    let mut after = 0;
    for (wanted, more) in rows.chunks(20).zip([true, true, false]) {
        let page = store.scan(&scope, scan(Range::Written { after, kind: None }, 20)).await?;
        expect(
            "a page, and whether more follows",
            (ids(&page.rows), page.more),
            (ids(wanted), more),
        )?;
        after = page.rows[page.rows.len() - 1].position;
        put(store, &scope, [row(&wanted[0].id, "replaced between pages")]).await?;
    }
    let beyond = store.scan(&scope, scan(Range::Written { after, kind: None }, 20)).await?;
    expect("the page after the last", beyond, Scanned::default())
}

pub(super) async fn pages_end_by_bytes(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    // Each has 10 bytes, in fewer characters.
    let large = |(id, order)| Row {
        text: "ééé".into(),
        metadata: Some("1234".into()),
        ..part(id, "x", order)
    };
    put(store, &scope, [("a", 3), ("b", 2), ("c", 1)].map(large)).await?;
    let ranges = [
        everything().range,
        Range::Named { ids: ["c", "b", "a"].map(Into::into).into(), after: 0 },
        Range::Latest { episode: document("x"), before: None },
    ];
    for range in ranges {
        for (bytes, rows) in [(0, 1), (10, 1), (11, 2), (20, 2), (21, 3), (31, 3)] {
            let page = store.scan(&scope, Scan { bytes, ..scan(range.clone(), 9) }).await?;
            let wanted = (["a", "b", "c"][..rows].to_vec(), rows < 3);
            expect(&format!("a page of {bytes} bytes"), (ids(&page.rows), page.more), wanted)?;
        }
    }
    Ok(())
}

pub(super) async fn scans_keep_to_their_range(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    let rows =
        [part("p", "x", 1), row("f", ""), message("m", "x", 1), row("e", ""), part("o", "x", 2)];
    put(store, &scope, rows).await?;
    let written = |after, kind| Range::Written { after, kind };
    let named =
        |after| Range::Named { ids: ["e", "absent", "o", "p"].map(Into::into).into(), after };
    let cases: [(_, &[_]); 7] = [
        (written(0, None), &["p", "f", "m", "e", "o"]),
        (written(0, Some(MemoryKind::Fact)), &["f", "e"]),
        (written(0, Some(MemoryKind::Message)), &["m"]),
        (written(1, Some(MemoryKind::Part)), &["o"]),
        (written(u64::MAX, None), &[]),
        (named(0), &["p", "e", "o"]),
        (named(4), &["o"]),
    ];
    for (range, wanted) in cases {
        let page = store.scan(&scope, scan(range.clone(), 5)).await?;
        expect(&format!("{range:?}"), (ids(&page.rows), page.more), (wanted.into(), false))?;
    }
    Ok(())
}
