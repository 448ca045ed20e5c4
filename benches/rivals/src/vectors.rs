//! Recall by vector, against a flat scan of `f32` values, and how much it misses.

use std::time::Instant;

use fastrand::Rng;
use scoped_recall::{Handle, Memory, Query, Record, V0};

use crate::Result;
use crate::corpus::Corpus;
use crate::database::at;
use crate::ours::{LARGE, Ours, wait};
use crate::timing::Times;

pub(crate) const DIMENSIONS: usize = 384;
pub(crate) type Vector = [f32; DIMENSIONS];

/// The numbers of the stored vectors that are nearest to a query, the nearest first.
pub(crate) type Search<'a> = &'a dyn Fn(&Vector) -> Result<Vec<usize>>;

/// A name, a search for the top ten, and the exhaustive search that it stands in for.
pub(crate) type Searcher<'a> = (&'a str, Search<'a>, Search<'a>);

/// With a limit this high, a recall compares every vector in full.
const EXHAUSTIVE: usize = 1_000;

/// Made-up vectors of unit length. As a sentence model's do, they share a direction and gather
/// around topics.
pub(crate) struct Vectors {
    pub(crate) stored: Vec<Vector>,
    queries: Vec<Vector>,
}

impl Vectors {
    pub(crate) fn made_up() -> Self {
        let mut rng = Rng::with_seed(4);
        let shared = near(&[0.0; DIMENSIONS], 1.0, &mut rng);
        let topics: Vec<_> = (0..200).map(|_| near(&shared, 2.0, &mut rng)).collect();
        let stored: Vec<_> =
            (0..LARGE).map(|_| near(&topics[rng.usize(..topics.len())], 1.2, &mut rng)).collect();
        let queries = (0..200).map(|_| near(&stored[rng.usize(..LARGE)], 1.2, &mut rng)).collect();
        Self { stored, queries }
    }

    /// Stores them in a scope, and prints what that and its first recall took.
    pub(crate) fn remember(&self, memory: &Memory<V0>, corpus: &Corpus) -> Result<Handle<V0>> {
        let (here, start) = (at(memory, "vectors")?, Instant::now());
        let records =
            corpus.turns(0).zip(self.stored.iter().enumerate()).map(|(turn, (id, vector))| {
                Record::new(format!("{} {id}", turn.text)).id(id.to_string()).vector("m", *vector)
            });
        wait(here.remember_all(records))?;
        let (written, start) = (start.elapsed(), Instant::now());
        recall(&here, &self.queries[0], 10)?;
        println!(
            "  scoped-recall: written in {written:.1?}, loaded in {:.1?}, {} MB in the cache",
            start.elapsed(),
            memory.cache_stats().bytes / 1_000_000
        );
        Ok(here)
    }

    pub(crate) fn flat_scan(&self, query: &Vector) -> Vec<usize> {
        let mut best = Vec::<(f32, usize)>::with_capacity(11);
        for (number, vector) in self.stored.iter().enumerate() {
            let cosine = dot(query, vector);
            if best.len() < 10 || cosine > best[9].0 {
                best.insert(best.partition_point(|other| other.0 >= cosine), (cosine, number));
                best.truncate(10);
            }
        }
        best.into_iter().map(|(_, number)| number).collect()
    }

    /// Prints each searcher's times, and how much of the exhaustive top three and ten it found.
    pub(crate) fn race(&self, searchers: &[Searcher<'_>]) -> Result {
        let mut results: Vec<_> = searchers.iter().map(|_| (Times::default(), [0, 0])).collect();
        for queries in self.queries.chunks(20) {
            for ((_, search, exhaustive), (times, found)) in searchers.iter().zip(&mut results) {
                let truths = queries.iter().map(exhaustive).collect::<Result<Vec<_>>>()?;
                for (query, truth) in queries.iter().zip(truths) {
                    let answer = times.time(|| search(query))?;
                    let among =
                        |top| truth.iter().take(top).filter(|it| answer.contains(it)).count();
                    *found = [found[0] + among(3), found[1] + among(10)];
                }
            }
        }
        for ((name, ..), (times, [three, ten])) in searchers.iter().zip(&results) {
            let share = |found: usize, top| 100.0 * found as f64 / (top * times.count()) as f64;
            println!(
                "  {name}: {times}, {:.2}x the time, {:.1}% of the top three, {:.1}% of the top ten",
                times.median() / results[0].0.median(),
                share(*three, 3),
                share(*ten, 10)
            );
        }
        Ok(())
    }
}

pub(crate) fn exhaustive_recall(here: &Handle<V0>, query: &Vector) -> Result<Vec<usize>> {
    recall(here, query, EXHAUSTIVE)
}

pub(crate) fn recall(here: &Handle<V0>, query: &Vector, limit: usize) -> Result<Vec<usize>> {
    let recall = wait(here.recall(Query::new("").vector("m", *query).limit(limit)))?;
    recall.passages().iter().map(|passage| Ok(passage.id().ok_or("no id")?.parse()?)).collect()
}

pub(crate) fn against_a_flat_scan(corpus: &Corpus) -> Result {
    println!("Recall by vector among 100,000 of 384 values, SQLite");
    let (vectors, ours) = (Vectors::made_up(), Ours::empty()?);
    let here = vectors.remember(&ours.memory, corpus)?;
    let flat_scan = |query: &Vector| Ok(vectors.flat_scan(query));
    vectors.race(&[
        ("scoped-recall", &|query| recall(&here, query, 10), &|query| {
            exhaustive_recall(&here, query)
        }),
        ("a flat scan", &flat_scan, &flat_scan),
    ])
}

/// A unit vector, from `center` and random noise of the length `distance`.
fn near(center: &Vector, distance: f32, rng: &mut Rng) -> Vector {
    let scaled = |vector: Vector, length: f32| {
        let scale = length / dot(&vector, &vector).sqrt();
        vector.map(|value| value * scale)
    };
    let noise = scaled(std::array::from_fn(|_| rng.f32() + rng.f32() + rng.f32() - 1.5), distance);
    scaled(std::array::from_fn(|index| center[index] + noise[index]), 1.0)
}

/// With 16 separate sums, so that the compiler uses vector instructions.
fn dot(a: &Vector, b: &Vector) -> f32 {
    let mut sums = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}
