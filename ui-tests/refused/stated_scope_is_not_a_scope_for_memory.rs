use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let authenticated = scope!("acme/alice");
    let stated = StatedScope::from("acme/alice/s1");

    let handle = memory.at(&stated);
    //~^ RULE only a checked `Scope` is acted on
    assert!(authenticated.covers(handle.scope()));
    Ok(())
}
