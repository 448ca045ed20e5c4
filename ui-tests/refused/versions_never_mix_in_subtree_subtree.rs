use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    let acme = memory.subtree(&scope!("acme"));
    acme.subtree(&scope!("org" => "acme"))?;
    //~^ RULE scope versions never share visibility
    Ok(())
}
