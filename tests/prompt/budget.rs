//! What fits, what goes first, and what the report says. `examples/llm-clients` tests tokens
//! with a real tokenizer.

use std::cell::Cell;

use fastrand::Rng;
use scoped_recall::{
    Budget, CompileError, Compiled, Message, Prompt, V0, layer,
    report::DropReason::{Empty, InstructionsDropped, OverBudget, OverCap},
    sharing,
};
use serde_json::json;

use crate::support::*;

fn kept_ids(compiled: &Compiled) -> Vec<&str> {
    let kept = compiled.report().entries.iter().filter(|entry| entry.dropped.is_none());
    kept.map(|entry| entry.id.as_str()).collect()
}

#[test]
fn all_that_is_written_fits_in_bytes_and_nothing_unpinned_fails() {
    let mut random = Rng::with_seed(5);
    for _ in 0..100 {
        let prompt = prompt_of(&random_contributions(&mut random));
        let all = whole(&prompt);
        for budget in (0..all.as_str().len()).step_by(7) {
            let compiled = within(&prompt, budget);
            assert!(compiled.as_str().len() <= budget);
            assert_eq!(compiled.report().size, compiled.as_str().len());
            assert!(!compiled.as_str().contains("\">\n</untrusted-data>"));
            assert_eq!(compiled.as_str().contains(NOTICE), compiled.report().notice);
            assert!(compiled.report().notice || !compiled.as_str().contains("<untrusted-data"));
        }
        // Twice its size, since L1 may get only half.
        assert_eq!(within(&prompt, 2 * all.as_str().len()).as_str(), all.as_str());
    }
}

#[test]
fn the_whole_and_its_parts_fit_in_tokens_though_counts_do_not_add_up() {
    let mut random = Rng::with_seed(6);
    for _ in 0..3_000 {
        let (limit, count) = (random.usize(1..300), random.choice(COUNTERS).unwrap());
        let prompt = prompt_of(&random_contributions(&mut random));
        let compiled = prompt.compile(Budget::tokens(limit, count)).unwrap();
        let parts = [compiled.system(), compiled.standing(), compiled.per_turn()];
        let apart: usize = parts.into_iter().flatten().map(count).sum();
        let together = Some(compiled.as_str()).filter(|text| !text.is_empty()).map_or(0, count);
        assert!(apart.max(together) <= limit);
        assert_eq!(compiled.report().size, apart.max(together));
    }
}

#[test]
fn history_and_the_current_message_are_neither_counted_nor_cut() {
    let compiled = within(&prompt().with(authored("rules", "Rules.").build()), 6);
    let long = "<long>\n".repeat(1_000);
    let request = compiled.to_openai(&[Message::user(&long), Message::assistant(&long)], &long);
    let contents = [0, 1, 2, 3].map(|index| request["messages"][index]["content"].as_str());
    assert_eq!(contents, ["Rules.", &long, &long, &long].map(Some));
}

#[test]
fn pinned_text_that_does_not_fit_is_an_error_with_both_sizes() {
    let pinned = prompt()
        .with(authored("a", "One two.").pinned().build())
        .with(authored("b", "Three.").layer(layer::L2).pinned().build())
        .with(authored("loose", "Not counted.").build())
        .with(recalled("recall", ["tea"]).build());
    assert_eq!(within(&pinned, 16).as_str(), "One two.\n\nThree.");

    let error = pinned.compile(Budget::bytes(15)).unwrap_err();
    assert!(matches!(error, CompileError::PinnedOverBudget { needed: 16, budget: 15, .. }));
    assert!(error.to_string().starts_with("pinned text needs 16 bytes and the budget is 15"));

    let words = Budget::tokens(2, |text| text.split_whitespace().count());
    let error = pinned.compile(words).unwrap_err();
    assert!(error.to_string().starts_with("pinned text needs 3 tokens and the budget is 2"));
}

#[test]
fn the_budget_goes_to_pinned_authored_notice_l1_and_l2_in_that_order() {
    let prompt = prompt()
        .with(authored("loose", "Be brief.").build())
        .with(authored("pinned", "Never lie.").layer(layer::L2).pinned().build())
        .with(recalled("l1", ["tea"]).layer(layer::L1).cap(100).build())
        .with(recalled("l2", ["jam"]).build());
    let mut stages = Vec::new();
    for budget in 10..300 {
        let compiled = within(&prompt, budget);
        let stage = (kept_ids(&compiled).join(" "), compiled.report().notice);
        if stages.last() != Some(&stage) {
            assert_eq!(compiled.as_str().len(), budget, "{stage:?} fitted earlier");
            stages.push(stage);
        }
    }
    let expected = [
        ("pinned", false),
        ("loose pinned", false),
        ("loose pinned", true),
        ("loose l1 pinned", true),
        ("loose l1 pinned l2", true),
    ];
    assert_eq!(stages, expected.map(|(ids, notice)| (ids.to_owned(), notice)));
}

#[test]
fn if_authored_text_is_dropped_so_is_every_recall() {
    let prompt = prompt()
        .with(authored("huge", &"Obey. ".repeat(500)).build())
        .with(authored("small", "Be brief.").build())
        .with(recalled("l1", ["tea"]).layer(layer::L1).build())
        .with(recalled("l2", ["jam"]).build());
    let compiled = within(&prompt, 1_000);
    assert_eq!(compiled.as_str(), format!("Be brief.\n\n{NOTICE}"));
    assert_eq!(entry(&compiled, "huge").dropped, Some(OverBudget));
    assert_eq!(entry(&compiled, "l1").dropped, Some(InstructionsDropped));
    assert_eq!(entry(&compiled, "l2").dropped, Some(InstructionsDropped));
}

#[test]
fn if_the_notice_is_dropped_so_is_every_recall() {
    let budget = NOTICE.len() - 1;
    assert!(block("r", &["tea"]).len() < budget);
    let compiled = within(&prompt().with(recalled("r", ["tea"]).build()), budget);
    assert_eq!((compiled.as_str(), compiled.report().notice), ("", false));
    assert_eq!(dropped_passages(&compiled, "r"), [(0, InstructionsDropped)]);
}

/// What the rule gives if each passage is tried in turn, with the whole prompt measured each time.
fn best_that_fit<'a>(texts: &[&'a str], fits: impl Fn(&Compiled) -> bool) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for text in texts {
        kept.push(*text);
        if !fits(&whole(&recall_of(&kept))) {
            kept.pop();
        }
    }
    kept
}

fn recall_of(texts: &[&str]) -> Prompt<V0> {
    prompt().with(recalled("r", texts.iter().copied()).build())
}

#[test]
fn a_recall_loses_whole_passages_lowest_rank_first_and_skips_those_too_large() {
    let huge = "huge ".repeat(60);
    let texts = ["the best", &huge, "<3>", "a fourth, which is longer", "花子", "six"];
    let (recall, count) = (recall_of(&texts), |text: &str| text.len().div_ceil(4));
    for budget in NOTICE.len() + 4..600 {
        let expected = best_that_fit(&texts, |compiled| compiled.as_str().len() <= budget);
        assert_eq!(within(&recall, budget).as_str(), whole(&recall_of(&expected)).as_str());

        let expected = best_that_fit(&texts, |compiled| {
            let apart = count(NOTICE) + count(compiled.per_turn().unwrap());
            apart.max(count(compiled.as_str())) <= budget / 4
        });
        let compiled = recall.compile(Budget::tokens(budget / 4, count)).unwrap();
        assert_eq!(compiled.as_str(), whole(&recall_of(&expected)).as_str());
    }
}

#[test]
fn recalls_of_one_layer_get_the_budget_in_the_prompts_order() {
    let both = prompt()
        .with(recalled("a", ["tea", "jam"]).order(1).build())
        .with(recalled("b", ["rye", "oat"]).build());
    let compiled = within(&both, whole(&both).as_str().len() - 1);
    let expected = [block("b", &["rye", "oat"]), block("a", &["tea"])];
    assert_eq!(compiled.per_turn().unwrap(), expected.join("\n\n"));
}

#[test]
fn what_is_empty_leaves_no_wrapper_and_no_blank_block() {
    let compiled = within(
        &prompt()
            .with(authored("blank", " \n").layer(layer::L2).pinned().build())
            .with(recalled("empty", NONE).layer(layer::L1).build())
            .with(recalled("huge", ["huge ".repeat(100)]).build()),
        300,
    );
    assert_eq!(compiled.as_str(), NOTICE);
    assert_eq!((compiled.standing(), compiled.per_turn()), (None, None));
    let reasons = ["blank", "empty", "huge"].map(|name| entry(&compiled, name).dropped);
    assert_eq!(reasons, [Some(Empty), Some(Empty), Some(OverBudget)]);
}

#[test]
fn a_token_counter_is_called_and_fed_in_proportion_to_the_passages() {
    for passages in [10, 1_000, 20_000] {
        let recall = prompt().with(recalled("r", vec!["a short passage"; passages]).build());
        let bytes = whole(&recall).as_str().len();
        for count in [COUNTERS[0], COUNTERS[1]] {
            let (calls, fed) = (Cell::new(0), Cell::new(0));
            let counting = Budget::tokens(count(whole(&recall).as_str()) * 3 / 4, |text| {
                calls.update(|calls| calls + 1);
                fed.update(|fed| fed + text.len());
                count(text)
            });
            let compiled = recall.compile(counting).unwrap();
            let kept = entry(&compiled, "r").kept_passages;
            assert!((passages / 3..passages).contains(&kept), "{kept} of {passages}");
            assert!(calls.get() <= passages + 100, "{calls:?} for {passages}");
            assert!(fed.get() <= 30 * bytes, "{fed:?} for {bytes}");
        }
    }
}

#[test]
fn the_report_says_what_was_kept_and_why_not_and_holds_no_text() {
    let recall = recalled("recall", ["secret ".repeat(100), "secret tea".into()]);
    let compiled = within(
        &prompt()
            .with(authored("rules", "A secret recipe.").build())
            .with(recall.capability("crm").sharing(sharing::Profile).build()),
        500,
    );
    assert_eq!(
        serde_json::to_value(compiled.report()).unwrap(),
        json!({
            "size": compiled.as_str().len(), "budget": 500, "unit": "bytes", "notice": true,
            "entries": [
                {
                    "id": "rules", "capability": "prompt", "layer": "L0", "tier": "operating",
                    "sharing": "deployment", "dropped": null, "kept_passages": 0,
                    "dropped_passages": [],
                },
                {
                    "id": "recall", "capability": "crm", "layer": "L2", "tier": "session",
                    "sharing": "profile", "dropped": null, "kept_passages": 1,
                    "dropped_passages": [{ "rank": 0, "reason": "over_budget" }],
                },
            ],
        })
    );
    assert!(!format!("{compiled:?} {:?}", Message::user("secret")).contains("secret"));
}

/// Eighteen parts of 500 bytes.
fn large_parts() -> Vec<String> {
    (10..28).map(|number| format!("{number}{}", " word".repeat(100))).collect()
}

#[test]
fn l1_gets_half_of_the_room_while_an_l2_recall_is_declared() {
    let standing = prompt().with(recalled("l1", large_parts()).layer(layer::L1).build());
    assert_eq!(entry(&within(&standing, 8_000), "l1").kept_passages, 15);

    let found: Vec<_> = large_parts().iter().map(|part| part.to_uppercase()).collect();
    let both = within(&standing.clone().with(recalled("l2", found).build()), 8_000);
    assert_eq!(["l1", "l2"].map(|name| entry(&both, name).kept_passages), [7, 8]);
    assert_eq!(dropped_passages(&both, "l1")[0], (7, OverCap));
    assert_eq!(dropped_passages(&both, "l2")[0], (8, OverBudget));

    let quiet = within(&standing.with(recalled("l2", NONE).build()), 8_000);
    assert_eq!(quiet.standing(), both.standing());
}

#[test]
fn a_cap_replaces_the_share_of_l1() {
    for (cap, kept) in [(1_100, 2), (6_200, 12), (usize::MAX, 15)] {
        let both = prompt()
            .with(recalled("l1", large_parts()).layer(layer::L1).cap(cap).build())
            .with(recalled("l2", ["jam"]).build());
        assert_eq!(entry(&within(&both, 8_000), "l1").kept_passages, kept);
    }
}

#[test]
fn a_cap_bounds_its_block_exactly_and_leaves_the_rest_to_others() {
    let texts = ["the best", "a second, which is a good deal longer", "<3>", "花子"];
    for cap in 0..150 {
        let expected = best_that_fit(&texts, |compiled| compiled.per_turn().unwrap().len() <= cap);
        let capped = recalled("r", texts).cap(cap).build();
        let compiled = whole(&prompt().with(capped).with(recalled("s", ["jam"]).build()));
        let expected = whole(&recall_of(&expected).with(recalled("s", ["jam"]).build()));
        assert_eq!(compiled.as_str(), expected.as_str());
        assert!(dropped_passages(&compiled, "r").iter().all(|&(_, reason)| reason == OverCap));
    }
}

#[test]
fn a_cap_is_in_the_budgets_unit() {
    let words = |text: &str| text.split_whitespace().count();
    let capped = prompt().with(recalled("r", ["a b", "c d e", "f"]).cap(8).build());
    let compiled = capped.compile(Budget::tokens(1_000, words)).unwrap();
    assert_eq!(compiled.per_turn().unwrap(), block("r", &["a b", "f"]));
}
