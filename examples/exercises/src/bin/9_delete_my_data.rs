//! A user may delete everything that is remembered of them, in all of their sessions.
//! Change `delete_my_data`, and leave `main` as it is.

use scoped_recall::*;

async fn delete_my_data(user: Subtree<V0>) -> Result<(), MemoryError> {
    user.purge().await?;
    Ok(())
}

fn main() -> Result<(), MemoryError> {
    pollster::block_on(async {
        let memory = Memory::<V0>::new(InMemory::new());
        let (alice, bob) =
            (memory.subtree(&scope!("acme/alice")), memory.subtree(&scope!("acme/bob")));
        let session = alice.at(&scope!("acme/alice/s1"))?;
        session.tools().remember().call("remember", r#"{"text": "Alice is vegetarian"}"#).await?;
        bob.root().remember("Bob likes steak").await?;
        assert_eq!(session.standing(9).await?.passages().len(), 1);

        delete_my_data(alice).await?;
        assert!(session.standing(9).await?.passages().is_empty(), "Alice is still remembered");
        assert_eq!(bob.root().standing(9).await?.passages().len(), 1, "Bob is forgotten too");
        println!("Solved: Alice's request reached her own subtree, and nothing else.");
        Ok(())
    })
}
