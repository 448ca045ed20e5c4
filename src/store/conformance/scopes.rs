//! Scopes are told apart exactly, and nest by whole levels.

use std::sync::Arc;

use super::fixtures::*;
use crate::store::Store;
use crate::store::backend::{Address, Embedding, Head, Lock, Origin, Revision, Row, Synced};

/// Scopes that some way of comparing strings confuses. None is an ancestor of another.
fn lookalikes() -> Vec<Address> {
    let positional = ["jo-ann", "jo_ann", "JO-ANN", "app", "apple", "t/a/s1", "t/b/s1", "t/ab"];
    let roots = ["%", "*", "_", "jo-ann", "jo-ann ", "é", "e\u{301}", "e"];
    let joined = [".", "/", ":", "\",\"", ""].into_iter().enumerate().flat_map(|(n, separator)| {
        [
            typed(&[&format!("{n}"), &format!("b{separator}c")]),
            typed(&[&format!("{n}{separator}b"), "c"]),
        ]
    });
    positional.map(at).into_iter().chain(roots.map(|id| typed(&[id]))).chain(joined).collect()
}

async fn fill(store: &dyn Store, scopes: &[Address]) -> Outcome {
    for scope in scopes {
        put(store, scope, [row("same-id", scope.path())]).await?;
    }
    Ok(())
}

pub(super) async fn heads_come_back_exactly(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    let vector = Some(Arc::new(Embedding { model: "m".into(), values: [1.0].into() }));
    put(store, &scope, [Row { vector, ..row("a", "four") }]).await?;
    put(store, &scope, [row("b", "three"), row("c", "")]).await?;

    let synced = head(store, &scope).await?;
    expect("the head from sync", synced, Head { rows: 3, bytes: 9, unembedded: 1, ..synced })?;
    expect("its sequence", synced.revision.sequence, 3)?;
    expect("the head from heads", store.heads(None, None, 9).await?, [(scope.clone(), synced)])?;
    let mut transaction = begin(store, &scope, Lock::Scope).await?;
    expect(
        "the head from select",
        select(&mut *transaction, &scope, by_ids(&[])).await?.head,
        synced,
    )
}

pub(super) async fn scopes_match_exactly(store: &dyn Store) -> Outcome {
    let scopes = lookalikes();
    fill(store, &scopes).await?;
    for scope in &scopes {
        let own = [scope.path()];
        expect("scan", texts(&list(store, scope).await?), own)?;
        expect("get", texts(store.get(scope, &"same-id".into()).await?.as_slice()), own)?;
        expect("the rows that sync counts", head(store, scope).await?.rows, 1)?;
    }
    for empty in [at("t"), at("t/a"), at("app/below")] {
        expect("scan, above or below a scope with rows", list(store, &empty).await?, [])?;
        expect(
            "sync, above or below a scope with rows",
            sync(store, &empty, None).await?,
            Synced::Absent,
        )?;
    }
    Ok(())
}

pub(super) async fn subtrees_are_whole_levels(store: &dyn Store) -> Outcome {
    let scopes = lookalikes();
    fill(store, &scopes).await?;
    let within = scopes_within(store, Some(&at("t/a")), None, 100).await?;
    expect("the scopes within one that has no rows", within, [at("t/a/s1")])?;
    let mut transaction = begin(store, &at("t"), Lock::Root).await?;
    let mut within = transaction.scopes(&at("t")).await?;
    within.sort_by(|a, b| a.path().cmp(b.path()));
    expect("a transaction's scopes", within, ["t/a/s1", "t/ab", "t/b/s1"].map(at))?;
    expect("a transaction's scopes", transaction.scopes(&at("t/a")).await?, [at("t/a/s1")])?;
    expect("a transaction's scopes", transaction.scopes(&at("t/ab")).await?, [at("t/ab")])?;
    drop(transaction);
    for scope in &scopes {
        expect(
            "the scopes within a leaf",
            scopes_within(store, Some(scope), None, 100).await?,
            [scope.clone()],
        )?;
        expect(&format!("the rows erased at {scope:?}"), erase(store, scope).await?, 1)?;
    }
    Ok(())
}

pub(super) async fn scopes_page_in_key_order(store: &dyn Store) -> Outcome {
    let tenant = at("acme");
    let mut scopes: Vec<_> =
        (0..12).map(|n| at(&format!("{}/u{n}", ["acme", "other"][n % 2]))).collect();
    scopes.push(tenant.clone());
    fill(store, &scopes).await?;
    scopes.sort_by_key(Address::key);
    let subtree: Vec<_> =
        scopes.iter().filter(|scope| scope.lineage()[0] == tenant.key()).cloned().collect();

    for (within, wanted) in [(None, scopes), (Some(&tenant), subtree)] {
        let mut after = None;
        for page in wanted.chunks(3).chain([&[][..]]) {
            expect("a page of scopes", scopes_within(store, within, after, 3).await?, page)?;
            after = page.last().map(Address::key);
        }
    }
    Ok(())
}

pub(super) async fn erase_leaves_nothing(store: &dyn Store) -> Outcome {
    let kept = [at("acme"), at("acme/bob/s1")];
    fill(store, &kept).await?;
    let doomed = ["acme/alice", "acme/alice/s1", "acme/alice/s2"].map(at);
    let expiring =
        |order: u64| Row { expires_at: Some(time(1)), ..part(&order.to_string(), "x", order) };
    for scope in &doomed {
        put(store, scope, (1..=400).map(expiring).collect::<Vec<_>>()).await?;
    }

    expect("the count", erase(store, &doomed[0]).await?, 1200)?;
    expect("the count of a second erase", erase(store, &doomed[0]).await?, 0)?;
    expect("expired rows", store.expired(time(2), 10).await?, [])?;
    expect("the number of scopes", scopes_within(store, None, None, 10).await?.len(), kept.len())?;
    for scope in &doomed {
        expect("sync", sync(store, scope, None).await?, Synced::Absent)?;
        put(store, scope, [row("new", "new")]).await?;
        expect("a scope that is used again", texts(&list(store, scope).await?), ["new"])?;
        expect("its documents", documents(store, scope).await?, [])?;
    }

    change(store, &doomed[0], &["new"], Vec::new()).await?;
    let left = scopes_within(store, Some(&doomed[0]), None, 10).await?;
    expect("the number of scopes once their parent is cleared", left.len(), 2)?;
    for scope in &kept {
        expect("an ancestor or sibling", texts(&list(store, scope).await?), [scope.path()])?;
    }
    Ok(())
}

pub(super) async fn rename_moves_everything(store: &dyn Store) -> Outcome {
    let (from, below, to) = (at("acme/alice"), at("acme/alice/s1"), at("other/alicia"));
    let origin = Some(Arc::new(Origin { scope: below.clone(), id: "x".into() }));
    fill(store, std::slice::from_ref(&below)).await?;
    put(store, &from, [Row { origin, expires_at: Some(time(1)), ..row("copy", "text") }]).await?;
    let logged = revision(store, &from).await?;
    put(store, &from, [part("part", "x", 1)]).await?;
    let (old, rows, episodes) =
        (head(store, &from).await?, list(store, &from).await?, documents(store, &from).await?);

    let mut transaction = begin(store, &from, Lock::Root).await?;
    transaction.lock(&to, Lock::Root).await?;
    transaction.rename(&from, &to, [7; 16]).await?;
    expect("select at the old name", transaction.select(&from, by_ids(&[])).await?, None)?;
    let moved = select(&mut *transaction, &to, by_ids(&["part"])).await?;
    expect("select at the new name", (&moved.rows[..], &moved.episodes), (&rows[1..], &episodes))?;
    transaction.commit().await?;

    let new = Head { revision: Revision { token: [7; 16], ..old.revision }, ..old };
    let heads = store.heads(Some(&at("other")), None, 9).await?;
    expect("the heads under the new parent", heads, [(to.clone(), new)])?;
    expect("the rows", list(store, &to).await?, rows)?;
    expect("the documents", documents(store, &to).await?, episodes)?;
    expect_unknown("from before a rename", store, &to, logged).await?;
    expect("the copies", store.copies(below.key()).await?, [(to.clone(), "copy".into())])?;
    expect("the expired rows", store.expired(time(1), 9).await?, [(to, "copy".into())])?;
    expect("sync at the old name", sync(store, &from, None).await?, Synced::Absent)?;
    expect(
        "the scopes under the old parent",
        scopes_within(store, Some(&at("acme")), None, 9).await?,
        [below],
    )
}

pub(super) async fn the_deepest_scope_works(store: &dyn Store) -> Outcome {
    let (middle, deepest) = (typed(&["x"; 3000]), typed(&["x"; 6500]));
    fill(store, &[middle.clone(), deepest.clone()]).await?;
    let synced = store.sync(&deepest, &vec![None; 6500]).await?;
    let present = synced.iter().zip(1..).filter(|(answer, _)| **answer != Synced::Absent);
    expect(
        "the levels with rows",
        present.map(|(_, depth)| depth).collect::<Vec<u32>>(),
        [3000, 6500],
    )?;
    let within = scopes_within(store, Some(&typed(&["x"; 3001])), None, 10).await?;
    expect("the scopes below the middle", within, [deepest])?;
    expect("the rows erased", erase(store, &middle).await?, 2)
}
