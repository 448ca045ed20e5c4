use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let authenticated = scope!("acme/alice");
    let stated = StatedScope::from("acme/alice/s1");

    let handle =
        memory.at(&Composition::<V0>::unbound().turn_within(&authenticated, Some(&stated))?);
    assert!(authenticated.covers(handle.scope()));
    Ok(())
}
