//! Times the prompt compiler on a usual turn, and as its input grows.
//!
//!     cargo run --release -p contract-bench --bin prompt -- [MEMORIES.jsonl]
//!
//! A file adds a row for its own passages: the `text` of each line.

use std::{
    cell::Cell,
    env,
    error::Error,
    fs,
    time::{Duration, UNIX_EPOCH},
};

use contract_bench::{job, passages, race};
use scoped_recall::{
    Budget, Compiled, Contribution, HydratedSource, Passage, Prompt, V0, contribution_id, layer,
    scope,
};

const RULES: &str = "You are the assistant of a small company. Answer briefly and plainly, use \
                     what you remember of the user where it helps, and say so when you do not know.";

/// Different turns, so that the processor cannot learn one by heart.
const TURNS: usize = 500;

fn main() -> Result<(), Box<dyn Error>> {
    let mut corpora =
        vec![("English", passages::english(TURNS * 10)), ("CJK", passages::cjk(TURNS * 10))];
    if let Some(path) = env::args().nth(1) {
        corpora.push(("file", read_texts(&path).map_err(|error| format!("{path}: {error}"))?));
    }
    println!("Rules and ten dated passages, ns.\n");
    println!("| text | bytes | one recall | on L1 and L2, cited |");
    println!("|---|--:|--:|--:|");
    for (name, texts) in &corpora {
        usual_turn(name, texts);
    }
    println!("\nGrowth, ns per passage.\n");
    println!("| passages | all fit | half fit | on L1 and L2 | half fit, tokens | counter calls |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for count in [10, 1_000, 30_000] {
        growth(count);
    }
    let [short, long] = [1_000, 1_000_000].map(brackets);
    println!("\nOne passage of brackets, ns per byte: {short:.1} at 1 kB, {long:.1} at 1 MB.");
    Ok(())
}

fn read_texts(path: &str) -> Result<Vec<String>, Box<dyn Error>> {
    let file = fs::read_to_string(path)?;
    let rows = serde_json::Deserializer::from_str(&file).into_iter::<serde_json::Value>();
    let texts: Vec<_> = rows
        .map(|row| Ok(row?["text"].as_str().ok_or("a row has no `text`")?.to_owned()))
        .collect::<Result<_, Box<dyn Error>>>()?;
    if texts.len() < 10 { Err("fewer than ten rows".into()) } else { Ok(texts) }
}

fn recall(texts: &[String]) -> HydratedSource<V0> {
    let dated = texts.iter().map(|text| {
        let time = Duration::from_secs(fastrand::u64(1_600_000_000..1_800_000_000));
        Passage::new(text).with_recorded_at(UNIX_EPOCH + time)
    });
    HydratedSource::new(scope!("acme/alice/s1"), dated)
}

fn prompt(texts: &[String]) -> Prompt<V0> {
    Prompt::at(&scope!("acme/alice/s1"))
        .with(Contribution::authored(contribution_id!("rules"), RULES).pinned().build())
        .with(Contribution::recalled(contribution_id!("recall"), recall(texts)).build())
}

fn compile(prompt: &Prompt<V0>, budget: Budget<impl Fn(&str) -> usize>) -> Compiled {
    prompt.compile(budget).expect("the rules fit")
}

fn usual_turn(name: &str, texts: &[String]) {
    let turns = || texts.chunks_exact(10).take(TURNS);
    let single: Vec<_> = turns().map(prompt).collect();
    let with_profile = |turn: &[String]| {
        let profile = Contribution::recalled(contribution_id!("profile"), recall(&turn[..5]));
        prompt(&turn[5..]).with(profile.layer(layer::L1).cited().build())
    };
    let both: Vec<_> = turns().map(with_profile).collect();
    let bytes = RULES.len() + turns().flatten().map(String::len).sum::<usize>() / single.len();

    let all = |prompt| compile(prompt, Budget::bytes(usize::MAX));
    let [single, both] = race([job(&single, all), job(&both, all)]);
    println!("| {name} | {bytes} | {single:.0} | {both:.0} |");
}

/// Text that makes the escaper look ahead at every step.
fn brackets(bytes: usize) -> f64 {
    let hostile = [prompt(&["\n[1[unused[A~&".repeat(bytes / 14)])];
    let [nanos] = race([job(&hostile, |prompt| compile(prompt, Budget::bytes(usize::MAX)))]);
    nanos / bytes as f64
}

fn growth(count: usize) {
    let texts = passages::english(count);
    let single = [prompt(&texts)];
    let standing = Contribution::recalled(contribution_id!("profile"), recall(&texts));
    let both = [prompt(&texts).with(standing.layer(layer::L1).build())];
    let half = compile(&single[0], Budget::bytes(usize::MAX)).report().size / 2;

    // A counter that costs nothing, so that the time is the compiler's.
    let calls = Cell::new(0);
    let tokens = Budget::tokens(half / 4, |text: &str| {
        calls.set(calls.get() + 1);
        text.len().div_ceil(4)
    });
    compile(&single[0], tokens);
    let calls_of_one = calls.get();

    let [all, cut, deduplicated, counted] = race([
        job(&single, |prompt| compile(prompt, Budget::bytes(usize::MAX))),
        job(&single, |prompt| compile(prompt, Budget::bytes(half))),
        job(&both, |prompt| compile(prompt, Budget::bytes(usize::MAX))),
        job(&single, |prompt| compile(prompt, tokens)),
    ])
    .map(|nanos| nanos / count as f64);
    println!(
        "| {count} | {all:.0} | {cut:.0} | {:.0} | {counted:.0} | {calls_of_one} |",
        deduplicated / 2.0
    );
}
