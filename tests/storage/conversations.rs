//! Messages, histories within a budget, and lists of conversations.

use std::time::Duration;

use futures_util::future::try_join_all;
use scoped_recall::*;

use crate::support::*;

in_both_versions!(
    a_later_conversation_recalls_an_earlier_one,
    tool_calls_round_trip_and_are_never_recalled,
    conversations_are_listed_latest_first,
    forgetting_a_conversation_spares_all_else,
);

on_every_backend!(
    a_history_is_whole_turns_within_its_budget,
    a_history_reads_no_more_than_its_budget,
    racing_turns_are_never_interleaved,
    a_lifetime_ends_whole_turns,
);

async fn a_later_conversation_recalls_an_earlier_one<V: Named>(db: Database) -> Outcome {
    let alice = db.open::<V>().await?.subtree(&V::named("acme/alice"));
    let here = alice.root();
    here.conversation("monday").append(turn("My kettle leaks", "Which model?")).await?;
    let private = alice.at(&V::named("acme/alice/s1"))?.conversation("monday");
    private.append(turn("The kettle was a gift", "I see")).await?;
    let tuesday = here.conversation("tuesday");
    tuesday.append(turn("Any news on the kettle?", "Not yet")).await?;

    let history = tuesday.history(Budget::bytes(1000)).await?;
    assert_eq!(*history, turn("Any news on the kettle?", "Not yet"));
    let recall = here.recall(Query::new("kettle").excluding(&history)).await?;
    let found = recall.passages().iter().map(|passage| (passage.kind(), passage.episode()));
    assert!(found.into_iter().all(|found| found == (MemoryKind::Message, Some("monday"))));
    assert_eq!(recall.passages()[0].text().expose(), "My kettle leaks");
    assert!(here.standing(10).await?.passages().is_empty());
    Ok(())
}

async fn tool_calls_round_trip_and_are_never_recalled<V: Named>(db: Database) -> Outcome {
    let alice = db.open::<V>().await?.subtree(&V::named("acme/alice"));
    let here = alice.at(&V::named("acme/alice/s1"))?;
    let messages = [
        Message::user("Do I need a coat?"),
        Message::assistant_with_calls(
            "",
            [ToolCall::new("c\0d", "weather", r#"{"city":"Ghent"}"#)?],
        ),
        Message::tool_result("c\0d", "drizzle in Ghent"),
        Message::assistant("Yes"),
    ];
    let ids = here.conversation("chat").append(messages.clone()).await?;

    assert_eq!(*whole(&here, "chat").await?, messages);
    assert_eq!(recalled(&here, "Ghent drizzle weather").await?, NOTHING);
    assert_eq!(alice.usage().await?.unembedded, 2);
    let promoted = alice.promote(here.scope(), &ids[2], alice.scope()).await;
    assert!(matches!(promoted, Err(MemoryError::NothingToPromote)));
    Ok(())
}

async fn conversations_are_listed_latest_first<V: Named>(db: Database) -> Outcome {
    let clock = Clock::default();
    let here = clock.drive(db.open::<V>().await?).at(&V::named("acme/alice"));
    for (time, name) in [(1, "a"), (2, "b"), (2, "c"), (2, "d"), (5, "a")] {
        clock.set(time);
        here.conversation(name).append(turn("hi", "hello")).await?;
    }
    here.document("e").replace(["not a conversation"]).await?;

    let first = here.conversations(Page::new(2)).await?;
    let next: Cursor = first.next.unwrap().to_string().parse()?;
    let second_page = here.conversations(Page::new(2).after(next)).await?;
    let names = first.entries.iter().chain(&second_page.entries).map(EpisodeSummary::name);
    assert_eq!((names.collect::<Vec<_>>(), second_page.next), (vec!["a", "d", "c", "b"], None));
    let a = &first.entries[0];
    assert_eq!((a.count(), a.started_at(), a.updated_at()), (4, second(1), second(5)));
    assert!(matches!(here.list(Page::new(2).after(next)).await, Err(MemoryError::Cursor { .. })));
    Ok(())
}

async fn forgetting_a_conversation_spares_all_else<V: Named>(db: Database) -> Outcome {
    let here = db.open::<V>().await?.at(&V::named("acme/alice"));
    here.conversation("notes").append(turn("zebra", "okapi")).await?;
    here.conversation("other").append([Message::user("kept message")]).await?;
    here.document("notes").replace(["kept part"]).await?;
    assert_eq!(recalled(&here, "zebra").await?[0], "zebra");

    let notes = here.conversation("notes");
    assert_eq!((notes.forget().await?, notes.forget().await?), (2, 0));
    assert_eq!(recalled(&here, "zebra okapi").await?, NOTHING);
    assert_eq!(listed(&here).await?, ["kept message", "kept part"]);
    assert_eq!(here.conversations(Page::default()).await?.entries.len(), 1);
    assert!(whole(&here, "notes").await?.is_empty());
    Ok(())
}

async fn a_history_is_whole_turns_within_its_budget(db: Database) -> Outcome {
    let chat = db.memory().await?.at(&scope!("acme")).conversation("chat");
    let size = |messages: &[Message]| -> usize {
        let calls = |message: &Message| message.tool_calls().len() * "cf{}".len();
        let id = |message: &Message| message.tool_call_id().map_or(0, str::len);
        messages.iter().map(|message| message.text().len() + calls(message) + id(message)).sum()
    };
    let (mut all, mut starts) = (vec![Message::assistant("Welcome")], Vec::new());
    chat.append(all.clone()).await?;
    for n in 0..120 {
        let mut messages = Vec::from(turn(&format!("question {n:03}"), &"a".repeat(10 + n % 7)));
        if n % 3 == 0 {
            let call = Message::assistant_with_calls("", [ToolCall::new("c", "f", "{}")?]);
            // The user speaks between a call and its result, which must not begin a history.
            messages.splice(1..1, [call, Message::user("wait"), Message::tool_result("c", "ok")]);
        }
        chat.append(messages.clone()).await?;
        all.extend(messages);

        let history = chat.history(Budget::bytes(1000)).await?;
        assert!(all.ends_with(&history));
        if size(&all) <= 1000 {
            assert_eq!(history.len(), all.len());
        } else {
            assert!((500..=1000).contains(&size(&history)), "{}", size(&history));
            assert!(history[0].text().starts_with("question"));
            starts.push(all.len() - history.len());
        }
    }
    let turns = starts.len();
    starts.dedup();
    assert!(turns > 80 && starts.len() * 8 <= turns, "{} starts in {turns} turns", starts.len());

    // Ten bytes to a token, so the first read falls short of the budget.
    let history = chat.history(Budget::tokens(100, |text: &str| text.len().div_ceil(10))).await?;
    assert!(all.ends_with(&history) && (300..=1000).contains(&size(&history)));
    assert!(chat.history(Budget::bytes(20)).await?.is_empty(), "the last turn alone is too large");
    assert!(chat.history(Budget::bytes(0)).await?.is_empty());
    Ok(())
}

async fn a_history_reads_no_more_than_its_budget(db: Database) -> Outcome {
    let (memory, observer) = db.observed::<V0>().await?;
    let chat = memory.at(&scope!("acme")).conversation("chat");
    chat.append((0..1500).flat_map(|_| turn("0123456789", "0123456789"))).await?;

    observer.take();
    assert!(chat.history(Budget::bytes(200)).await?.len() >= 10);
    let seen = observer.take();
    assert_eq!((seen.calls, seen.rows_scanned), (vec!["scan"], 21));
    assert_eq!(chat.history(Budget::bytes(usize::MAX)).await?.len(), 3000);

    observer.take();
    chat.append(turn("one", "more")).await?;
    assert_eq!(observer.take().calls, ["begin", "lock", "select", "apply", "commit"]);
    Ok(())
}

async fn racing_turns_are_never_interleaved(db: Database) -> Outcome {
    let handles = [db.memory().await?, db.memory().await?].map(|memory| memory.at(&scope!("acme")));
    let append =
        |n: usize| handles[n % 2].conversation("chat").append(turn(&n.to_string(), &n.to_string()));
    try_join_all((0..16).map(append)).await?;

    let history = whole(&handles[0], "chat").await?;
    assert_eq!(history.len(), 32);
    assert!(history.chunks(2).all(|pair| *pair == turn(pair[0].text(), pair[0].text())));
    Ok(())
}

async fn a_lifetime_ends_whole_turns(db: Database) -> Outcome {
    let clock = Clock::default();
    let here = clock.drive(db.memory().await?).at(&scope!("acme"));
    let chat = here.conversation("chat").lifetime(Duration::from_secs(10));
    chat.append(turn("old", "older")).await?;
    clock.set(5);
    chat.append(turn("new", "newer")).await?;

    clock.set(10);
    assert_eq!(*whole(&here, "chat").await?, turn("new", "newer"));
    assert_eq!(here.conversations(Page::default()).await?.entries.len(), 1);
    clock.set(15);
    assert!(here.conversations(Page::default()).await?.entries.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_bad_message_or_name_stores_nothing() -> Outcome {
    let here = Database::in_memory().memory().await?.at(&scope!("acme"));
    let long = "x".repeat((1 << 20) + 1);
    for bad in [Message::user(&long), Message::tool_result(&long, "ok")] {
        let error = here.conversation("chat").append([Message::user("hi"), bad]).await.unwrap_err();
        assert!(matches!(error, MemoryError::Batch { index: 1, .. }), "{error}");
    }
    for name in ["", &"n".repeat(513)] {
        let error = here.conversation(name).append(turn("hi", "hello")).await.unwrap_err();
        assert!(error.to_string().starts_with("the conversation's name is"), "{error}");
    }
    assert_eq!(listed(&here).await?, NOTHING);
    Ok(())
}
