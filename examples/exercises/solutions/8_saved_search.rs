//! A solution to `src/bin/8_saved_search.rs`.

use std::error::Error;

use scoped_recall::*;

fn scope_of(authenticated: &Scope<V0>, saved: &str) -> Result<Scope<V0>, Box<dyn Error>> {
    let (stated, _query): (StatedScope, String) = serde_json::from_str(saved)?;
    Ok(Composition::unbound().turn_within(authenticated, Some(&stated))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let bob = scope!("acme/bob");
    assert_eq!(scope_of(&bob, r#"["acme/bob/s1", "refunds"]"#)?, scope!("acme/bob/s1"));

    // We wrote that JSON, but it has been in Bob's hands since.
    assert!(scope_of(&bob, r#"["acme/alice", "salary"]"#).is_err(), "Bob searches Alice's memory");
    println!("Solved: data that a client has held is the client's claim.");
    Ok(())
}
