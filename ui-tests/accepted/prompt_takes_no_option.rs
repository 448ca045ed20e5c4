use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Some(Contribution::authored(contribution_id!("rules"), "You plan meals.").build());
    let mut prompt = Prompt::at(&scope!("acme"));
    prompt.extend(rules);
    prompt.compile(Budget::bytes(500))?;
    Ok(())
}
