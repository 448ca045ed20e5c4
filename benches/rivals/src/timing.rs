//! Contestants take turns, so that a noisy machine slows them alike.

use std::fmt;
use std::time::Instant;

use crate::Result;

/// Each turn is this many calls: enough that a contestant runs on its own CPU caches.
const TURN: usize = 200;

/// Times of one kind of call, in microseconds.
#[derive(Default)]
pub(crate) struct Times(Vec<f64>);

impl Times {
    pub(crate) fn time<T>(&mut self, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let answer = call()?;
        self.0.push(start.elapsed().as_secs_f64() * 1e6);
        Ok(answer)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        let mut times = self.0.clone();
        times.sort_by(f64::total_cmp);
        times[(times.len() * percent).div_ceil(100) - 1]
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "median {:.1} µs, p99 {:.1} µs", self.median(), self.percentile(99))
    }
}

/// Answers a tenant's question, and says how many bytes of text it returned.
pub(crate) type Contestant<'a> = (&'a str, &'a dyn Fn(usize, &str) -> Result<usize>);

/// Prints how long each contestant takes after a warm-up, and how the first compares.
pub(crate) fn race(
    title: &str,
    questions: &[(usize, &str)],
    contestants: &[Contestant<'_>],
) -> Result {
    for (_, answer) in contestants {
        questions.iter().try_for_each(|&(tenant, question)| answer(tenant, question).map(drop))?;
    }
    let mut results: Vec<_> = contestants.iter().map(|_| (Times::default(), 0)).collect();
    for turn in questions.chunks(TURN) {
        for ((_, answer), (times, bytes)) in contestants.iter().zip(&mut results) {
            for &(tenant, question) in turn {
                *bytes += times.time(|| answer(tenant, question))?;
            }
        }
    }
    println!("{title}");
    for ((name, _), (times, bytes)) in contestants.iter().zip(&results) {
        let ratio = times.median() / results[0].0.median();
        println!(
            "  {name}: {times}, {ratio:.2}x the time, {} bytes an answer",
            bytes / questions.len()
        );
    }
    Ok(())
}

/// Of some rounds that each measure two rates, the one with the median ratio.
pub(crate) fn median_round(
    rounds: usize,
    round: impl FnMut(usize) -> Result<(f64, f64)>,
) -> Result<(f64, f64)> {
    let mut rounds = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    Ok(rounds[rounds.len() / 2])
}
