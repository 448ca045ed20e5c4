use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let json = r#""acme/alice""#;
    let owner: AnyScope =
        trusted_scope::deserialize(&mut serde_json::Deserializer::from_str(json))?;
    assert_eq!(owner.path(), "acme/alice");
    Ok(())
}
