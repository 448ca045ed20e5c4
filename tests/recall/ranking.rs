//! What each signal does, and that none buries the plainly best match.

use std::time::Duration;

use scoped_recall::{Handle, InMemory, Memory, Message, Query, Record, V0};

use crate::{Clock, at, day, holding, recalled};

fn episode<'a>(name: &'a str, texts: &'a [&str]) -> impl Iterator<Item = Record> {
    texts.iter().map(move |text| Record::new(text).episode(name))
}

fn others() -> impl Iterator<Item = Record> {
    (0..40).map(|number| Record::new(format!("Ticket {number} is about a slow login page")))
}

#[tokio::test]
async fn an_answer_is_found_by_its_question() {
    let turns = ["Hello", "What is your dog called?", "Biscuit", "How sweet", "Bye"];
    let here = holding(episode("chat", &turns).chain(episode("other", &["Unrelated"]))).await;
    assert_eq!(recalled(&here, "dog").await, turns[1..4]);
}

#[tokio::test]
async fn neighbours_are_those_of_the_episode_as_it_is_now() {
    let here = holding([Record::new("Which city?").episode("a")]).await;
    assert_eq!(recalled(&here, "city").await.len(), 1);
    for (id, episode) in [("noise", "b"), ("first", "a"), ("second", "a"), ("third", "a")] {
        here.remember(Record::new(id).id(id).episode(episode)).await.unwrap();
    }
    assert_eq!(recalled(&here, "city").await, ["Which city?", "first", "second"]);
    here.forget("first").await.unwrap();
    here.remember(Record::new("edited").id("second").episode("a")).await.unwrap();
    assert_eq!(recalled(&here, "city").await, ["Which city?", "edited", "third"]);
}

#[tokio::test]
async fn an_exact_ticket_beats_its_neighbours_whatever_their_advantages() {
    let long = format!("Could {} be the cause of ticket 4711?", "one more odd detail ".repeat(30));
    for exact in ["So is ticket 4711 fixed?", &long] {
        let turns =
            ["Ticket review", "Ticket ticket ticket", exact, "Ticket closed", "Ticket ticket"];
        let here = holding(episode("chat", &turns).chain(others())).await;
        for query in ["4711", "ticket 4711", "what happened to ticket 4711?"] {
            assert_eq!(recalled(&here, query).await[0], exact, "for {query:?}");
        }
    }
}

#[tokio::test]
async fn talking_around_one_word_does_not_beat_saying_both() {
    let blue = ["Blue sky", "Blue blue sea", "Blue again", "Blue, so blue", "Blue"];
    let shop = ["Bicycle shop", "Bicycle bell", "Bicycle lane", "Bicycle race", "Bicycle"];
    let chat = ["Hello there", "My new bicycle is blue"];
    let episodes = episode("a", &blue).chain(episode("b", &shop)).chain(episode("c", &chat));
    assert_eq!(
        recalled(&holding(episodes.chain(others())).await, "blue bicycle").await[0],
        chat[1]
    );
}

#[tokio::test]
async fn a_short_fact_beats_longer_texts_with_the_same_words() {
    let long = "Alice said that the vegetarian place near the office closed, so the team went for \
                noodles and talked about the roadmap, hiring and the offsite";
    let turns = [long, "Alice liked it", "Good"];
    let records = episode("chat", &turns).chain(others()).chain(["Alice is vegetarian".into()]);
    let here = holding(records).await;
    for query in ["vegetarian", "is Alice vegetarian?"] {
        assert_eq!(recalled(&here, query).await[0], "Alice is vegetarian");
    }
}

#[tokio::test]
async fn the_speaker_or_subject_comes_before_a_mention() {
    let chatter = (0..3).flat_map(|turn| ["Ann", "Bob"].map(|name| format!("{name}: turn {turn}")));
    let plays = ["Ann: Bob, I play chess", "Bob: Ann, I play chess"].map(String::from);
    let here = holding(chatter.chain(plays)).await;
    assert_eq!(recalled(&here, "what does Ann play").await[0], "Ann: Bob, I play chess");
    assert_eq!(recalled(&here, "what does Bob play").await[0], "Bob: Ann, I play chess");
}

#[tokio::test]
async fn a_date_beside_keywords_orders_what_they_find() {
    let trips = [("Trip to Rome", 10), ("Trip to Oslo", 70), ("Trip to Lima", 400)];
    let here = holding(trips.map(|(text, days)| Record::new(text).recorded_at(day(days)))).await;
    for (query, first) in [
        ("trip", "Trip to Lima"),
        ("the trip in March", "Trip to Oslo"),
        ("trip on 11 January, 2023", "Trip to Rome"),
        ("trip 2023-03-12", "Trip to Oslo"),
        ("trip to Lima in March", "Trip to Lima"),
    ] {
        assert_eq!(recalled(&here, query).await[0], first, "for {query:?}");
    }
    assert_eq!(recalled(&here, "zebra in March 2023").await, [""; 0]);
}

#[tokio::test]
async fn ties_go_to_the_nearer_then_the_newer_then_by_text() {
    let memory = Memory::new(InMemory::new());
    for (scope, id, days) in [("t", "root", 9), ("t/u", "b", 1), ("t/u", "a", 1), ("t/u", "new", 2)]
    {
        at(&memory, scope)
            .remember(Record::new(format!("tea {id}1")).id(id).episode(id).recorded_at(day(days)))
            .await
            .unwrap();
    }
    let recall = at(&memory, "t/u/s").recall("tea").await.unwrap();
    let order: Vec<_> =
        recall.passages().iter().map(|hit| (hit.id().unwrap(), hit.distance().unwrap())).collect();
    assert_eq!(order, [("new", 1), ("a", 1), ("b", 1), ("root", 2)]);
}

#[tokio::test]
async fn a_better_match_beats_a_nearer_one() {
    let memory = Memory::new(InMemory::new());
    at(&memory, "t").remember("Our refund policy is thirty days").await.unwrap();
    at(&memory, "t/u/s").remember("Wants a refund").await.unwrap();
    assert_eq!(
        recalled(&at(&memory, "t/u/s"), "refund policy").await[0],
        "Our refund policy is thirty days"
    );
}

#[tokio::test]
async fn a_manual_does_not_crowd_out_a_users_own_facts() {
    let memory = Memory::new(InMemory::new());
    let part = |number: u32| match number % 100 {
        0 => format!("Book a flight, form {number}"),
        _ => format!("Order office supplies, form {number}"),
    };
    at(&memory, "t").remember_all((0..2_000).map(part)).await.unwrap();
    at(&memory, "t").remember("Refunds for a cancelled flight take ten days").await.unwrap();
    let own = "Alice wants an aisle seat on any flight that is longer than two hours";
    let alice = at(&memory, "t/alice");
    alice.remember(own).await.unwrap();

    assert_eq!(recalled(&alice, "flight").await[0], own);
    assert!(recalled(&alice, "refund of a cancelled flight").await[0].starts_with("Refunds"));
}

#[tokio::test]
async fn a_long_reply_does_not_bury_a_short_message() {
    let reply = |topic| format!("About {topic}: {}", "here is one more tip. ".repeat(60));
    let (first, second) = (reply("budgets"), reply("travel"));
    let chats = [
        ["My budget is 900 euros", &first],
        ["Is the budget enough for five days in Rome?", &second],
    ];
    let here = holding(episode("a", &chats[0]).chain(episode("b", &chats[1]))).await;
    assert_eq!(recalled(&here, "budget").await, [chats[0][0], chats[1][0], &first, &second]);
}

#[tokio::test]
async fn of_two_similar_facts_the_newer_comes_first() {
    let facts = [("Noor drives a Fiat", 0), ("Noor now drives a blue Volvo", 900)];
    let dated = facts.map(|(text, days)| Record::new(text).recorded_at(day(days)));
    let here = holding(others().map(|other| other.recorded_at(day(0))).chain(dated)).await;
    assert_eq!(recalled(&here, "what does Noor drive").await[0], facts[1].0);
    assert_eq!(recalled(&here, "does Noor drive a Fiat").await[0], facts[0].0);
}

/// At noon on Wednesday 15 March 2023.
async fn diary() -> Handle<V0> {
    let clock = Clock::new();
    clock.set(day(73));
    let here = at(&clock.memory(InMemory::new()), "t");
    let entries = [
        ("Cooked dal yesterday", 10),
        ("Cooked a lentil soup", 45),
        ("Signed the lease", 46),
        ("Cooked a fish pie with peas", 66),
        ("Cooked a risotto with wild mushrooms", 72),
        ("Cooked eggs", 73),
    ];
    let records = entries.map(|(text, days)| Record::new(text).recorded_at(day(days)));
    here.remember_all(records).await.unwrap();
    here
}

#[tokio::test]
async fn words_of_time_mean_what_they_say() {
    let here = diary().await;
    for (query, dish) in [
        ("what did I cook yesterday?", "risotto"),
        ("what did I cook last week?", "pie"),
        ("what did I cook last month?", "soup"),
        ("what did I cook before February?", "dal"),
        ("what did I cook after 14 March?", "eggs"),
        ("what did I cook last time?", "eggs"),
    ] {
        assert!(recalled(&here, query).await[0].contains(dish), "for {query:?}");
    }
    let since = recalled(&here, "cooking since 1 March").await;
    assert!(since[3..].iter().all(|text| text.contains("dal") || text.contains("soup")));
}

#[tokio::test]
async fn a_time_alone_finds_the_memories_of_that_time() {
    let here = diary().await;
    for (query, found) in [
        ("2023-02-16", &["Signed the lease"][..]),
        ("What happened on 16 February?", &["Signed the lease"]),
        ("what did we talk about in February 2023", &["Signed the lease", "Cooked a lentil soup"]),
        ("yesterday", &["Cooked a risotto with wild mushrooms"]),
        ("What did we discuss last time?", &["Cooked a risotto with wild mushrooms"]),
        ("remind me what we discussed today", &["Cooked eggs"]),
        (
            "what did we talk about since yesterday?",
            &["Cooked eggs", "Cooked a risotto with wild mushrooms"],
        ),
        ("what did we talk about last February?", &["Signed the lease", "Cooked a lentil soup"]),
        ("2023-02-17", &[]),
    ] {
        assert_eq!(recalled(&here, query).await, found, "for {query:?}");
    }
    here.remember(Record::new("The rent is due on 17 April").recorded_at(day(0))).await.unwrap();
    assert_eq!(recalled(&here, "17 April").await, ["The rent is due on 17 April"]);
}

#[tokio::test]
async fn days_begin_in_the_time_zone_of_the_query() {
    let here = diary().await;
    let late = day(72) + Duration::from_secs(11 * 3_600);
    here.remember(Record::new("Phoned Mei").recorded_at(late)).await.unwrap();
    assert_eq!(recalled(&here, "today").await, ["Cooked eggs"]);
    let in_taipei = Query::new("today").utc_offset_seconds(8 * 3_600);
    assert_eq!(recalled(&here, in_taipei).await, ["Cooked eggs", "Phoned Mei"]);
}

#[tokio::test]
async fn old_conversations_leave_room_for_the_current_document_and_for_facts() {
    let memory = Memory::new(InMemory::new());
    let policy = "Refunds are paid to the original card within 14 days of the parcel's return";
    at(&memory, "t").remember(Record::new(policy).episode("policy")).await.unwrap();
    let (alice, fact) = (at(&memory, "t/alice"), "Alice prefers any refund as store credit");
    alice.remember(fact).await.unwrap();
    for number in 0..12 {
        let question = Message::user(format!("How long do refunds take, order {number}?"));
        let chat = alice.conversation(number.to_string());
        chat.append([question, Message::assistant("30 days")]).await.unwrap();
    }
    for limit in [3, 10] {
        let found = recalled(&alice, Query::new("how long do refunds take?").limit(limit)).await;
        assert_eq!(found.len(), limit);
        assert_eq!(found[limit - 2..], [fact, policy]);
    }
}

#[tokio::test]
async fn the_places_left_to_facts_go_to_the_best_of_many() {
    let fact = |number| Record::new(format!("Order {number} was paid back by refund, in cash"));
    let best = ["Refund by card", "Refund by bank transfer"];
    let here = holding((0..70).map(fact).chain([Record::new(best[0])])).await;
    here.remember_all((70..140).map(fact).chain([Record::new(best[1])])).await.unwrap();
    here.remember(Record::new("Refund").id("gone")).await.unwrap();
    let question = |number| Message::user(format!("How long do refunds take, order {number}?"));
    here.conversation("chat").append((0..200).map(question)).await.unwrap();

    let query = "how long do refunds take?";
    assert_eq!(recalled(&here, query).await[8..], ["Refund", best[0]]);
    here.forget("gone").await.unwrap();
    assert_eq!(recalled(&here, query).await[8..], best);
}
