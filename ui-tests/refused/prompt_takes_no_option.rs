use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Some(Contribution::authored(contribution_id!("rules"), "You plan meals.").build());
    let prompt = Prompt::at(&scope!("acme")).with(rules);
    //~^ RULE a prompt takes only built contributions
    prompt.compile(Budget::bytes(500))?;
    Ok(())
}
