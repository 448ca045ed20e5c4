use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let json = r#""acme/alice""#;
    let owner: AnyScope = serde_json::from_str(json)?;
    //~^ RULE a `Scope` is never deserialized
    assert_eq!(owner.path(), "acme/alice");
    Ok(())
}
