use scoped_recall::{Composition, StatedScope, TypedScope, V0, V1, scope};

use crate::assert_refused;

fn stated(json: &str) -> Option<StatedScope> {
    serde_json::from_str(json).unwrap()
}

#[test]
fn a_stated_scope_wins_and_only_absence_falls_back() {
    let composition = Composition::new(scope!("acme"));
    assert_eq!(composition.turn(&scope!("globex/bob")), scope!("globex/bob"));
    let turn = |json| composition.turn_unchecked(stated(json).as_ref());
    assert_eq!(turn(r#""globex/bob""#).unwrap(), scope!("globex/bob"));
    assert_eq!(turn("null").unwrap(), scope!("acme"));
    assert_refused!(turn(r#""""#), EmptyScope);
    assert_refused!(turn("[]"), EmptyScope);
}

#[test]
fn an_unbound_composition_has_nothing_to_fall_back_on() {
    assert_refused!(Composition::<V0>::unbound().turn_unchecked(None), NoScopeStated);
}

#[test]
fn a_turn_keeps_the_version_of_its_composition() {
    let pairs = stated(r#"[["tenant","acme"]]"#);
    let native_path = StatedScope::from(scope!("tenant" => "acme").path());

    let positional = Composition::new(scope!("acme"));
    assert_refused!(positional.turn_unchecked(pairs.as_ref()), TypedScopeInV0);
    assert_refused!(positional.turn_unchecked(Some(&native_path)), MixedVersions);

    let native = Composition::<V1>::unbound();
    assert_eq!(native.turn_unchecked(pairs.as_ref()).unwrap(), scope!("tenant" => "acme"));
    assert_eq!(native.turn_unchecked(Some(&native_path)).unwrap(), scope!("tenant" => "acme"));
    assert_refused!(native.turn_unchecked(Some(&"acme".into())), MixedVersions);
}

#[test]
fn a_client_may_only_narrow_its_scope() {
    // The bound scope plays no part.
    let composition = Composition::new(scope!("acme"));
    let alice = scope!("acme/alice");
    let turn = |path: &str| composition.turn_within(&alice, Some(&path.into()));

    assert_eq!(composition.turn_within(&alice, None).unwrap(), alice);
    assert_eq!(turn("acme/alice").unwrap(), alice);
    assert_eq!(turn("acme/alice/s1").unwrap(), scope!("acme/alice/s1"));
    for outside in ["acme", "acme/bob", "acme/alice2", "globex/alice/s1"] {
        assert_refused!(turn(outside), OutsideAuthenticated);
    }
    assert_refused!(turn(""), EmptyScope);
    assert_refused!(turn("acme/alice/"), EmptySegment);
}

#[test]
fn a_typed_scope_keeps_every_level_and_is_checked() {
    struct Chain(&'static [&'static str]);
    impl TypedScope for Chain {
        fn levels(&self) -> Vec<(&str, String)> {
            self.0.iter().map(|id| ("unit", id.to_string())).collect()
        }
    }
    let composition = Composition::new(scope!("org" => "acme"));
    let turn = composition.turn_typed(&Chain(&["a", "b", "c", "d"])).unwrap();
    assert_eq!(turn, scope!("unit" => "a", "unit" => "b", "unit" => "c", "unit" => "d"));
    assert_refused!(composition.turn_typed(&std::sync::Arc::new(Chain(&[]))), EmptyScope);
    assert_refused!(composition.turn_typed(&Chain(&["a", " "])), BlankName);
}

#[test]
fn a_stated_scope_is_a_path_or_pairs_and_nothing_else() {
    for json in [r#""acme""#, r#"[["org","acme"]]"#] {
        assert_eq!(serde_json::to_string(&stated(json)).unwrap(), json);
    }
    for json in ["0", "false", "{}", r#"["acme"]"#, r#"[["org"]]"#, r#"[["org",7]]"#] {
        assert!(serde_json::from_str::<StatedScope>(json).is_err(), "{json}");
    }
    let flood = serde_json::json!(["x".repeat(100_000)]).to_string();
    assert!(serde_json::from_str::<StatedScope>(&flood).unwrap_err().to_string().len() < 200);
}
