use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    let recall = HydratedSource::new(&alice, ["Alice is vegetarian"]);
    let all: Vec<Box<dyn Source<Awareness = V0>>> = Vec::new();
    //~^ RUSTC is not dyn compatible
    assert_eq!(all.len(), 2);
    Ok(())
}
