use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let acme = memory.subtree(&scope!("acme"));
    let alice = scope!("acme/alice");
    let id = pollster::block_on(acme.at(&alice)?.remember("We close at six"))?;
    pollster::block_on(acme.promote(&alice, &id, &scope!("org" => "acme")))?;
    //~^ RULE scope versions never share visibility
    Ok(())
}
