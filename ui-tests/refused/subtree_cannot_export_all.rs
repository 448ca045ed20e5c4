use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let subtree = memory.subtree(&scope!("acme/bob"));
    pollster::block_on(subtree.export_all().write_to(Vec::new()))?;
    //~^ RULE a `Subtree` never acts on the whole store
    Ok(())
}
