use std::{
    collections::HashSet,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, UNIX_EPOCH},
};

use scoped_recall::{compiler::CacheKey, *};

use crate::sources::{Answers, recalled};

fn key<A: FitsIn<V0>>(contribution: Contribution<A>, scope: &Scope<V0>) -> CacheKey {
    contribution.for_version().cache_key(scope, 0).unwrap().expect("a key")
}

fn assert_distinct<const N: usize>(keys: [CacheKey; N]) {
    assert_eq!(keys.iter().collect::<HashSet<_>>().len(), N, "{keys:#?}");
}

#[test]
fn scope_aware_content_is_keyed_by_the_whole_scope_under_every_sharing() {
    let scopes = || [scope!("acme"), scope!("acme/al"), scope!("acme/al/s1"), scope!("acme/bo")];
    for sharing in [Sharing::Deployment, Sharing::Tenant, Sharing::Profile] {
        assert_distinct(scopes().map(|scope| {
            let source = Answers::<V0>(|_| Ok(Reading::new(["text"]).with_revision("1")));
            key(
                Contribution::recalled(contribution_id!("a"), source).sharing(sharing).build(),
                &scope,
            )
        }));
        assert_distinct(scopes().map(|scope| {
            let text = Authored::for_scope(&scope!("acme"), "text");
            key(
                Contribution::authored(contribution_id!("a"), text).sharing(sharing).build(),
                &scope,
            )
        }));
    }
}

#[test]
fn blind_content_has_one_key_for_all_tenants() {
    let rules = Contribution::authored(contribution_id!("rules"), "text").build();
    for blind in [rules, recalled(StaticSource::new("text"))] {
        assert_eq!(key(blind.clone(), &scope!("acme")), key(blind, &scope!("globex")));
    }
}

#[test]
fn a_key_holds_the_id_the_sharing_the_origin_and_the_text() {
    let acme = scope!("acme");
    let authored = |id, text| Contribution::authored(id, Authored::for_scope(&acme, text));
    let revised = Answers::<V0>(|_| Ok(Reading::new(["other"]).with_revision("text")));
    assert_distinct([
        key(authored(contribution_id!("recall"), "text").build(), &acme),
        key(authored(contribution_id!("b"), "text").build(), &acme),
        key(authored(contribution_id!("recall"), "text.").build(), &acme),
        key(authored(contribution_id!("recall"), "text").sharing(sharing::Tenant).build(), &acme),
        key(recalled(revised), &acme),
    ]);
}

#[test]
fn a_recalls_revision_is_a_digest_of_its_passages() {
    let acme = scope!("acme");
    let of = |passages: &[Passage]| {
        key(recalled(HydratedSource::new(acme.clone(), passages.to_vec())), &acme)
    };
    let dated = |days: u64| {
        Passage::new("ab").with_recorded_at(UNIX_EPOCH + Duration::from_secs(days * 86_400))
    };
    assert_eq!(of(&["ab".into()]), of(&["ab".into()]));
    assert_distinct([
        of(&[]),
        of(&["ab".into()]),
        of(&["a".into(), "b".into()]),
        of(&["b".into(), "a".into()]),
        of(&[dated(1)]),
        of(&[dated(2)]),
    ]);
}

#[test]
fn an_empty_revision_is_never_cached() {
    let live = recalled(Answers::<Blind>(|_| Ok(Reading::new(["text"]))));
    assert_eq!(live.cache_key(&scope!("acme"), 0).unwrap(), None);
}

#[test]
fn a_key_digests_the_content_and_keeps_the_scope_whole() {
    let scope = Scope::positional("a".repeat(1_000)).build().unwrap();
    let text = Authored::for_scope(&scope, "secret ".repeat(7_000));
    let key = key(Contribution::authored(contribution_id!("rules"), text).build(), &scope);
    assert!(key.as_str().contains(scope.path()) && key.as_str().len() < 1_100, "{key}");
    assert!(!format!("{key:?}").contains("secret"));
}

#[test]
fn a_key_is_made_from_the_content_without_another_read() {
    static READS: AtomicUsize = AtomicUsize::new(0);
    let live = recalled(Answers::<Blind>(|_| {
        let version = READS.fetch_add(1, Ordering::Relaxed).to_string();
        Ok(Reading::new([&version]).with_revision(version))
    }));
    let acme = scope!("acme");
    let [first, second] = [0, 1].map(|turn| live.read(&acme, turn).unwrap());
    let key = |content| CacheKey::of(&live, &acme, content).unwrap();
    assert_eq!(key(&first), key(&first));
    assert_ne!(key(&first), key(&second));
    assert_eq!(READS.load(Ordering::Relaxed), 2);
}
