//! What stands where.

use fastrand::Rng;
use scoped_recall::{
    Budget, CompileError, Compiled, Passage,
    compiler::Placement::{PerTurn, Standing, System},
    layer,
    report::DropReason::Duplicate,
    tier,
};

use crate::support::*;

#[test]
fn layers_stand_in_order_and_recalls_stay_out_of_the_system_prompt() {
    let compiled = whole(
        &prompt()
            .with(recalled("a", ["this turn"]).build())
            .with(authored("b", "Today is Monday.").layer(layer::L2).build())
            .with(recalled("c", ["standing"]).layer(layer::L1).order(-9).build())
            .with(authored("d", "Be brief.").layer(layer::L1).build())
            .with(authored("e", "You plan meals.").build()),
    );
    let system = format!("You plan meals.\n\nBe brief.\n\n{NOTICE}");
    let standing = block("c", &["standing"]);
    let per_turn = format!("Today is Monday.\n\n{}", block("a", &["this turn"]));
    assert_eq!(compiled.system(), Some(&*system));
    assert_eq!(compiled.standing(), Some(&*standing));
    assert_eq!(compiled.per_turn(), Some(&*per_turn));
    assert_eq!(compiled.as_str(), [system, standing, per_turn].join("\n\n"));
}

#[test]
fn a_layer_is_ordered_by_tier_then_order_then_id() {
    let compiled = whole(
        &prompt()
            .with(authored("a", "4").order(1).build())
            .with(authored("c", "3").build())
            .with(authored("b", "2").build())
            .with(authored("y", "1").order(-1).build())
            .with(authored("z", "0").tier(tier::Platform).order(9).build())
            .with(recalled("m", ["session"]).order(-9).build())
            .with(recalled("n", ["profile"]).tier(tier::Profile).build()),
    );
    assert_eq!(compiled.system().unwrap(), format!("0\n\n1\n\n2\n\n3\n\n4\n\n{NOTICE}"));
    let recalls = [block("n", &["profile"]), block("m", &["session"])];
    assert_eq!(compiled.per_turn().unwrap(), recalls.join("\n\n"));
}

#[test]
fn the_order_of_with_calls_changes_nothing_at_any_budget() {
    let mut random = Rng::with_seed(1);
    for _ in 0..500 {
        let mut contributions = random_contributions(&mut random);
        let budget = random.usize(..1_200);
        let first = within(&prompt_of(&contributions), budget);
        random.shuffle(&mut contributions);
        assert_eq!(within(&prompt_of(&contributions), budget), first);
    }
}

#[test]
fn two_contributions_with_one_id_are_an_error() {
    let twins = prompt()
        .with(authored("twin", "Rules.").build())
        .with(authored("other", "More.").layer(layer::L1).build())
        .with(recalled("twin", NONE).build());
    for budget in [0, usize::MAX] {
        let error = twins.compile(Budget::bytes(budget)).unwrap_err();
        assert!(matches!(&error, CompileError::DuplicateId { id, .. } if id.as_str() == "twin"));
        assert!(error.to_string().contains("`twin`"));
    }
}

#[test]
fn the_notice_ends_the_system_prompt_once_whenever_a_recall_is_declared() {
    let rules = prompt().with(authored("rules", "Rules.").build());
    assert_eq!(whole(&rules).as_str(), "Rules.");

    let empty = rules.with(recalled("empty", NONE).build());
    assert_eq!(whole(&empty).as_str(), format!("Rules.\n\n{NOTICE}"));

    let two = empty.clone().with(recalled("full", ["tea"]).layer(layer::L1).build());
    assert_eq!(whole(&two).system(), whole(&empty).system());

    let alone = whole(&prompt().with(recalled("empty", NONE).build()));
    assert_eq!(alone.system(), Some(NOTICE));
}

#[test]
fn nothing_before_the_last_mark_depends_on_the_l2_recall() {
    fn prefix(compiled: &Compiled) -> (Option<&str>, Option<&str>) {
        (compiled.system(), compiled.standing())
    }
    let mut random = Rng::with_seed(2);
    for _ in 0..1_000 {
        let rest = prompt_of(&random_contributions(&mut random));
        let turns = [random_passages(&mut random), Vec::new()]
            .map(|passages| rest.clone().with(recalled("turn", passages).build()));

        let bytes = random.usize(..1_200);
        assert_eq!(prefix(&within(&turns[0], bytes)), prefix(&within(&turns[1], bytes)));

        let tokens = Budget::tokens(bytes / 4, random.choice(COUNTERS).unwrap());
        let [one, other] = turns.map(|turn| turn.compile(tokens).unwrap());
        assert_eq!(prefix(&one), prefix(&other));
    }
}

#[test]
fn an_l2_passage_is_left_out_if_l1_kept_its_text_and_date() {
    let standing = [dated("tea", 1, 8), Passage::new("jam")];
    let per_turn = [
        dated("tea", 1, 20),
        dated("tea", 2, 8),
        Passage::new("tea"),
        Passage::new("jam").with_id("another"),
    ];
    let compiled = whole(
        &prompt()
            .with(recalled("profile", standing).layer(layer::L1).build())
            .with(recalled("turn", per_turn).build()),
    );
    assert_eq!(compiled.standing().unwrap(), block("profile", &["jam", "[1970-01-02] tea"]));
    assert_eq!(compiled.per_turn().unwrap(), block("turn", &["tea", "[1970-01-03] tea"]));
    assert_eq!(dropped_passages(&compiled, "turn"), [(0, Duplicate), (3, Duplicate)]);
}

#[test]
fn an_l2_passage_stays_if_its_twin_on_l1_was_dropped() {
    // With its long id, only the L1 block is too large.
    let both = prompt()
        .with(recalled(&"long".repeat(50), ["tea"]).layer(layer::L1).build())
        .with(recalled("turn", ["tea"]).build());
    let compiled = within(&both, 200);
    assert_eq!(compiled.standing(), None);
    assert_eq!(compiled.per_turn().unwrap(), block("turn", &["tea"]));
}

#[test]
fn a_recall_is_cut_by_rank_and_written_oldest_first() {
    let ranked = [dated("no, Berlin", 5, 11), dated("Ship to Paris", 5, 10), dated("tea", 1, 0)];
    let recall = prompt().with(recalled("r", ranked).build());
    let lines = ["[1970-01-02] tea", "[1970-01-06] Ship to Paris", "[1970-01-06] no, Berlin"];
    assert_eq!(whole(&recall).per_turn().unwrap(), block("r", &lines));
    let cut = within(&recall, whole(&recall).as_str().len() - 1);
    assert_eq!(cut.per_turn().unwrap(), block("r", &lines[1..]));
}

#[test]
fn the_passages_of_an_episode_keep_its_order_whatever_their_dates() {
    let ranked = [
        dated("end", 1, 0).in_document("x", 3),
        dated("answer", 2, 0).in_conversation("x", 2),
        dated("edited start", 3, 0).in_document("x", 1),
        dated("question", 2, 0).in_conversation("x", 1),
    ];
    let lines = [
        "[1970-01-04] edited start",
        "[1970-01-03] question",
        "[1970-01-03] answer",
        "[1970-01-02] end",
    ];
    let compiled = whole(&prompt().with(recalled("r", ranked).build()));
    assert_eq!(compiled.per_turn().unwrap(), block("r", &lines));
}

#[test]
fn dates_follow_the_users_offset_also_in_a_sub_agent() {
    // 22:00 UTC on 15 April 2024 is 06:00 on the 16th in Singapore.
    let recall = prompt().with(recalled("r", [dated("tea", 19_828, 22)]).build());
    let singapore = recall.clone().utc_offset_seconds(8 * 3_600);
    let shown = |prompt| whole(prompt).per_turn().unwrap().to_owned();
    assert_eq!(shown(&recall), block("r", &["[2024-04-15] tea"]));
    assert_eq!(shown(&singapore), block("r", &["[2024-04-16] tea"]));
    assert_eq!(shown(&singapore.sub_agent(&alice()).unwrap()), shown(&singapore));
}

#[test]
fn resolve_gives_each_contribution_in_order_with_its_placement_and_key() {
    let all = [
        recalled("turn", ["jam"]).build(),
        authored("today", "Monday.").layer(layer::L2).build().for_version(),
        recalled("profile", ["tea"]).layer(layer::L1).build(),
        authored("rules", "Rules.").build().for_version(),
    ];
    let prompt = prompt_of(&all);
    let resolved = prompt.resolve().unwrap();
    let placed: Vec<_> =
        resolved.iter().map(|item| (item.spec().id.as_str(), item.placement())).collect();
    assert_eq!(
        placed,
        [("rules", System), ("profile", Standing), ("today", PerTurn), ("turn", PerTurn)]
    );
    for (item, contribution) in resolved.iter().rev().zip(&all) {
        assert_eq!(item.content(), &contribution.read(&alice(), 0).unwrap());
        assert_eq!(item.cache_key(), contribution.cache_key(&alice(), 0).unwrap());
    }
    assert_eq!(whole(&prompt).scope(), alice().into());
}
