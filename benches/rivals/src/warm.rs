//! Recall on SQLite when the scope's index is cached.

use std::sync::Barrier;
use std::time::Instant;

use crate::Result;
use crate::corpus::Corpus;
use crate::ours::{self, LARGE, Ours, TENANTS};
use crate::tantivy::Tantivy;
use crate::timing::{Times, median_round, race};

pub(crate) fn many_scopes(corpus: &Corpus) -> Result {
    let ours = Ours::with_tenants(corpus, TENANTS)?;
    let tantivy = Tantivy::new((0..TENANTS).map(|tenant| corpus.tenant(tenant)))?;
    against("Warm recall, 1,000 scopes", &corpus.questions(TENANTS, 10_000), &ours, &tantivy)
}

pub(crate) fn one_scope(corpus: &Corpus) -> Result {
    let ours = Ours::with_one_scope(corpus, LARGE)?;
    let tantivy = Tantivy::new([corpus.turns(0).take(LARGE).collect()].into_iter())?;
    against("Warm recall, one scope of 100,000", &corpus.mixed_questions(4_000), &ours, &tantivy)
}

pub(crate) fn with_a_typo(corpus: &Corpus) -> Result {
    let ours = Ours::with_one_scope(corpus, LARGE)?;
    let misspelt = |question: &str| {
        let word = longest_word(question);
        question.replacen(word, &transposed(word), 1)
    };
    race(
        "Warm recall with two letters of the longest word swapped, one scope of 100,000",
        &corpus.mixed_questions(1_000),
        &[
            ("no typo", &|_, question| ours.recall(0, question)),
            ("a typo", &|_, question| ours.recall(0, &misspelt(question))),
            ("that word alone", &|_, question| ours.recall(0, &transposed(longest_word(question)))),
        ],
    )
}

fn longest_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphabetic()).max_by_key(|word| word.len()).unwrap_or(text)
}

fn transposed(word: &str) -> String {
    let mut letters: Vec<_> = word.chars().collect();
    if let middle @ 1.. = letters.len() / 2 {
        letters.swap(middle - 1, middle);
    }
    letters.into_iter().collect()
}

fn against(title: &str, questions: &[(usize, &str)], ours: &Ours, tantivy: &Tantivy) -> Result {
    let recall = |tenant, question: &str| ours.recall(tenant, question);
    race(title, questions, &[("scoped-recall", &recall), ("tantivy", &tantivy.contestant())])
}

pub(crate) fn other_tenants(corpus: &Corpus) -> Result {
    let (few, many) = (Ours::with_tenants(corpus, 100)?, Ours::with_tenants(corpus, TENANTS)?);
    (0..TENANTS).try_for_each(|tenant| many.recall(tenant, "cached").map(drop))?;
    race(
        "Warm recall in the same 100 scopes",
        &corpus.questions(100, 10_000),
        &[
            ("alone", &|tenant, question| few.recall(tenant, question)),
            ("among 1,000", &|tenant, question| many.recall(tenant, question)),
        ],
    )
}

pub(crate) fn two_threads(corpus: &Corpus) -> Result {
    println!("Throughput of two threads against one");
    scale(
        "1,000 scopes",
        &Ours::with_tenants(corpus, TENANTS)?,
        &corpus.questions(TENANTS, 8_000),
    )?;
    scale(
        "one scope of 100,000",
        &Ours::with_one_scope(corpus, LARGE)?,
        &corpus.mixed_questions(2_000),
    )
}

fn scale(name: &str, ours: &Ours, questions: &[(usize, &str)]) -> Result {
    let per_second = |threads: usize| -> Result<f64> {
        let barrier = Barrier::new(threads);
        let share = |questions: &[(usize, &str)]| -> Result<f64> {
            barrier.wait();
            let start = Instant::now();
            questions
                .iter()
                .try_for_each(|&(tenant, question)| ours.recall(tenant, question).map(drop))?;
            Ok(start.elapsed().as_secs_f64())
        };
        let slowest = std::thread::scope(|scope| {
            let shares = questions.chunks(questions.len() / threads);
            let running: Vec<_> =
                shares.map(|questions| scope.spawn(|| share(questions))).collect();
            let mut ended =
                running.into_iter().map(|thread| thread.join().expect("no thread panics"));
            ended.try_fold(0.0, |slowest, seconds| seconds.map(|seconds| seconds.max(slowest)))
        })?;
        Ok(questions.len() as f64 / slowest)
    };
    per_second(2)?;
    let (one, two) = median_round(15, |_| Ok((per_second(1)?, per_second(2)?)))?;
    println!("  {name}: {two:.0} against {one:.0} a second, {:.2}x", two / one);
    Ok(())
}

pub(crate) fn after_a_write(corpus: &Corpus) -> Result {
    println!("Recall just after one write");
    for size in [20, 600, LARGE] {
        let ours = Ours::with_one_scope(corpus, size)?;
        let here = ours.memory.at(&ours::home(0)?);
        let (mut warm, mut after) = (Times::default(), Times::default());
        ours.recall(0, "cached")?;
        for (number, (mut turn, (_, question))) in
            corpus.turns(7).zip(corpus.questions(1, 1_000)).enumerate()
        {
            // After the first ten, each write replaces one of them, so that the scope keeps its size.
            turn.id = format!("new-{}", number % 10);
            ours::wait(here.remember(turn.record()))?;
            after.time(|| ours.recall(0, question))?;
            warm.time(|| ours.recall(0, question))?;
        }
        println!(
            "  {size} memories: {after}; warm {warm}; {:.1} µs more",
            after.median() - warm.median()
        );
    }
    Ok(())
}
