use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let user_id = Some("alice"); // from a header
    let alice = Scope::positional("acme").principal(user_id).build()?;
    //~^ RULE a level's id is text
    assert_eq!(alice.principal(), Some("alice"));
    Ok(())
}
