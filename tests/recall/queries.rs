//! Limits, filters, expiry and `standing`.

use scoped_recall::{
    Budget, ErrorKind, InMemory, Memory, MemoryError, Message, Passage, Query, Record, Scope, V1,
};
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

#[tokio::test]
async fn copies_of_a_text_are_one_passage_with_the_best_rank_and_the_newest_date() {
    let memory = Memory::new(InMemory::new());
    for (scope, text, days) in [
        ("t/u/s", "Likes  green tea", 1),
        ("t", "likes green tea.", 3),
        ("t/u", "LIKES GREEN TEA", 2),
    ] {
        at(&memory, scope).remember(Record::new(text).recorded_at(day(days))).await.unwrap();
    }
    let here = at(&memory, "t/u/s");
    here.remember(Record::new("Likes green tea a lot?").recorded_at(day(0))).await.unwrap();

    let all = here.recall(Query::new("tea").limit(2)).await.unwrap();
    assert_eq!(texts(&all), ["likes green tea.", "Likes green tea a lot?"]);
    let nearest =
        here.recall(Query::new("tea").filter(|hit| hit.distance() == Some(0))).await.unwrap();
    assert_eq!(texts(&nearest), ["Likes  green tea", "Likes green tea a lot?"]);
    assert_eq!(all.passages()[0].score(), nearest.passages()[0].score());
    assert_eq!(here.standing(9).await.unwrap().passages().len(), 2);
}

#[tokio::test]
async fn a_question_asked_ten_times_does_not_crowd_out_the_answer() {
    let here = holding(["The code of the side door is 4821"]).await;
    for name in 0..10 {
        here.conversation(name.to_string()).append([Message::user("Door code?")]).await.unwrap();
    }
    let found = recalled(&here, Query::new("door code").limit(2)).await;
    assert_eq!(found, ["Door code?", "The code of the side door is 4821"]);
    let recall = here.recall("door code").await.unwrap();
    let roles: Vec<_> = recall.passages().iter().map(Passage::role).collect();
    assert_eq!(roles, [Some(scoped_recall::Role::User), None]);
}

#[tokio::test]
async fn a_copy_from_the_time_that_a_query_names_beats_a_newer_one() {
    let copy = |days: u64| Record::new("Ran 5 km").episode(days.to_string()).recorded_at(day(days));
    let recall = holding([copy(40), copy(200)]).await.recall("runs in February").await.unwrap();
    assert_eq!(recall.passages()[0].recorded_at(), Some(day(40)));
}

#[tokio::test]
async fn between_has_its_start_and_not_its_end() {
    let here =
        holding((0..6).map(|days| Record::new(format!("tea {days}")).recorded_at(day(days)))).await;
    here.remember(Record::new("coffee").episode("menu").recorded_at(day(2))).await.unwrap();
    let between = |text: &str| Query::new(text).between(day(1), day(4));
    assert_eq!(recalled(&here, between("tea")).await, ["tea 3", "tea 2", "tea 1"]);
    assert_eq!(recalled(&here, between(" ")).await, ["tea 3", "coffee", "tea 2", "tea 1"]);
    let not_the_newest = between("").limit(1).filter(|hit| hit.recorded_at() != Some(day(3)));
    assert_eq!(recalled(&here, not_the_newest).await, ["coffee"]);
    assert_eq!(recalled(&here, Query::new("").between(day(4), day(1))).await, [""; 0]);
}

#[tokio::test]
async fn excluding_leaves_out_the_history_and_nothing_else() {
    let memory = Memory::new(InMemory::new());
    let (user, session) = (at(&memory, "t/u"), at(&memory, "t/u/s"));
    let early = format!("tea {}", "long ago ".repeat(40));
    let chat = user.conversation("c");
    chat.append([Message::user(&early), Message::assistant("tea noted")]).await.unwrap();
    chat.append([Message::user("tea now"), Message::assistant("tea coming")]).await.unwrap();
    let history = chat.history(Budget::bytes(200)).await.unwrap();
    assert_eq!(history.len(), 2);

    // These have the name and the orders of the history's messages.
    let namesakes = |label| (0..4).map(move |order| format!("tea {label} {order}"));
    session.conversation("c").append(namesakes("message").map(Message::user)).await.unwrap();
    user.remember_all(namesakes("part").map(|text| Record::new(text).episode("c"))).await.unwrap();

    let query = Query::new("tea").limit(99);
    let mut expected = recalled(&session, query.clone()).await;
    expected.retain(|text| text != "tea now" && text != "tea coming");
    assert_eq!(expected.len(), 10);
    assert_eq!(recalled(&session, query.excluding(&history)).await, expected);
}

#[tokio::test]
async fn a_history_of_another_scope_is_refused_even_if_it_is_empty() {
    let memory = Memory::new(InMemory::new());
    let history =
        at(&memory, "t/alice").conversation("c").history(Budget::bytes(200)).await.unwrap();
    let error =
        at(&memory, "t/bob").recall(Query::new("tea").excluding(&history)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Forbidden);
    assert!(!error.to_string().contains("alice"), "{error}");
}
