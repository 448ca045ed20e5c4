use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    let recall = Some(HydratedSource::new(&alice, ["Alice is vegetarian"]));
    let id = contribution_id!("recall");
    let recalled = Contribution::recalled(id, recall).build();
    //~^ RULE a recalled contribution reads from a `Source`
    let mut prompt = Prompt::at(&alice);
    prompt.extend([recalled]);
    prompt.compile(Budget::bytes(500))?;
    Ok(())
}
