use std::error::Error;

use scoped_recall::{Budget, Prompt, StatedScope, scope};

fn main() -> Result<(), Box<dyn Error>> {
    let authenticated = scope!("acme/alice");
    let stated = StatedScope::from("acme/alice/s1"); // from the request's body

    let prompt = Prompt::at(&stated);
    //~^ RULE only a checked `Scope` is acted on
    prompt.compile(Budget::bytes(500))?;
    Ok(())
}
