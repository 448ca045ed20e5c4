//! Text keeps its owner, however a recall is taken apart and put together.

use std::convert::Infallible;

use scoped_recall::*;

use crate::{
    assert_refused,
    sources::{Answers, recalled, texts},
};

fn alices() -> HydratedSource<V0> {
    HydratedSource::new(scope!("acme/alice"), ["tea", "chess", "Porto"])
}

#[test]
fn no_new_wrapper_moves_text_above_or_beside_its_owner() {
    let alices = alices();
    let text = alices.passages()[0].text();
    let wrappers = |scope: &Scope<V0>| -> [Contribution<V0>; 6] {
        [
            recalled(HydratedSource::new(scope, alices.passages())),
            recalled(HydratedSource::new(scope, [text])),
            recalled(HydratedSource::new(scope, [Passage::new("own"), Passage::new(text)])),
            recalled(StaticSource::new(text)).for_version(),
            recalled(Answers::<V0>(|_| Ok(Reading::new(self::alices().passages())))),
            recalled(Answers::<Blind>(|_| Ok(Reading::new(self::alices().passages()))))
                .for_version(),
        ]
    };
    for outside in [scope!("acme"), scope!("acme/bob"), scope!("acme/alice2"), scope!("globex")] {
        for wrapper in wrappers(&outside) {
            assert_refused!(wrapper.read(&outside, 0), ForeignPassage);
            assert_refused!(wrapper.cache_key(&outside, 0), ForeignPassage);
        }
    }
    for inside in [scope!("acme/alice"), scope!("acme/alice/s1")] {
        for wrapper in wrappers(&inside) {
            assert!(texts(wrapper.read(&inside, 0).unwrap()).contains(&"tea".to_owned()));
        }
    }
}

#[test]
fn text_never_crosses_to_the_other_version() {
    let native = scope!("tenant" => "acme", "principal" => "alice");
    let moved = recalled(HydratedSource::new(&native, alices().passages()));
    assert_refused!(moved.read(&native, 0), ForeignPassage);
}

#[test]
fn the_first_owner_stays() {
    let session = HydratedSource::new(scope!("acme/alice/s1"), alices().passages());
    assert_eq!(session.passages()[0].scope(), Some(scope!("acme/alice").into()));
    assert_eq!(Passage::new("tea").scope(), None);
}

#[test]
fn reshaping_keeps_the_binding_and_changes_the_key() {
    let alice = scope!("acme/alice");
    let mut recall = alices();
    recall.retain(|passage| passage.text().expose() != "chess");
    recall.sort_by(|a, b| a.text().expose().cmp(b.text().expose()));
    assert_eq!(texts(recalled(recall.clone()).read(&alice, 0).unwrap()), ["Porto", "tea"]);
    recall.truncate(1);

    let recall = recalled(recall);
    assert_eq!(texts(recall.read(&alice, 0).unwrap()), ["Porto"]);
    assert_refused!(recall.read(&scope!("acme/bob"), 0), WrongScope);
    assert_ne!(
        recall.cache_key(&alice, 0).unwrap(),
        recalled(alices()).cache_key(&alice, 0).unwrap()
    );
}

#[test]
fn a_merge_takes_from_its_own_scope_and_above_only() {
    let alice = scope!("acme/alice");
    let mut recall = alices();
    for outside in [scope!("acme/bob"), scope!("acme/alice/s1")] {
        assert_refused!(recall.merge(HydratedSource::new(outside, ["secret"])), NotADescendant);
    }
    recall.merge(HydratedSource::new(&alice, [Passage::new("tea").with_score(1.0)])).unwrap();
    recall.merge(HydratedSource::new(scope!("acme"), ["closed on Fridays"])).unwrap();
    let merged = texts(recalled(recall).read(&alice, 0).unwrap());
    assert_eq!(merged, ["tea", "chess", "Porto", "closed on Fridays"]);
}

#[tokio::test]
async fn a_fetch_asks_and_binds_one_scope() {
    let alice = scope!("acme/alice");
    let retrieve = async |scope: Scope<V0>| Ok::<_, Infallible>([scope.to_string()]);
    let fetched = tokio::spawn(HydratedSource::fetch(alice.clone(), retrieve)).await.unwrap();
    let fetched = recalled(fetched.unwrap());
    assert_eq!(texts(fetched.read(&alice, 0).unwrap()), ["acme/alice"]);
    assert_refused!(fetched.read(&scope!("acme/bob"), 0), WrongScope);

    let failed = HydratedSource::fetch(&alice, async |_| Err::<[&str; 0], _>("down")).await;
    assert_eq!(failed.unwrap_err(), "down");
}
