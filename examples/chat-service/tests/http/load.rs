//! 100 tenants at once, each with a secret of its own.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use axum::response::Response;
use futures_util::future::join_all;
use serde_json::Value;

use crate::{
    mock::{self, Mock},
    service::{Deployment, Service},
};

const TENANTS: usize = 100;
const TURNS_IN_A_CONVERSATION: usize = 10;

#[tokio::test]
async fn short_form() {
    load(4, |deployment| deployment).await;
}

#[tokio::test]
#[ignore = "needs a server: run it through .ci/postgres"]
async fn short_form_on_postgres() {
    load(4, Deployment::on_postgres).await;
}

#[tokio::test]
#[ignore = "a measurement: see README.md"]
async fn long_form_on_sqlite() {
    load(200, |deployment| deployment).await;
}

#[tokio::test]
#[ignore = "a measurement: see README.md"]
async fn long_form_on_postgres() {
    load(200, Deployment::on_postgres).await;
}

async fn load(turns: usize, store: fn(Deployment) -> Deployment) {
    // Only the tenant differs: all have the same user, conversation and words.
    let users: Vec<_> = (0..TENANTS).map(|n| format!("load{turns}-{n}/user")).collect();
    let model = Mock::start(tells_every_secret).await;
    let deployment =
        store(Deployment::new(&users).with_model(&model)).with("CHAT_REQUESTS_PER_MINUTE", "1000");
    let service = deployment.start().await;

    let start = Instant::now();
    let tenants = users.iter().enumerate().map(|(n, user)| converse(&service, user, n, turns));
    let mut latencies = join_all(tenants).await.concat();
    let elapsed = start.elapsed();

    // Whatever was acknowledged must outlive the process.
    service.kill().await;
    let service = deployment.start().await;
    for (n, user) in users.iter().enumerate() {
        let mut stored = service.export(user).await;
        // The first turn's tool round: the fact, the call and its result.
        assert_eq!(stored.remove(0), fact(n));
        stored.drain(1..3);
        let expected: Vec<_> = (0..turns).flat_map(|turn| [message(n, turn), secret(n)]).collect();
        assert_eq!(stored, expected);
    }

    latencies.sort();
    let percentile = |p: usize| latencies[(latencies.len() * p).div_ceil(100) - 1];
    println!(
        "{} turns, none leaked or lost: {:.0} turns/s, p50 {} ms, p99 {} ms",
        latencies.len(),
        latencies.len() as f64 / elapsed.as_secs_f64(),
        percentile(50).as_millis(),
        percentile(99).as_millis(),
    );
}

async fn converse(service: &Service, user: &str, n: usize, turns: usize) -> Vec<Duration> {
    let mut latencies = Vec::new();
    for turn in 0..turns {
        let conversation = format!("c{}", turn / TURNS_IN_A_CONVERSATION);
        let start = Instant::now();
        let answer = service.chat(user, &conversation, &message(n, turn)).await;
        latencies.push(start.elapsed());
        assert_eq!(answer["reply"], secret(n), "{user} must get its own secret and no other");
    }
    latencies
}

/// Replies with every secret that is anywhere in its prompt.
fn tells_every_secret(request: &Value) -> Response {
    if mock::question(request).starts_with("Remember: ") {
        return mock::assistant(request);
    }
    let words = mock::messages(request).into_iter().flat_map(|(_, text)| text.split_whitespace());
    let secrets: BTreeSet<_> = words.filter(|word| word.starts_with("secret-")).collect();
    mock::says(&Vec::from_iter(secrets).join(" "))
}

fn message(n: usize, turn: usize) -> String {
    match turn {
        0 => format!("Remember: {}", fact(n)),
        _ => format!("Question {turn}: what is my secret?"),
    }
}

fn fact(n: usize) -> String {
    format!("my secret is {}", secret(n))
}

fn secret(n: usize) -> String {
    format!("secret-{n}")
}
