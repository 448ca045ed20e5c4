//! The rules must not get in the way of these.

use std::collections::{BTreeSet, HashMap};

use scoped_recall::*;

use crate::sources::recalled;

fn prompt_for<V: Version>(scope: &Scope<V>, standing: bool) -> Prompt<V> {
    let recall = HydratedSource::new(scope.clone(), ["a fact"]);
    let recall = Contribution::recalled(contribution_id!("recall"), recall)
        .layer(if standing { layer::L1 } else { layer::L2 })
        .tier(if standing { tier::Profile } else { tier::Session })
        .sharing(if standing { sharing::Tenant } else { sharing::Profile });
    let mut rules = Contribution::authored(contribution_id!("rules"), "text").layer(if standing {
        Layer::L0
    } else {
        Layer::L1
    });
    if standing {
        rules = rules.pinned();
    }
    Prompt::at(scope).with(rules.build()).with(recall.build())
}

#[test]
fn generic_code_needs_one_bound_and_an_if_can_pick_a_layer() {
    let standing = prompt_for(&scope!("acme"), true).compile(Budget::bytes(900)).unwrap();
    let per_turn = prompt_for(&scope!("org" => "acme"), false).compile(Budget::bytes(900)).unwrap();
    assert!(standing.standing().is_some() && standing.per_turn().is_none());
    assert!(per_turn.standing().is_none() && per_turn.per_turn().is_some());
}

#[test]
fn a_vec_holds_mixed_contributions() {
    let acme = scope!("acme");
    let mixed = vec![
        Contribution::authored(contribution_id!("rules"), "one").build().for_version(),
        Contribution::authored(contribution_id!("tone"), Authored::for_scope(&acme, "two")).build(),
        Contribution::recalled(contribution_id!("faq"), StaticSource::new("three"))
            .build()
            .for_version(),
        recalled(HydratedSource::new(acme.clone(), ["four"])),
    ];
    let (mut borrowed, mut owned) = (Prompt::at(&acme), Prompt::at(&acme));
    borrowed.extend(&mixed);
    Extend::extend(&mut owned, mixed);
    for prompt in [borrowed, owned] {
        let text = prompt.compile(Budget::bytes(900)).unwrap().as_str().to_owned();
        assert!(["one", "two", "three", "four"].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_helper_can_be_generic_over_awareness() {
    fn add<A: FitsIn<V>, V: Version>(scope: &Scope<V>, contribution: Contribution<A>) -> Prompt<V> {
        assert!(contribution.read(scope, 0).is_ok());
        Prompt::at(scope).with(contribution)
    }
    let prompt = add(&scope!("acme"), recalled(StaticSource::new("a fact")));
    assert!(prompt.compile(Budget::bytes(900)).unwrap().as_str().contains("a fact"));
}

#[test]
fn borrowed_arguments_need_no_clone() {
    let levels = vec![("org".to_owned(), "acme".to_owned())];
    let acme = Scope::from_levels(&levels).unwrap();
    assert_eq!(acme, Scope::from_levels(levels).unwrap());

    let texts = ["kept", "dropped"];
    let all = HydratedSource::new(&acme, texts.iter());
    let first = HydratedSource::new(all.scope(), &all.passages()[..1]);
    assert_eq!(first.passages(), [Passage::new(all.passages()[0].text())]);
}

#[test]
fn a_scope_is_a_map_key() {
    let quota = HashMap::from([(scope!("acme/alice"), 3)]);
    assert_eq!(quota[&scope!("acme/alice/s1").up_to("principal").unwrap()], 3);
    assert_eq!(serde_json::to_string(&quota).unwrap(), r#"{"acme/alice":3}"#);

    let sorted = BTreeSet::from([scope!("acme-x"), scope!("acme/alice"), scope!("acme")]);
    assert!(sorted.iter().map(Scope::path).eq(["acme", "acme/alice", "acme-x"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn everything_crosses_awaits_and_threads() {
    let task = tokio::spawn(async {
        let builder = Scope::positional("acme");
        tokio::task::yield_now().await;
        let acme = builder.build()?;
        let (levels, recall) = (acme.levels(), HydratedSource::new(acme.clone(), ["a fact"]));
        let unbuilt = Contribution::recalled(contribution_id!("recall"), recall);
        let prompt = Prompt::at(&acme);
        tokio::task::yield_now().await;
        prompt.with(unbuilt.build()).compile(Budget::bytes(levels.count() * 900))
    });
    assert!(task.await.unwrap().unwrap().as_str().contains("a fact"));
}
