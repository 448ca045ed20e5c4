//! A run-time refusal is one short line with the value, the rule and the fix.

use scoped_recall::*;

use crate::sources::recalled;

/// Every refusal that can repeat a caller's text, for one such text.
fn refusals(text: &str) -> Vec<ContractError> {
    let (odd, plain) =
        (format!("{text}\n\u{1b}[2J\u{202e}"), Scope::from_levels([("k", text)]).unwrap());
    let other = scope!("k" => "other");
    let id = ContributionId::parse(text).unwrap();
    let declare = |json: &str| {
        let json = format!(r#"{{"contribution_id":"{text}",{json}}}"#);
        Contribution::from_declaration(serde_json::from_str(&json).unwrap(), StaticSource::new(""))
    };
    let pairs = serde_json::from_value(serde_json::json!([["k", text]])).unwrap();
    let instructions = Contribution::authored(id, Authored::for_scope(&plain, "")).build();
    vec![
        Scope::<V0>::parse(&format!("{text}//")).unwrap_err(),
        Scope::<V0>::parse(&odd).unwrap_err(),
        Scope::<V0>::parse(&format!("{text}/b/c/d")).unwrap_err(),
        Scope::<V0>::parse(&text.repeat(20_000 * 6 / text.len())).unwrap_err(),
        Scope::<V0>::parse(plain.path()).unwrap_err(),
        Scope::<V1>::parse(&format!("[{odd}")).unwrap_err(),
        plain.child("k", &odd).unwrap_err(),
        scope!("acme").up_to(&odd).unwrap_err(),
        plain.ancestor(9).unwrap_err(),
        plain.up_to(&odd).unwrap_err(),
        plain.child("k", "i").unwrap().up_to("k").unwrap_err(),
        other.narrow_to(&plain).unwrap_err(),
        Composition::<V0>::unbound().turn_unchecked(Some(&pairs)).unwrap_err(),
        Composition::<V1>::unbound().turn_within(&other, Some(&pairs)).unwrap_err(),
        ContributionId::parse(&odd).unwrap_err(),
        odd.parse::<Layer>().unwrap_err(),
        declare(r#""layer":"L0""#).unwrap_err(),
        declare(r#""tier":"platform""#).unwrap_err(),
        declare(r#""pinned":true"#).unwrap_err(),
        declare(r#""scope":"tenant""#).unwrap_err(),
        recalled(HydratedSource::new(&other, [""])).read(&plain, 0).unwrap_err(),
        instructions.read(&other, 0).unwrap_err(),
    ]
}

#[test]
fn each_names_the_value_escaped_and_shortened_then_the_rule_and_the_fix() {
    for text in ["marker".to_owned(), "marker".repeat(5_000)] {
        for error in refusals(&text) {
            let message = error.to_string();
            let (value_and_rule, fix) = message.split_once("; fix: ").expect(&message);
            assert!(
                value_and_rule.contains("marker") && value_and_rule.contains(": "),
                "{message}"
            );
            assert!(!error.client_message().contains("fix: ") && !fix.contains("marker"));
            assert!(!fix.is_empty() && message.len() < 600, "{message}");
            assert!(!message.contains(['\n', '\u{1b}', '\u{202e}']), "{message:?}");
        }
    }
}

#[test]
fn shortening_never_splits_a_character() {
    for padding in 0..4 {
        let path = "a".repeat(padding) + &"🦀".repeat(100) + &"z".repeat(padding);
        assert!(AnyScope::parse(&path).unwrap_err().to_string().contains("🦀…🦀"));
    }
}

#[test]
fn a_kind_tells_the_clients_faults_from_the_programs() {
    let (acme, composition) = (scope!("acme"), Composition::<V0>::unbound());
    let kind = |path: &str| composition.turn_within(&acme, Some(&path.into())).unwrap_err().kind();
    assert_eq!(kind("acme/"), ErrorKind::InvalidInput);
    assert_eq!(kind(scope!("org" => "acme").path()), ErrorKind::InvalidInput);
    assert_eq!(kind("globex"), ErrorKind::Forbidden);
}

#[test]
fn not_your_scope_is_one_kind_and_never_names_the_owner() {
    let (acme, globex) = (scope!("acme"), scope!("globex"));
    let theirs = HydratedSource::new(&globex, ["a fact"]);
    let tone = Contribution::authored(contribution_id!("tone"), Authored::for_scope(&globex, "…"));
    for error in [
        recalled(theirs.clone()).read(&acme, 0).unwrap_err(),
        recalled(HydratedSource::new(&acme, theirs.passages())).read(&acme, 0).unwrap_err(),
        tone.build().read(&acme, 0).unwrap_err(),
        theirs.for_descendant(&acme).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Forbidden);
        assert!(!error.to_string().contains("globex"), "{error}");
    }
}

#[test]
fn a_client_is_told_its_own_mistake_and_nothing_else() {
    let bad_input = Scope::<V0>::parse("a/b/c/d").unwrap_err();
    assert_eq!(
        bad_input.client_message(),
        "scope `a/b/c/d` is too deep: a V0 scope has at most three levels, tenant/principal/session"
    );
    assert_eq!(scope!("acme").up_to("user").unwrap_err().client_message(), "the service failed");
}

#[test]
fn fields_hold_plain_values() {
    let (acme, globex) = (scope!("org" => "a \"b\" `c`"), scope!("org" => "globex"));
    let error = recalled(HydratedSource::new(&acme, ["a fact"])).read(&globex, 0).unwrap_err();
    let ContractError::WrongScope { id, bound, requested, .. } = error else { panic!("{error}") };
    assert_eq!(id, "recall");
    assert_eq!(Scope::<V1>::parse(&bound).unwrap(), acme);
    assert_eq!(Scope::<V1>::parse(&requested).unwrap(), globex);

    let error = ContributionId::parse(&"é".repeat(1 << 20)).unwrap_err();
    assert!(matches!(error, ContractError::InvalidId { id, .. } if id.len() == 65_536));
}
