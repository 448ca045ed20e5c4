use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let user_id = Some("alice"); // from a header
    let alice = scope!("org" => "acme").child("user", user_id.ok_or("no user")?)?;
    assert_eq!(alice.depth(), 2);
    Ok(())
}
