//! A simulator of the providers' prompt caches, as their guides describe them. It calls no API.

use std::collections::HashSet;

use scoped_recall::{Compiled, Message, layer};

use crate::{
    support::*,
    wire::{Block, Kind, Shape, blocks_of},
};

/// Prices, as multiples of that of an uncached token. Both providers have the same.
const WRITE_PRICE: f64 = 1.25;
const READ_PRICE: f64 = 0.1;
const MIN_CACHED_TOKENS: usize = 1_024;
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Copy)]
enum Provider {
    Anthropic,
    OpenAi,
}

impl Provider {
    /// The blocks at whose ends it looks for a cached prefix, and those at whose ends it writes one.
    fn reads_and_writes(self, blocks: &[Block]) -> (Vec<usize>, Vec<usize>) {
        let marks = (0..blocks.len()).filter(|&index| blocks[index].marked);
        match self {
            // It takes four marks, and looks at 20 blocks for each, counting back from the mark.
            Self::Anthropic => {
                assert!(marks.clone().count() <= 4);
                (
                    marks.clone().flat_map(|mark| mark.saturating_sub(19)..=mark).collect(),
                    marks.collect(),
                )
            }
            // It looks at the latest 50 marks and nowhere else, and writes at the latest four.
            Self::OpenAi => {
                let marks = marks
                    .filter(|&mark| matches!(blocks[mark].kind, Kind::System | Kind::User))
                    .rev();
                (marks.clone().take(50).collect(), marks.take(4).collect())
            }
        }
    }
}

struct Cache {
    provider: Provider,
    prefixes: HashSet<Vec<(Kind, String, String)>>,
    paid: f64,
    uncached: f64,
}

impl Cache {
    fn bill(&mut self, blocks: &[Block]) {
        let prefix = |end: usize| {
            blocks[..=end]
                .iter()
                .map(|block| (block.kind, block.id.clone(), block.text.clone()))
                .collect::<Vec<_>>()
        };
        let tokens = |end: usize| {
            blocks[..=end].iter().map(|block| block.text.len()).sum::<usize>() / BYTES_PER_TOKEN
        };
        let (reads, mut writes) = self.provider.reads_and_writes(blocks);
        writes.retain(|&end| tokens(end) >= MIN_CACHED_TOKENS);

        let hits = reads.into_iter().filter(|&end| self.prefixes.contains(&prefix(end)));
        let read = hits.max().map_or(0, tokens);
        let cached = writes.iter().map(|&end| tokens(end)).fold(read, usize::max);
        let all = tokens(blocks.len() - 1);
        self.prefixes.extend(writes.into_iter().map(prefix));
        self.paid +=
            READ_PRICE * read as f64 + WRITE_PRICE * (cached - read) as f64 + (all - cached) as f64;
        self.uncached += all as f64;
    }
}

/// A text of about `tokens` tokens that starts with `label`.
fn text(label: &str, tokens: usize) -> String {
    label.to_owned() + &" foo".repeat(tokens)
}

/// The cost of 20 turns as a share of the uncached cost. Each has a recall of its own, and every
/// fourth has a round of two tool calls, which is a second request.
fn cost(provider: Provider, shape: Shape, rules_tokens: usize, keeps_history: bool) -> f64 {
    let mut cache = Cache { provider, prefixes: HashSet::new(), paid: 0.0, uncached: 0.0 };
    let mut history = Vec::new();
    for turn in 0..20 {
        let compiled = whole(
            &prompt()
                .with(authored("rules", &text("Rules", rules_tokens)).build())
                .with(recalled("profile", [text("profile", 200)]).layer(layer::L1).build())
                .with(recalled("turn", [text(&format!("recall {turn}"), 300)]).build()),
        );
        let question = text(&format!("question {turn}"), 40);
        let mut blocks = blocks_of(&shape(&compiled, &history, &question));
        cache.bill(&blocks);

        history.push(Message::user(question));
        if turn % 4 == 3 {
            let calls = ["a", "b"].map(|name| call(&format!("{name}{turn}"), "weather"));
            let results =
                calls.each_ref().map(|call| Message::tool_result(call.id(), text("rain", 100)));
            // The caller's client appends the round to the request, with no marks.
            blocks.push(Block {
                kind: Kind::Result,
                text: text("round", 210),
                id: String::new(),
                marked: false,
            });
            cache.bill(&blocks);
            history.push(Message::assistant_with_calls("", calls));
            history.extend(results);
        }
        history.push(Message::assistant(text(&format!("answer {turn}"), 150)));
        if !keeps_history {
            history.clear();
        }
    }
    cache.paid / cache.uncached
}

#[test]
fn twenty_turns_cost_at_most_35_percent_of_uncached() {
    let shapes: [(_, _, Shape); 3] = [
        ("to_anthropic", Provider::Anthropic, Compiled::to_anthropic),
        ("to_openai_with_cache_marks", Provider::OpenAi, Compiled::to_openai_with_cache_marks),
        (
            "to_openai_responses_with_cache_marks",
            Provider::OpenAi,
            Compiled::to_openai_responses_with_cache_marks,
        ),
    ];
    for (name, provider, shape) in shapes {
        let cost = cost(provider, shape, 1_500, true);
        println!("{name}: {cost:.2}");
        assert!(cost <= 0.35, "{name} costs {cost}");
    }
}

#[test]
fn nothing_is_saved_without_marks_or_below_the_minimum() {
    assert_eq!(cost(Provider::OpenAi, Compiled::to_openai, 1_500, true), 1.0);
    assert_eq!(cost(Provider::Anthropic, Compiled::to_anthropic, 50, false), 1.0);
}
