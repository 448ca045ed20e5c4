//! A recall depends on the visible memories alone, bit for bit.

use fastrand::Rng;
use scoped_recall::{Handle, InMemory, Memory, Query, Record, V0};

use crate::{Clock, at, day, holding};

const VISIBLE: [&str; 3] = ["t", "t/u", "t/u/s"];
const INVISIBLE: [&str; 3] = ["t/v", "t/u/r", "other"];

/// A few words are frequent and most are rare.
fn words(rng: &mut Rng, most: usize) -> String {
    let words: Vec<_> =
        (0..rng.usize(1..=most)).map(|_| format!("w{}", 60_f32.powf(rng.f32()) as u32)).collect();
    // Forms of one word, a typo of them, two words run together, a negation and times.
    let endings =
        ["", " planet", " planetary", " plante", " w59w58", " not", " in February", " since March"];
    words.join(" ") + rng.choice(endings).unwrap()
}

fn vector(rng: &mut Rng) -> [f32; 3] {
    [(); 3].map(|()| rng.f32() - 0.5)
}

/// A memory as the test knows it.
struct Known {
    scope: &'static str,
    id: String,
    expiry: u64,
    episode: Option<u32>,
    record: Record,
}

impl Known {
    fn random(rng: &mut Rng, scope: &'static str, size: u32, today: u64) -> Self {
        let id = rng.u32(..size).to_string();
        let expiry = if rng.u8(..8) == 0 { today + rng.u64(1..4) } else { 9_999 };
        let mut record = Record::new(words(rng, 9))
            .id(&id)
            .recorded_at(day(rng.u64(..90)))
            .expires_at(day(expiry));
        let episode = (rng.u8(..4) > 0).then(|| rng.u32(..size / 30));
        if let Some(episode) = episode {
            record = record.episode(episode.to_string());
        }
        if rng.bool() {
            record = record.vector("m", vector(rng));
        }
        Self { scope, id, expiry, episode, record }
    }
}

async fn exactly(here: &Handle<V0>, query: Query) -> Vec<(String, usize, u32)> {
    let recall = here.recall(query).await.unwrap();
    let hits = recall.passages().iter();
    hits.map(|hit| {
        (hit.id().unwrap().to_owned(), hit.distance().unwrap(), hit.score().unwrap().to_bits())
    })
    .collect()
}

#[tokio::test]
async fn neither_history_nor_other_scopes_sway_a_recall() {
    live_through(150, 0, 1_500, 25).await;
}

/// Here ranking takes samples, and looks frequent words up for few memories.
#[tokio::test]
async fn nor_do_they_in_a_large_scope() {
    live_through(6_000, 6_000, 450, 150).await;
}

/// One memory lives through writes, expiry and other tenants. The other is given only the outcome.
async fn live_through(ids: u32, at_first: u32, steps: u32, between_checks: u32) {
    let (mut rng, clock) = (Rng::with_seed(1), Clock::new());
    let lived = clock.memory(InMemory::new());
    let first = |id: u32| {
        let new = Known::random(&mut rng, "t/u", ids, 0);
        Known { id: id.to_string(), record: new.record.id(id.to_string()), ..new }
    };
    let mut known: Vec<_> = (0..at_first).map(first).collect();
    fill(&lived, &known).await;
    let (mut today, mut hits) = (0, 0);

    for step in 0..steps {
        let scope = rng.choice(VISIBLE).unwrap();
        let new = Known::random(&mut rng, scope, ids, today);
        let place = known.iter().position(|old| (old.scope, &old.id) == (scope, &new.id));
        // A memory that moves to another episode goes to its end, so the test makes it a new one.
        let moves = place.is_some_and(|place| known[place].episode != new.episode);
        if moves || rng.u8(..4) == 0 {
            at(&lived, scope).forget(&new.id).await.unwrap();
            place.map(|place| known.remove(place));
        } else {
            at(&lived, scope).remember(new.record.clone()).await.unwrap();
            match place {
                Some(place) => known[place] = new,
                None => known.push(new),
            }
        }
        let elsewhere = at(&lived, rng.choice(INVISIBLE).unwrap());
        elsewhere.remember(words(&mut rng, 9)).await.unwrap();
        if rng.u8(..30) == 0 {
            today += 1;
            clock.set(day(today));
            known.retain(|memory| memory.expiry > today);
        }
        at(&lived, "t/u/s").recall("w59").await.unwrap();

        if step % between_checks == 0 {
            let rebuilt = clock.memory(InMemory::new());
            fill(&rebuilt, &known).await;
            for _ in 0..between_checks / 3 {
                hits += compare(&mut rng, &at(&lived, "t/u/s"), &at(&rebuilt, "t/u/s")).await;
            }
        }
    }
    assert!(hits > 10_000, "only {hits} hits were compared");
}

async fn fill(memory: &Memory<V0>, known: &[Known]) {
    for scope in VISIBLE {
        let here = known.iter().filter(|memory| memory.scope == scope);
        at(memory, scope).remember_all(here.map(|memory| memory.record.clone())).await.unwrap();
    }
}

/// Asks both one question, and counts the hits.
async fn compare(rng: &mut Rng, lived: &Handle<V0>, rebuilt: &Handle<V0>) -> usize {
    let mut query = Query::new(words(rng, 6));
    if rng.u8(..4) == 0 {
        query = query.vector("m", vector(rng)).min_cosine(rng.f32() - 0.5);
    }
    if rng.u8(..4) == 0 {
        query = query.filter(|passage| passage.id().unwrap().ends_with('7'));
    }
    let all = exactly(rebuilt, query.clone().limit(usize::MAX)).await;
    assert_eq!(exactly(lived, query.clone().limit(usize::MAX)).await, all);
    // With a limit, ranking skips memories that cannot be among the best.
    for limit in [1, rng.usize(2..12), rng.usize(12..50)] {
        assert_eq!(exactly(lived, query.clone().limit(limit)).await, all[..limit.min(all.len())]);
    }
    all.len()
}

#[tokio::test]
async fn a_typo_stands_only_for_a_word_of_a_live_visible_memory() {
    let memory = Memory::new(InMemory::new());
    let (alice, bob) = (at(&memory, "t/alice"), at(&memory, "t/bob"));
    bob.remember_all((0..9).map(|number| format!("Martz {number}"))).await.unwrap();
    alice.remember_all((0..40).map(|number| format!("The note {number}"))).await.unwrap();
    alice.remember("Marta called").await.unwrap();
    let alone = exactly(&alice, Query::new("Martu")).await;
    assert_eq!(alone.len(), 1);

    let ids = alice.remember_all(["Marto wrote", "Marto left"]).await.unwrap();
    assert_eq!(exactly(&alice, Query::new("Martu")).await.len(), 2);
    for id in ids {
        alice.forget(&id).await.unwrap();
    }
    assert_eq!(exactly(&alice, Query::new("Martu")).await, alone);
}

/// Among this many vectors of this size, only a shortlist is compared in full.
#[tokio::test]
async fn a_shortlist_of_vectors_has_the_closest_whatever_the_history() {
    let mut rng = Rng::with_seed(2);
    let mut random = || -> [f32; 256] { std::array::from_fn(|_| rng.f32() - 0.5) };
    let record =
        |id: u32, vector| Record::new(id.to_string()).id(id.to_string()).vector("m", vector);
    let records: Vec<_> = (0..6_500).map(|id| record(id, random()).recorded_at(day(0))).collect();
    let queries = [(); 5].map(|()| Query::new("").vector("m", random()));

    let (lived, rebuilt) = (at(&Memory::new(InMemory::new()), "t"), holding(records.clone()).await);
    lived.remember_all((0..300).map(|id| record(id, random()))).await.unwrap();
    for batch in records.rchunks(1_000) {
        lived.recall("0").await.unwrap();
        lived.remember_all(batch.to_vec()).await.unwrap();
    }
    for query in queries {
        let shortlisted = exactly(&lived, query.clone()).await;
        assert_eq!(shortlisted, exactly(&rebuilt, query.clone()).await);
        // A filter has every vector compared.
        let exhaustive = exactly(&lived, query.clone().filter(|_| true)).await;
        assert_eq!(shortlisted[..3], exhaustive[..3]);
        let one = query.filter(|passage| passage.id() == Some("77"));
        assert_eq!(exactly(&lived, one).await.len(), 1);
    }
}
