//! What the common calls cost, once their statements are prepared.

use futures_util::future::try_join_all;

use super::relay::Relay;
use super::*;

async fn relayed(db: &Database) -> Outcome<(Relay, Memory<V0>)> {
    let relay = Relay::to(db.url())?;
    let store = Postgres::options().connections(1).connect(&relay.url).await?;
    Ok((relay, Memory::new(store)))
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_recall_takes_one_even_after_a_write_elsewhere() -> Outcome {
    let db = Database::postgres().await;
    let (relay, memory) = relayed(&db).await?;
    let (here, writer) =
        (memory.at(&scope!("acme/alice/s1")), db.memory().await?.at(&scope!("acme/alice")));
    writer.remember("loads the scope").await?;
    here.recall("note").await?;

    for notes in 1..=5 {
        writer.remember(format!("note {notes}")).await?;
        for _ in ["changed", "unchanged"] {
            let recall = async {
                assert_eq!(recalled(&here, "note").await?.len(), notes);
                Outcome::Ok(())
            };
            assert_eq!(relay.round_trips(recall).await?, 1);
        }
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_write_takes_two_even_among_others_to_its_scope() -> Outcome {
    let db = Database::postgres().await;
    let (relay, memory) = relayed(&db).await?;
    memory.at(&scope!("other")).remember("prepares the statements").await?;

    let here = memory.at(&scope!("acme/alice"));
    assert_eq!(relay.round_trips(here.remember("the scope's first")).await?, 2);
    let many = try_join_all((0..10).map(|n| here.remember(format!("note {n}"))));
    assert_eq!(relay.round_trips(many).await?, 10 * 2);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn without_prepared_statements_a_recall_takes_four_and_a_write_six() -> Outcome {
    let db = Database::postgres().await;
    let uncached = format!("{}&statement-cache-capacity=0", db.url());
    for url in [at_port(db.url(), server("POOLER")), uncached] {
        let relay = Relay::to(&url)?;
        let here = Memory::<V0>::new(Postgres::connect(&relay.url).await?).at(&scope!("acme"));
        assert_eq!(relay.round_trips(here.remember(Record::new("a note").episode("e"))).await?, 6);
        here.recall("loads the scope").await?;
        assert_eq!(relay.round_trips(here.recall("note")).await?, 4);
    }
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_warm_turn_takes_four() -> Outcome {
    let db = Database::postgres().await;
    let (relay, memory) = relayed(&db).await?;
    memory.at(&scope!("acme")).document("refunds.md").replace(["A refund takes a week"]).await?;
    let here = memory.at(&scope!("acme/alice"));
    here.remember("Alice is vegetarian").await?;

    let chat = here.conversation("c42");
    let turn = async || -> Outcome<_> {
        let said = [Message::user("When is my refund due?"), Message::assistant("In a week.")];
        Ok([
            relay.round_trips(chat.history(Budget::bytes(16_000))).await?,
            relay.round_trips(here.standing(20)).await?,
            relay.round_trips(here.recall("refund")).await?,
            relay.round_trips(chat.append(said)).await?,
        ])
    };
    turn().await?;
    for _ in 0..20 {
        assert_eq!(turn().await?, [1, 1, 1, 1]);
    }
    Ok(())
}
