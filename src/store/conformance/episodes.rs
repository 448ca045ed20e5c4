//! Conversations and documents keep their order, and their heads.

use super::fixtures::*;
use crate::kind::MemoryKind;
use crate::store::Store;
use crate::store::backend::{Detail, Episode, EpisodeHead, Key, Lock, Range, Row, Selection};

pub(super) async fn episodes_are_read_from_their_end(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    // The order of the parts is neither that of their positions nor that of their ids.
    let parts = [("a", 20), ("b", 1 << 62), ("c", 3), ("d", 100)];
    put(store, &scope, parts.map(|(id, order)| part(id, "x", order))).await?;
    put(store, &scope, [message("same name", "x", 7), part("other name", "x\0", 7)]).await?;

    let cases: [(_, &[_]); 4] =
        [(None, &["b", "d", "a"]), (Some(100), &["a", "c"]), (Some(4), &["c"]), (Some(3), &[])];
    for (before, wanted) in cases {
        let range = Range::Latest { episode: document("x"), before };
        let page = store.scan(&scope, scan(range, 3)).await?;
        expect(
            "a page of an episode",
            (ids(&page.rows), page.more),
            (wanted.into(), before.is_none()),
        )?;
    }
    let range = Range::Latest { episode: conversation("x"), before: None };
    expect("a conversation", ids(&store.scan(&scope, scan(range, 3)).await?.rows), ["same name"])
}

pub(super) async fn episodes_are_listed_latest_first(store: &dyn Store) -> Outcome {
    let scope = at("acme");
    let said =
        |id, name, order, micros| Row { recorded_at: time(micros), ..message(id, name, order) };
    let expiring = Row { expires_at: Some(time(50)), ..said("5", "expiring", 1, 40) };
    let tied = [said("2", "z first", 1, 20), said("3", "a second", 1, 20)];
    put(
        store,
        &scope,
        [&[said("1", "old", 1, -10)], &tied[..], &[part("4", "old", 1), expiring]].concat(),
    )
    .await?;
    let names = async |now, before, limit| -> Outcome<Vec<String>> {
        let heads = store.episodes(&scope, MemoryKind::Message, time(now), before, limit).await?;
        Ok(heads.iter().map(|head| head.episode.name.to_string()).collect())
    };

    expect(
        "all conversations",
        names(49, None, 9).await?,
        ["expiring", "a second", "z first", "old"],
    )?;
    expect("the latest that has not expired", names(50, None, 1).await?, ["a second"])?;
    expect("the page after a tie", names(50, Some((time(20), 3)), 9).await?, ["z first", "old"])?;

    change(store, &scope, &["3"], vec![said("6", "old", 9, 30)]).await?;
    expect("after a write and a delete", names(50, None, 9).await?, ["old", "z first"])?;
    let head = EpisodeHead {
        episode: conversation("old"),
        position: 1,
        rows: 2,
        last_order: 9,
        started_at: time(-10),
        updated_at: time(30),
        expires_at: None,
    };
    expect(
        "a head",
        store.episodes(&scope, MemoryKind::Message, time(50), None, 1).await?,
        [head],
    )?;
    expect("the number of documents", documents(store, &scope).await?.len(), 1)
}

pub(super) async fn selections_find_rows_and_episodes(store: &dyn Store) -> Outcome {
    let (scope, digest) = (at("acme"), Key::of_text("text"));
    let fact = |id, digest, topic: Option<&str>| Row {
        detail: Detail::Fact { digest, topic: topic.map(Into::into) },
        expires_at: Some(time(1)),
        ..row(id, "text")
    };
    let rows = [
        fact("both", Some(digest), Some("t")),
        fact("digest", Some(digest), None),
        fact("other", Some(Key::of_text("other")), Some("T")),
        fact("topic", None, Some("t")),
        message("message", "x", 1),
        part("part 1", "x", 1),
        part("part 2", "x", 2),
    ];
    put(store, &at("acme/below"), rows.clone()).await?;

    let none = Selection::default;
    let (digests, topic) = (vec![digest], Some("t".into()));
    let cases: [(Selection, &[&str], &[Episode]); 7] = [
        (none(), &[], &[]),
        (Selection { digests: digests.clone(), ..none() }, &["both", "digest"], &[]),
        (Selection { topic: topic.clone(), ..none() }, &["both", "topic"], &[]),
        (
            Selection { contents: Some(document("x")), ..none() },
            &["part 1", "part 2"],
            &[document("x")],
        ),
        (Selection { ids: vec!["message".into()], ..none() }, &["message"], &[conversation("x")]),
        (
            Selection { episodes: vec![document("x"), document("y")], ..none() },
            &[],
            &[document("x")],
        ),
        (
            Selection {
                ids: vec!["both".into(), "part 1".into(), "absent".into()],
                digests,
                topic,
                contents: Some(document("x")),
                episodes: vec![document("x")],
            },
            &["both", "digest", "part 1", "part 2", "topic"],
            &[document("x")],
        ),
    ];
    for (when, unsaved) in [("before its commit", rows.to_vec()), ("after its commit", Vec::new())]
    {
        let mut transaction = begin(store, &scope, Lock::Scope).await?;
        stage(&mut *transaction, &scope, &[], unsaved).await?;
        for (selection, wanted, episodes) in &cases {
            let found = select(&mut *transaction, &scope, selection.clone()).await?;
            let names: Vec<_> = found.episodes.into_iter().map(|head| head.episode).collect();
            expect(&format!("the rows of {selection:?}, {when}"), ids(&found.rows), *wanted)?;
            expect(&format!("the episodes of {selection:?}, {when}"), names, *episodes)?;
        }
        transaction.commit().await?;
    }

    let mut transaction = begin(store, &scope, Lock::Scope).await?;
    stage(&mut *transaction, &scope, &["both", "part 1", "part 2"], vec![row("digest", "new")])
        .await?;
    let found = select(&mut *transaction, &scope, cases[6].0.clone()).await?;
    expect("the rows that its own deletes leave", ids(&found.rows), ["topic"])?;
    expect("the episodes that its own deletes leave", found.episodes, [])
}
