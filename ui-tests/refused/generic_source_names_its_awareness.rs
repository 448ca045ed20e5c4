use std::error::Error;

use scoped_recall::*;

fn add<S: Source>(prompt: Prompt<V0>, recall: S) -> Prompt<V0> {
    prompt.with(Contribution::recalled(contribution_id!("recall"), recall).build())
    //~^ RULE is not known to fit a `V0` prompt
}

fn main() -> Result<(), Box<dyn Error>> {
    let alice = scope!("acme/alice");
    let recall = HydratedSource::new(&alice, ["Alice is vegetarian"]);
    add(Prompt::at(&alice), recall).compile(Budget::bytes(500))?;
    Ok(())
}
