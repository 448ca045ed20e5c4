//! Limits, filters, expiry and `standing`.

use scoped_recall::{ErrorKind, InMemory, Memory, MemoryError, Passage, Query, Record, Scope, V1};
use serde_json::json;

use crate::{Clock, at, day, holding, recalled, texts};

#[tokio::test]
async fn the_limit_is_ten_unless_given() {
    let here = holding((0..30).map(|number| format!("tea {number}"))).await;
    assert_eq!(recalled(&here, "tea").await.len(), 10);
    for (limit, found) in [(0, 0), (3, 3), (usize::MAX, 30)] {
        assert_eq!(recalled(&here, Query::new("tea").limit(limit)).await.len(), found);
    }
}

#[tokio::test]
async fn a_passage_has_its_provenance() {
    let metadata = json!({ "big": 9_007_199_254_740_993_u64 });
    let here =
        holding([Record::new("tea").id("drink").recorded_at(day(3)).metadata(metadata.clone())])
            .await;
    let recall = here.recall("tea").await.unwrap();
    let passage = &recall.passages()[0];
    assert_eq!(
        (passage.id(), passage.recorded_at(), passage.distance()),
        (Some("drink"), Some(day(3)), Some(0))
    );
    assert_eq!(passage.metadata(), Some(&metadata));
    assert!(passage.score() > Some(0.0));
}

#[tokio::test]
async fn a_filter_comes_before_the_limit_and_changes_no_score() {
    let better = (0..3_000).map(|number| Record::new(format!("tea {number}")));
    let here =
        holding(better.chain([Record::new("a long note that mentions tea").id("wanted")])).await;
    let is_wanted = |passage: &Passage| passage.id() == Some("wanted");

    let filtered = here.recall(Query::new("tea").limit(1).filter(is_wanted)).await.unwrap();
    let all = here.recall(Query::new("tea").limit(usize::MAX)).await.unwrap();
    assert_eq!(texts(&filtered), ["a long note that mentions tea"]);
    assert_eq!(filtered.passages()[0].score(), all.passages()[3_000].score());
}

#[tokio::test]
async fn a_second_filter_narrows_the_first() {
    let here = holding(["a", "b", "c"].map(|id| Record::new(format!("tea {id}")).id(id))).await;
    let query =
        Query::new("tea").filter(|hit| hit.id() != Some("a")).filter(|hit| hit.id() != Some("b"));
    assert_eq!(recalled(&here, query).await, ["tea c"]);
}

#[tokio::test]
async fn a_query_over_the_limit_is_refused_and_never_shown() {
    let here = holding(["tea"]).await;
    let longest = format!("{}tea", " ".repeat((1 << 20) - 3));
    assert_eq!(recalled(&here, &longest).await, ["tea"]);
    let error = here.recall(longest + "s").await.unwrap_err();
    assert!(matches!(error, MemoryError::QueryTooLong { bytes: 1_048_577, .. }));
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(!format!("{:?}", Query::new("secret")).contains("secret"));
}

#[tokio::test]
async fn expiry_follows_the_clock_both_ways() {
    let clock = Clock::new();
    let here = at(&clock.memory(InMemory::new()), "acme");
    here.remember_all([Record::new("tea today").expires_at(day(1)), Record::new("tea always")])
        .await
        .unwrap();
    for (days, visible) in [(0, 2), (1, 1), (0, 2), (2, 1)] {
        clock.set(day(days));
        assert_eq!(recalled(&here, "tea").await.len(), visible);
        assert_eq!(here.standing(9).await.unwrap().passages().len(), visible);
    }
}

#[tokio::test]
async fn standing_is_the_nearest_scope_first_and_then_the_newest() {
    let memory = Memory::new(InMemory::new());
    let written = [
        ("t", "root", 9),
        ("t/u", "new", 5),
        ("t/u", "old", 1),
        ("t/u", "later", 5),
        ("t/v", "sibling", 9),
        ("t/u/s", "child", 9),
    ];
    for (scope, text, days) in written {
        at(&memory, scope).remember(Record::new(text).recorded_at(day(days))).await.unwrap();
    }
    let all = ["later", "new", "old", "root"];
    for limit in [0, 1, 3, 4, usize::MAX] {
        assert_eq!(texts(&at(&memory, "t/u").standing(limit).await.unwrap()), all[..limit.min(4)]);
    }
}

#[tokio::test]
async fn a_very_deep_scope_sees_its_root() {
    let memory = Memory::<V1>::new(InMemory::new());
    let deep = Scope::from_levels(std::iter::repeat_n(("k", "i"), 5_000)).unwrap();
    memory.at(&deep.ancestor(1).unwrap()).remember("tea").await.unwrap();
    let here = memory.at(&deep);
    let recall = tokio::spawn(async move { here.recall("tea").await }).await.unwrap().unwrap();
    assert_eq!(recall.passages()[0].distance(), Some(4_999));
}
