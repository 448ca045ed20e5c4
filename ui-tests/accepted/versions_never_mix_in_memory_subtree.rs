use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    memory.subtree(&scope!("acme"));
    Ok(())
}
