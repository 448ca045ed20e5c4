//! Calls each escape hatch once, and some of their neighbours that are not one.

use std::error::Error;

use scoped_recall::*;

#[derive(serde::Deserialize)]
struct Job {
    #[serde(with = "scoped_recall::trusted_scope")]
    owner: Scope<V0>,
}

fn metadata(passage: &Passage, entry: &Entry, _: &SourceRequest<Blind>) -> bool {
    passage.metadata() == entry.metadata()
}

fn main() -> Result<(), Box<dyn Error>> {
    let Job { owner: alice } = serde_json::from_str(r#"{"owner": "acme/alice"}"#)?;
    let acme = Scope::<V0>::parse("acme")?;
    Scope::positional("acme").build()?;
    Scope::from_levels([("org", "acme")])?;
    let _ = Message::user("text").text();
    AnyScope::parse("acme")?;
    Composition::<V0>::unbound().turn_unchecked(Some(&"acme".into()))?;
    backend::Address::of(&acme);
    backend::Address::parse("acme")?;

    Authored::from_operator(Untrusted::from("text").expose());
    Authored::for_scope(&acme, &*String::new().leak());
    HydratedSource::new(&acme, ["text"]);
    StaticSource::new(&*Box::leak(Box::<str>::from("text")));

    let _ = metadata;
    let memory = Memory::<V0>::new(InMemory::new());
    drop((memory.at(&alice), memory.export(&alice), memory.export_all()));
    drop((memory.erase(&alice), memory.import(std::io::empty())));
    drop((memory.promote(&alice, "id", &acme), memory.rename(&alice, &acme)));

    let _ =
        (scope!("acme/alice").with_session("s1")?, scope!("org" => "acme").child("user", "al")?);
    let subtree = memory.subtree(&alice);
    drop((subtree.at(&alice)?, subtree.subtree(&alice)?, subtree.export(), subtree.erase()));
    drop((subtree.promote(&alice, "id", &alice), subtree.root().recall("text")));

    let compiled = Prompt::at(&alice).compile(Budget::bytes(500))?;
    let _ = (compiled.as_str(), compiled.standing(), compiled.per_turn());
    let _ = (compiled.system(), compiled.to_openai(&[], "text"));
    Ok(())
}
