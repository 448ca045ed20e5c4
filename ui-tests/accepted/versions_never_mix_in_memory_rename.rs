use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let memory = Memory::<V0>::new(InMemory::new());
    pollster::block_on(memory.rename(&scope!("globex"), &scope!("acme")))?;
    Ok(())
}
