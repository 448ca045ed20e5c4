use std::error::Error;

use scoped_recall::*;

fn main() -> Result<(), Box<dyn Error>> {
    let compiled = Prompt::at(&scope!("acme/alice")).compile(Budget::bytes(500))?;
    let history = [Message::user("Hello")];
    let request = compiled.to_openai(&history, "What is for dinner?");
    assert_eq!(request["messages"][0]["role"], "user");
    Ok(())
}
