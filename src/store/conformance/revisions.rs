//! A cache that follows `sync` never holds what the store does not.

use super::fixtures::*;
use crate::store::Store;
use crate::store::backend::{Revision, Synced};

pub(super) async fn sync_says_what_changed(store: &dyn Store) -> Outcome {
    let (tenant, session) = (at("acme"), at("acme/alice/s1"));
    put(store, &tenant, [row("t", "tenant")]).await?;
    put(store, &session, ["kept", "replaced", "removed"].map(|id| row(id, "old"))).await?;
    let held =
        [Some(revision(store, &tenant).await?), None, Some(revision(store, &session).await?)];

    put(store, &at("acme/bob"), [row("b", "elsewhere")]).await?;
    let unchanged = [Synced::Unchanged, Synced::Absent, Synced::Unchanged];
    expect("sync after a write elsewhere", store.sync(&session, &held).await?, unchanged)?;

    put(store, &session, [row("added", "new"), row("replaced", "newer")]).await?;
    let between = revision(store, &session).await?;
    change(store, &session, &["removed"], vec![row("replaced", "newest")]).await?;
    let (revision, rows) = (revision(store, &session).await?, list(store, &session).await?);
    expect("the rows", texts(&rows), ["old", "newest", "new"])?;

    let synced: Vec<_> = store.sync(&session, &held).await?.into_iter().map(sorted).collect();
    let both = delta(revision, &["added", "removed", "replaced"], &rows[1..]);
    expect("sync after two writes", synced, [Synced::Unchanged, Synced::Absent, both])?;
    let last = delta(revision, &["removed", "replaced"], &rows[1..2]);
    expect("sync after one write", sync(store, &session, Some(between)).await?, last)?;

    change(store, &session, &["kept", "replaced", "added"], Vec::new()).await?;
    expect("changed after the last row went", store.changed(&session, revision).await?, None)?;
    expect(
        "sync after the last row went",
        sync(store, &session, Some(revision)).await?,
        Synced::Absent,
    )
}

pub(super) async fn revisions_never_repeat(store: &dyn Store) -> Outcome {
    let scope = at("acme/alice");
    put(store, &scope, [row("a", "erased")]).await?;
    let before_erase = revision(store, &scope).await?;
    put(store, &scope, [row("b", "erased")]).await?;
    erase(store, &scope).await?;

    // The sequences begin again, as they also do in a restored backup.
    put(store, &scope, [row("c", "new")]).await?;
    expect_unknown("from before an erase, at the head's sequence", store, &scope, before_erase)
        .await?;
    put(store, &scope, [row("d", "new")]).await?;
    expect_unknown("from before an erase, at a logged sequence", store, &scope, before_erase)
        .await?;
    let head = revision(store, &scope).await?;
    expect_unknown("from a later sequence", store, &scope, Revision { sequence: 99, ..head }).await
}

pub(super) async fn large_changes_are_read_in_pages(store: &dyn Store) -> Outcome {
    let (scope, rows) = (at("acme"), numbered(1800));
    put(store, &scope, [row("first", "text")]).await?;
    let mut revisions = vec![revision(store, &scope).await?];
    for batch in rows.chunks(600) {
        put(store, &scope, batch).await?;
        revisions.push(revision(store, &scope).await?);
    }
    let stale = Synced::Stale(head(store, &scope).await?);
    expect("sync from 1,200 changes ago", sync(store, &scope, Some(revisions[1])).await?, stale)?;

    for (from, to) in [(0, 2), (1, 3), (2, 3), (3, 3)] {
        let mut wanted = by_ids(&ids(&rows[from * 600..to * 600])).ids;
        wanted.sort();
        let page = store.changed(&scope, revisions[from]).await?;
        let page = page.map(|page| (page.revision, page.ids));
        expect(&format!("the log's page from write {from}"), page, Some((revisions[to], wanted)))?;
    }

    let half = "x".repeat(Synced::MAX_BYTES as usize / 2);
    put(store, &scope, [row("a", &half), row("b", &half)]).await?;
    let at_the_limit = sync(store, &scope, Some(revisions[3])).await?;
    expect("a delta of the most bytes", matches!(at_the_limit, Synced::Delta { .. }), true)?;
    put(store, &scope, [row("c", "x")]).await?;
    let stale = Synced::Stale(head(store, &scope).await?);
    expect("sync of one byte more", sync(store, &scope, Some(revisions[3])).await?, stale)
}

pub(super) async fn the_log_is_trimmed(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    let mut revisions = Vec::new();
    for round in 0..4 {
        let text = round.to_string();
        put(store, &scope, numbered(512).iter().map(|old| row(&old.id, &text)).collect::<Vec<_>>())
            .await?;
        revisions.push(revision(store, &scope).await?);
    }
    expect_unknown("from 1,536 changes ago", store, &scope, revisions[0]).await?;
    let within_reach = sync(store, &scope, Some(revisions[1])).await?;
    expect("a delta from 1,024 changes ago", matches!(within_reach, Synced::Delta { .. }), true)
}

pub(super) async fn purge_keeps_rows_and_empties_logs(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    put(store, &scope, numbered(3)).await?;
    let old = revision(store, &scope).await?;
    change(store, &scope, &["0001"], Vec::new()).await?;
    let before = (head(store, &scope).await?, list(store, &scope).await?);

    store.purge().await?;
    let after = (head(store, &scope).await?, list(store, &scope).await?);
    expect("the scope after a purge", after, before)?;
    expect_unknown("from before a purge", store, &scope, old).await
}
