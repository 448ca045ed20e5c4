//! What each signal does, and that none buries the plainly best match.

use scoped_recall::{InMemory, Memory, Record};

use crate::{at, day, holding, recalled};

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
async fn a_date_orders_matches_and_finds_nothing_by_itself() {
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
async fn ties_go_to_the_nearer_then_the_newer_then_by_id() {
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
