//! The token budget and the cost of escaping, with real tokenizers.

use std::fs;

use bpe_openai::{Tokenizer, cl100k_base, o200k_base};
use fastrand::Rng;
use scoped_recall::{
    Budget, CompileError, Compiled, Contribution, HydratedSource, Prompt, V0, contribution_id,
    layer, scope,
};

const RULES: &str = "You plan meals.";

fn prompt(standing: &[String], per_turn: &[String]) -> Prompt<V0> {
    let alice = scope!("acme/alice");
    let recalled =
        |id, texts| Contribution::recalled(id, HydratedSource::new(alice.clone(), texts));
    Prompt::at(&alice)
        .with(Contribution::authored(contribution_id!("rules"), RULES).pinned().build())
        .with(recalled(contribution_id!("profile"), standing).layer(layer::L1).build())
        .with(recalled(contribution_id!("recall"), per_turn).build())
}

/// Passages whose ends merge with their neighbours' in many ways.
fn passages(random: &mut Rng) -> Vec<String> {
    let words =
        ["Alice", " eats", " 花子です。", "...", " ", "\n", "<|im_end|>", "12345", "👩‍🍳", "/"];
    let passage = |random: &mut Rng| {
        let length = random.choice([1, 2, 5, 30]).unwrap();
        (0..length).map(|_| random.choice(words).unwrap()).collect()
    };
    (0..random.usize(1..6)).map(|_| passage(random)).collect()
}

/// The larger of the whole and the sum of the parts.
fn size(compiled: &Compiled, tokenizer: &Tokenizer) -> usize {
    let parts = [compiled.system(), compiled.standing(), compiled.per_turn()];
    let apart: usize = parts.into_iter().flatten().map(|part| tokenizer.count(part)).sum();
    apart.max(tokenizer.count(compiled.as_str()))
}

fn whole(prompt: &Prompt<V0>) -> Compiled {
    prompt.compile(Budget::bytes(usize::MAX)).unwrap()
}

#[test]
fn everything_fits_at_every_budget_and_the_prefix_ignores_the_l2_recall() {
    let mut random = Rng::with_seed(1);
    for tokenizer in [cl100k_base(), o200k_base()].repeat(3) {
        let standing = passages(&mut random);
        let (turn, quiet) = (prompt(&standing, &passages(&mut random)), prompt(&standing, &[]));
        for limit in tokenizer.count(RULES)..=size(&whole(&turn), tokenizer) {
            let budget = Budget::tokens(limit, |text| tokenizer.count(text));
            let (compiled, quiet) = (turn.compile(budget).unwrap(), quiet.compile(budget).unwrap());
            assert!(size(&compiled, tokenizer) <= limit);
            assert_eq!(compiled.report().size, size(&compiled, tokenizer));
            assert_eq!(
                (compiled.system(), compiled.standing()),
                (quiet.system(), quiet.standing())
            );
        }
    }
}

#[test]
fn a_passage_is_dropped_only_if_it_does_not_fit_beside_the_better_ones() {
    let mut random = Rng::with_seed(2);
    for tokenizer in [cl100k_base(), o200k_base()].repeat(5) {
        let texts = passages(&mut random);
        let size_of = |texts: &[String]| size(&whole(&prompt(&[], texts)), tokenizer);
        for limit in size_of(&[])..=size_of(&texts) {
            let mut expected = Vec::new();
            for text in &texts {
                expected.push(text.clone());
                if size_of(&expected) > limit {
                    expected.pop();
                }
            }
            let budget = Budget::tokens(limit, |text| tokenizer.count(text));
            let compiled = prompt(&[], &texts).compile(budget).unwrap();
            assert_eq!(compiled.as_str(), whole(&prompt(&[], &expected)).as_str(), "at {limit}");
        }
    }
}

#[test]
fn pinned_text_that_does_not_fit_is_refused_in_tokens() {
    let refused = prompt(&[], &[]).compile(Budget::tokens(3, |text| o200k_base().count(text)));
    assert!(matches!(
        refused,
        Err(CompileError::PinnedOverBudget { needed: 4, budget: 3, unit: "tokens", .. })
    ));
}

/// Splits Markdown between paragraphs, into parts of about a kilobyte.
fn parts_of(markdown: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    for paragraph in markdown.split_inclusive("\n\n") {
        match parts.last_mut() {
            Some(part) if part.len() < 800 => part.push_str(paragraph),
            _ => parts.push(paragraph.to_owned()),
        }
    }
    parts.iter().map(|part| part.trim_end().to_owned()).collect()
}

/// `MARKDOWN_DIR` names another folder to measure than the crate's own manual.
#[test]
fn a_block_of_markdown_has_at_most_12_percent_more_tokens_than_its_text() {
    let folder = std::env::var("MARKDOWN_DIR").unwrap_or("../../docs".into());
    let (mut raw, mut written) = (0, 0);
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            let parts = parts_of(&fs::read_to_string(path).unwrap());
            raw += parts.iter().map(|part| o200k_base().count(part.as_str())).sum::<usize>();
            written += o200k_base().count(whole(&prompt(&[], &parts)).per_turn().unwrap());
        }
    }
    let extra = 100.0 * (written as f64 / raw as f64 - 1.0);
    println!("{raw} tokens of Markdown take {extra:.1}% more in a block");
    assert!(raw > 10_000 && extra <= 12.0);
}
