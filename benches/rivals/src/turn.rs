//! A warm turn of an assistant: its history and profile at once, a recall, and an append.

use std::time::Duration;

use scoped_recall::{Budget, Handle, Memory, Message, Postgres, Query, V0};

use crate::Result;
use crate::corpus::Corpus;
use crate::database::{at, on_both, postgres_url};
use crate::ours::server;
use crate::round_trips::Relay;
use crate::timing::Times;

const TURNS: usize = 300;
const WARM_UP: usize = 50;

pub(crate) fn warm_turn(corpus: &Corpus) -> Result {
    println!("A warm turn, with 20 facts of the user's and 600 parts of the tenant's documents");
    let replies = corpus.turns(1).map(|turn| turn.text);
    let questions = corpus.questions(1, WARM_UP + TURNS).into_iter().map(|(_, question)| question);
    let exchanges: Vec<_> = questions.zip(replies).collect();
    let (warm_up, timed) = exchanges.split_at(WARM_UP);
    on_both(|db| {
        let here = db.runtime.block_on(prepare(&(db.cold)(), "turn", corpus, warm_up))?;
        let mut times = Times::default();
        for (question, reply) in timed {
            times.time(|| db.runtime.block_on(turn(&here, question, reply)))?;
        }
        println!("  {}: {times}", db.name);
        Ok(())
    })?;

    let Some(url) = postgres_url() else {
        return Ok(());
    };
    server()?.block_on(async {
        let relay = Relay::start(&url).await?;
        let memory = Memory::new(Postgres::connect(&relay.url).await?);
        let here = prepare(&memory, "turn-counted", corpus, warm_up).await?;
        let chat = here.conversation("today");
        // A pool may tidy a connection up after the call has returned, and that counts too.
        let count = async || {
            tokio::time::sleep(Duration::from_millis(5)).await;
            relay.take_count()
        };
        count().await;
        // The least of several, since a statement is prepared once on each connection.
        let mut least = [usize::MAX; 4];
        for (question, reply) in &timed[..20] {
            chat.history(Budget::bytes(16_000)).await?;
            let history = count().await;
            here.standing(20).await?;
            let profile = count().await;
            here.recall(*question).await?;
            let recall = count().await;
            chat.append([Message::user(*question), Message::assistant(reply)]).await?;
            let counts = [history, profile, recall, count().await];
            least = std::array::from_fn(|call| least[call].min(counts[call]));
        }
        let [history, profile, recall, append] = least;
        println!("    round trips: history {history}, profile {profile}, recall {recall}, append {append}");
        Ok(())
    })
}

async fn prepare(
    memory: &Memory<V0>,
    tenant: &str,
    corpus: &Corpus,
    warm_up: &[(&str, String)],
) -> Result<Handle<V0>> {
    at(memory, tenant)?.remember_all(corpus.turns(0).take(600).map(|turn| turn.record())).await?;
    let here = at(memory, &format!("{tenant}/user"))?;
    here.remember_all(corpus.turns(2).take(20).map(|turn| turn.text)).await?;
    for (question, reply) in warm_up {
        turn(&here, question, reply).await?;
    }
    Ok(here)
}

async fn turn(here: &Handle<V0>, question: &str, reply: &str) -> Result {
    let chat = here.conversation("today");
    let (history, _) = tokio::try_join!(chat.history(Budget::bytes(16_000)), here.standing(20))?;
    here.recall(Query::new(question).excluding(&history)).await?;
    chat.append([Message::user(question), Message::assistant(reply)]).await?;
    Ok(())
}
