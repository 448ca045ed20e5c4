//! The operations of an assistant, in a small scope and a large one by turns.

use std::time::{Duration, SystemTime};

use scoped_recall::{
    Budget, Memory, MemoryError, MemoryKind, Message, Page, Query, Record, Scope, Subtree, V0,
};
use serde_json::json;

use crate::Result;
use crate::corpus::Corpus;
use crate::database::{Database, on_both};
use crate::ours::LARGE;
use crate::timing::Times;

const SIZES: [usize; 2] = [1_000, LARGE];
const CALLS: usize = 50;

pub(crate) fn small_and_large(corpus: &Corpus) -> Result {
    let texts: Vec<_> = corpus.turns(0).take(LARGE).map(|turn| turn.text).collect();
    let questions: Vec<_> = corpus.questions(1, CALLS).into_iter().map(|asked| asked.1).collect();
    on_both(|db| {
        println!("Median µs on {}, for a user with 1,000 messages and with 100,000", db.name);
        let memory = (db.cold)();
        let [small, large] = SIZES.map(|size| db.runtime.block_on(user(&memory, &texts[..size])));
        let bench = Bench { db, users: [small?, large?] };
        reads(&bench, &questions)?;
        writes(&bench, &texts)?;
        bench.time("rename", 3, async |user, call| {
            let moved = Scope::<V0>::parse(&format!("{}-moved", user.scope().path()))?;
            let ends = [user.scope(), &moved];
            memory.rename(ends[call % 2], ends[1 - call % 2]).await
        })
    })
}

/// A user with 100 facts, 20 documents, and `texts` as messages: half of them in one conversation,
/// and the others in conversations of 20.
async fn user(memory: &Memory<V0>, texts: &[String]) -> Result<Subtree<V0>> {
    let user = memory.subtree(&Scope::<V0>::parse(&format!("operations-{}/user", texts.len()))?);
    let here = user.root();
    here.remember_all(texts[..100].iter().map(|text| format!("Fact: {text}"))).await?;
    for (number, parts) in texts[..100].chunks(5).enumerate() {
        here.document(format!("note-{number}")).replace(parts).await?;
    }
    let (long, short) = texts.split_at(texts.len() / 2);
    here.conversation("long").append(messages(long)).await?;
    for (number, texts) in short.chunks(20).enumerate() {
        here.conversation(format!("chat-{number}")).append(messages(texts)).await?;
    }
    here.standing(1).await?;
    Ok(user)
}

fn messages(texts: &[String]) -> impl Iterator<Item = Message> {
    texts.chunks_exact(2).flat_map(|turn| [Message::user(&turn[0]), Message::assistant(&turn[1])])
}

fn reads(bench: &Bench<'_>, questions: &[&str]) -> Result {
    let history =
        |user: &Subtree<V0>, name| user.root().conversation(name).history(Budget::bytes(16_000));
    let page = || Page::new(20);
    bench.time("history of 20 messages", CALLS, async |user, _| history(user, "chat-7").await)?;
    bench
        .time("history, 16 kB of a long one", CALLS, async |user, _| history(user, "long").await)?;
    bench.time("conversations", CALLS, async |user, _| user.root().conversations(page()).await)?;
    bench.time("documents", CALLS, async |user, _| user.root().documents(page()).await)?;
    bench.time("list_kind, facts", CALLS, async |user, _| {
        user.root().list_kind(MemoryKind::Fact, page()).await
    })?;
    bench.time("usage", CALLS, async |user, _| user.usage().await)?;
    bench.time("scopes", CALLS, async |user, _| user.scopes(page()).await)?;
    bench.time("standing", CALLS, async |user, _| user.root().standing(20).await)?;
    bench.time("recall", CALLS, async |user, call| user.root().recall(questions[call]).await)?;
    bench.time("history, and a recall excluding it", CALLS, async |user, call| {
        user.root()
            .recall(Query::new(questions[call]).excluding(&history(user, "long").await?))
            .await
    })?;
    let (now, day) = (SystemTime::now(), Duration::from_secs(86_400));
    bench.time("recall between two times, no text", CALLS, async |user, _| {
        user.root().recall(Query::new("").between(now - day, now + day)).await
    })?;
    bench.time("recall of \"today\"", CALLS, async |user, _| user.root().recall("today").await)?;
    bench.time("the search tool", CALLS, async |user, call| {
        let arguments = json!({ "query": questions[call] }).to_string();
        user.root().tools().search().call("search", &arguments).await
    })
}

fn writes(bench: &Bench<'_>, texts: &[String]) -> Result {
    bench.time("append of two messages", CALLS, async |user, call| {
        user.root().conversation("long").append(messages(&texts[call..call + 2])).await
    })?;
    bench.time("append, and the next recall", CALLS, async |user, call| {
        user.root().conversation("long").append(messages(&texts[call..call + 2])).await?;
        user.root().recall("anything").await
    })?;
    bench.time("remember", CALLS, async |user, call| {
        user.root().remember(Record::new(&texts[call]).id(call.to_string())).await
    })?;
    bench
        .time("edit", CALLS, async |user, call| user.root().edit(&call.to_string(), "new").await)?;
    bench.time("the remember tool, with a topic", CALLS, async |user, call| {
        let arguments = json!({ "text": format!("Lives at number {call}"), "topic": "home" });
        user.root().tools().remember().call("remember", &arguments.to_string()).await
    })?;
    bench.time("the forget tool, of an unknown fact", CALLS, async |user, _| {
        user.root().tools().forget().call("forget", r#"{"reference":"0123456789ab1"}"#).await
    })?;
    let replace = |user: &Subtree<V0>, first: usize| {
        user.root().document("manual").replace(&texts[first..first + 100])
    };
    bench.time("replace of 100 parts, unchanged", CALLS, async |user, _| replace(user, 0).await)?;
    bench.time("replace of 100 parts, one new", CALLS, async |user, call| {
        replace(user, call).await
    })?;
    bench.time("forget of a conversation of 20", 20, async |user, call| {
        user.root().conversation(format!("chat-{call}")).forget().await
    })?;
    bench.time("forget of a document", 20, async |user, call| {
        user.root().document(format!("note-{call}")).forget().await
    })?;
    bench.time("remember, promote, erase_keeping_copies", 20, async |user, call| {
        let session = Scope::<V0>::parse(&format!("{}/{call}", user.scope().path()))?;
        let id = user.at(&session)?.remember("Learnt in a session").await?;
        user.promote(&session, &id, user.scope()).await?;
        user.subtree(&session)?.erase_keeping_copies().await
    })
}

struct Bench<'a> {
    db: &'a Database<'a>,
    users: [Subtree<V0>; 2],
}

impl Bench<'_> {
    fn time<T>(
        &self,
        name: &str,
        calls: usize,
        operation: impl AsyncFn(&Subtree<V0>, usize) -> std::result::Result<T, MemoryError>,
    ) -> Result {
        let mut times = <[Times; 2]>::default();
        for call in 0..calls {
            for (user, times) in self.users.iter().zip(&mut times) {
                times.time(|| Ok(self.db.runtime.block_on(operation(user, call))?))?;
            }
        }
        let [small, large] = times.map(|times| times.median());
        println!("  {name}: {small:.0}, {large:.0} ({:.1}x)", large / small);
        Ok(())
    }
}
