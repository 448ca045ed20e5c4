use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let subtree = memory.subtree(&scope!("acme/bob"));
    let path = "acme/bob/s1"; // from the request
    subtree.at(&StatedScope::from(path))?;
    Ok(())
}
