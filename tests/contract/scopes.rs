use scoped_recall::{AnyScope, ErrorKind, Scope, V0, V1, scope, trusted_scope};

use crate::assert_refused;

const LIMIT: usize = 65_536;

#[test]
fn a_memory_is_visible_in_its_scope_and_below() {
    let alice = scope!("acme/alice");
    assert_eq!(alice.distance(&alice), Some(0));
    assert_eq!(alice.distance(&scope!("acme/alice/s1")), Some(1));
    assert_eq!(scope!("acme").distance(&scope!("acme/alice/s1")), Some(2));
    for hidden in ["acme", "acme/bob", "acme/alice2", "acme/Alice", "globex/alice", "acme/b/alice"]
    {
        let hidden = Scope::<V0>::parse(hidden).unwrap();
        assert!(!alice.covers(&hidden), "{hidden}");
        assert_eq!(alice.distance(&hidden), None);
        assert_refused!(alice.narrow_to(&hidden), NotADescendant);
    }
}

#[test]
fn native_levels_compare_by_kind_and_id() {
    let team = scope!("org" => "acme", "team" => "7");
    assert_eq!(scope!("org" => "acme").distance(&team), Some(1));
    assert!(!team.covers(&scope!("org" => "acme", "user" => "7")));
    assert!(!team.covers(&scope!("org" => "acme", "team" => "77")));
    assert!(!team.covers(&scope!("org" => "acme")));
    // Never normalised: one letter against two code points.
    assert_ne!(scope!("org" => "\u{e9}"), scope!("org" => "e\u{301}"));
}

#[test]
fn paths_levels_and_segments_are_as_documented() {
    let session = Scope::positional("acme").principal("a.b_c:d@e-f").session("s1").build().unwrap();
    assert_eq!(session.path(), "acme/a.b_c:d@e-f/s1");
    assert!(session.levels().map(|(kind, _)| kind).eq(["tenant", "principal", "session"]));
    assert!(session.segments().eq(["acme", "a.b_c:d@e-f", "s1"]));
    assert_eq!((session.depth(), session.identity_version()), (3, 0));

    let team = scope!("org" => "acme").child("team", "ml").unwrap();
    assert_eq!(team.path(), r#"["memory-scope",1,[["org","acme"],["team","ml"]]]"#);
    assert!(team.levels().eq([("org", "acme"), ("team", "ml")]));
    assert_eq!((team.depth(), team.identity_version()), (2, 1));
}

#[test]
fn a_missing_id_never_widens_a_scope() {
    assert_refused!(Scope::<V0>::parse(""), EmptyScope);
    for path in ["acme/", "acme//", "acme//s1", "/acme", "/", "acme/alice/", "acme/alice/s1/"] {
        assert_refused!(Scope::<V0>::parse(path), EmptySegment);
    }
    assert_refused!(Scope::positional("").build(), EmptySegment);
    assert_refused!(Scope::positional("acme").principal("").build(), EmptySegment);
    assert_refused!(Scope::positional("acme").principal("").session("s1").build(), EmptySegment);
    assert_refused!(Scope::positional("acme").principal("al").session("").build(), EmptySegment);
}

#[test]
fn an_id_cannot_forge_a_level() {
    for id in ["bob/s1", "bob\n", " bob", "b\0", "bób", "b\\", "b%2Fs", "*"] {
        assert_refused!(Scope::positional(id).build(), SegmentCharset);
        assert_refused!(Scope::positional("acme").principal(id).build(), SegmentCharset);
    }
    assert_refused!(Scope::<V0>::parse("acme/alice\n"), SegmentCharset);
    assert_refused!(Scope::<V0>::parse("a/b/c/d"), TooDeep);

    let forged = Scope::from_levels([("org", r#"acme"],["team","ml"#)]).unwrap();
    assert_eq!(forged.depth(), 1);
    assert!(!scope!("org" => "acme").covers(&forged));
}

#[test]
fn native_names_are_never_blank_and_hold_no_control_character() {
    assert_refused!(Scope::from_levels([("", ""); 0]), EmptyScope);
    for character in ('\0'..'\u{3100}').chain(['\u{feff}', '🦀', char::MAX]) {
        let name = character.to_string();
        for scope in [Scope::from_levels([("org", &name)]), Scope::from_levels([(&name, "acme")])] {
            if character.is_control() {
                assert_refused!(scope, ControlCharacter);
            } else if character.is_whitespace() {
                assert_refused!(scope, BlankName);
            } else {
                assert!(scope.is_ok(), "{character:?}");
            }
        }
    }
    assert_refused!(scope!("org" => "acme").child("user", ""), BlankName);
    assert_eq!(scope!("org" => " a ").segments().next(), Some(" a "));
}

#[test]
fn a_native_path_has_one_spelling() {
    for path in [
        r#"["memory-scope", 1,[["org","acme"]]]"#,
        r#"["memory-scope",1,[["org","acme"]]] "#,
        r#"["memory-scope",1.0,[["org","acme"]]]"#,
        r#"["memory-scope",2,[["org","acme"]]]"#,
        r#"["other",1,[["org","acme"]]]"#,
        r#"["memory-scope",1,[["org","\u0061cme"]]]"#,
        r#"["memory-scope",1,[["org","a\/b"]]]"#,
        r#"["memory-scope",1,[["org","acme","x"]]]"#,
        r#"["memory-scope",1,[["org",7]]]"#,
        r#"[["org","acme"]]"#,
        &"[".repeat(LIMIT),
    ] {
        assert_refused!(Scope::<V1>::parse(path), NonCanonicalPath);
        assert_refused!(AnyScope::parse(path), NonCanonicalPath);
    }
    assert_refused!(Scope::<V1>::parse(r#"["memory-scope",1,[]]"#), EmptyScope);
}

#[test]
fn a_path_of_the_other_version_is_named_as_such() {
    let native = scope!("tenant" => "acme");
    assert_refused!(Scope::<V0>::parse(native.path()), MixedVersions);
    assert_refused!(Scope::<V1>::parse("acme"), MixedVersions);
    assert_refused!(Scope::<V0>::try_from(AnyScope::from(native.clone())), MixedVersions);
    assert_ne!(AnyScope::from(native), AnyScope::from(scope!("acme")));
}

#[test]
fn a_path_may_reach_the_limit_and_not_pass_it() {
    assert!(Scope::positional("a".repeat(LIMIT - 2)).principal("b").build().is_ok());
    assert_refused!(Scope::positional("a".repeat(LIMIT - 1)).principal("b").build(), TooLong);

    // A quote counts as it is written, with its backslash.
    let room = LIMIT - scope!("k" => "\"").path().len();
    let longest = Scope::from_levels([("k", format!("\"{}", "a".repeat(room)))]).unwrap();
    assert_eq!(longest.path().len(), LIMIT);
    assert_eq!(Scope::<V1>::parse(longest.path()).unwrap(), longest);
    assert_refused!(Scope::from_levels([("k", format!("\"{}", "a".repeat(room + 1)))]), TooLong);
    assert_refused!(longest.child("k", "i"), TooLong);
    assert_refused!(Scope::from_levels(std::iter::repeat(("k", "i"))), TooLong);

    let deep = Scope::from_levels(std::iter::repeat_n(("k", "i"), 6_000)).unwrap();
    assert_eq!(deep.ancestor(1).unwrap().distance(&deep), Some(5_999));
}

#[test]
fn an_ancestor_is_chosen_by_depth_or_by_kind() {
    let session = scope!("acme/alice/s1");
    assert_eq!(session.ancestor(1).unwrap(), scope!("acme"));
    assert_eq!(session.ancestor(3).unwrap(), session);
    for depth in [0, 4, usize::MAX] {
        assert_refused!(session.ancestor(depth), NoSuchDepth);
    }
    assert_eq!(session.up_to("principal").unwrap(), scope!("acme/alice"));
    assert_eq!(session.up_to("session").unwrap(), session);
    assert_refused!(scope!("acme").up_to("principal"), KindAbsent);

    let nested = scope!("org" => "acme", "team" => "ml", "team" => "vision");
    assert_eq!(nested.up_to("org").unwrap(), scope!("org" => "acme"));
    assert_refused!(nested.up_to("team"), KindRepeated);
}

#[test]
fn a_positional_scope_names_its_levels_without_a_string() {
    let (acme, alice, session) = (scope!("acme"), scope!("acme/alice"), scope!("acme/alice/s1"));
    fn ids(scope: &Scope<V0>) -> (&str, Option<&str>, Option<&str>) {
        (scope.tenant(), scope.principal(), scope.session())
    }
    assert_eq!(ids(&acme), ("acme", None, None));
    assert_eq!(ids(&alice), ("acme", Some("alice"), None));
    assert_eq!(ids(&session), ("acme", Some("alice"), Some("s1")));

    assert_eq!(session.up_to_tenant(), acme);
    assert_eq!(session.up_to_principal().unwrap(), alice);
    assert_eq!(session.up_to_session().unwrap(), session);
    assert_refused!(acme.up_to_principal(), KindAbsent);
    assert_refused!(alice.up_to_session(), KindAbsent);

    assert_eq!(alice.with_session("s1").unwrap(), session);
    assert_refused!(acme.with_session("s1"), KindAbsent);
    assert_refused!(session.with_session("s2"), NotADescendant);
    assert_refused!(alice.with_session("../bob"), SegmentCharset);
    assert_refused!(alice.with_session(""), EmptySegment);

    // No client's input can cause this one.
    assert_eq!(session.up_to("user").unwrap_err().kind(), ErrorKind::Fault);
}

#[test]
fn serde_enforces_the_same_rules() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Job {
        #[serde(with = "trusted_scope")]
        owner: Scope<V0>,
        #[serde(with = "trusted_scope", default)]
        parent: Option<Scope<V0>>,
        #[serde(with = "trusted_scope", default)]
        others: Vec<AnyScope>,
    }
    let job = Job {
        owner: scope!("acme/alice"),
        parent: Some(scope!("acme")),
        others: vec![scope!("org" => "acme").into()],
    };
    let json = serde_json::to_value(&job).unwrap();
    assert_eq!(json["owner"], "acme/alice");
    assert_eq!(serde_json::from_value::<Job>(json).unwrap(), job);

    let read = |owner: &str| serde_json::from_str::<Job>(&format!(r#"{{"owner":{owner}}}"#));
    let error = read(r#""acme/""#).unwrap_err();
    assert!(error.to_string().contains("has an empty level"), "{error}");
    for owner in ["null", "7", r#"["acme"]"#, r#"{"tenant":"acme"}"#] {
        assert!(read(owner).is_err(), "{owner}");
    }
}
