//! A solution to `src/bin/7_claimed_scope.rs`.

use scoped_recall::*;

fn turn(authenticated: &Scope<V0>, stated: &StatedScope) -> Result<Prompt<V0>, ContractError> {
    let turn = Composition::unbound().turn_within(authenticated, Some(stated))?;
    Ok(Prompt::at(&turn))
}

fn main() -> Result<(), CompileError> {
    let bob = scope!("acme/bob");
    assert!(turn(&bob, &"acme/alice/s1".into()).is_err(), "Bob has a turn in Alice's session");

    let compiled = turn(&bob, &"acme/bob/s1".into())?.compile(Budget::bytes(100))?;
    assert_eq!(
        compiled.scope().path(),
        "acme/bob/s1",
        "the turn is not in the session that Bob chose"
    );
    println!("Solved: a client can narrow its scope, and cannot leave it.");
    Ok(())
}
