use super::*;
use crate::search::text::fingerprint;
use crate::store::backend::{Detail, Role};

fn row(id: u64, step: u64) -> Row {
    Row {
        id: id.to_string().into(),
        position: step + 1,
        text: format!("word{step} and some others").into(),
        recorded_at: Timestamp::from_micros(0),
        expires_at: Some(Timestamp::from_micros(1)),
        detail: Detail::Part { document: step.to_string().into(), order: 1 },
        metadata: None,
        vector: None,
        origin: None,
    }
}

fn write(index: &mut Index, rows: impl IntoIterator<Item = Row>) {
    let (rows, now) = (rows.into_iter().collect(), Timestamp::from_micros(0));
    index.apply(Changes { dropped: Vec::new(), rows, now });
}

fn holding(rows: impl IntoIterator<Item = Row>) -> Index {
    let mut index = Index::new(Language::English);
    write(&mut index, rows);
    index
}

#[test]
fn steady_churn_does_not_grow_an_index() {
    let mut index = holding((0..100).map(|id| row(id, id)));
    let at_first = index.bytes();
    for step in 100..1_500 {
        write(&mut index, [row(step % 100, step)]);
        assert!(index.len() == 100 && index.bytes() < at_first * 3 / 2, "{} bytes", index.bytes());
    }
}

#[test]
fn a_change_to_a_clone_leaves_the_original_as_it_was() {
    let old = holding((0..1_000).map(|id| row(id, id)));
    let mut new = old.clone();
    write(&mut new, [row(7, 1_000)]);
    let counts = |index: &Index| {
        ["word7", "word1000"].map(|word| {
            let copies = index.copies(fingerprint(&format!("{word} and some others")));
            (index.words.doc_freq(Term::of(word)), copies.count())
        })
    };
    assert_eq!(counts(&old), [(1, 1), (0, 0)]);
    assert_eq!(counts(&new), [(0, 0), (1, 1)]);
}

#[test]
fn only_a_conversations_own_words_follow_each_other_and_in_their_order() {
    let message = |id, order, role| Row {
        detail: Detail::Message { conversation: "a".into(), order, role, tools: None },
        ..row(id, id)
    };
    let part = Row { detail: Detail::Part { document: "a".into(), order: 2 }, ..row(1, 1) };
    let index = holding([
        message(0, 1, Role::User),
        part,
        message(2, 9, Role::User),
        message(3, 5, Role::Assistant),
        message(4, 2, Role::Tool),
    ]);
    assert_eq!(index.len(), 4);
    let id = |slot| index.entry(slot).unwrap().id.as_str();
    let followers = |of| {
        let slot = (0..index.slots()).find(|&slot| id(slot) == of).unwrap();
        index.episodes.followers(slot).map(id).collect::<Vec<_>>()
    };
    assert_eq!((followers("0"), followers("1")), (vec!["3", "2"], vec![]));
}
