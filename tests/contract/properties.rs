//! Seeded properties of scopes, held against plain lists of levels.

use fastrand::Rng;
use scoped_recall::{AnyScope, Scope, V0, V1, Version, trusted_scope};

type Levels = Vec<(String, String)>;

// Few names, and each the start of another, so that near misses are common.
const POSITIONAL_IDS: [&str; 5] = ["a", "ab", "a.", "A", "a-"];
const NATIVE_NAMES: [&str; 8] = ["a", "ab", "a\"", "a\\", "a\"]", "a\"],[\"a", "a/é", " 花"];

fn positional(rng: &mut Rng) -> (Scope<V0>, Levels) {
    let kinds = &["tenant", "principal", "session"][..rng.usize(1..=3)];
    let levels: Levels = kinds
        .iter()
        .map(|&kind| (kind.into(), rng.choice(POSITIONAL_IDS).unwrap().into()))
        .collect();
    let ids: Vec<_> = levels.iter().map(|(_, id)| id.as_str()).collect();
    let scope = match ids[..] {
        [tenant] => Scope::positional(tenant).build(),
        [tenant, user] => Scope::positional(tenant).principal(user).build(),
        _ => Scope::positional(ids[0]).principal(ids[1]).session(ids[2]).build(),
    };
    (scope.unwrap(), levels)
}

fn native(rng: &mut Rng) -> (Scope<V1>, Levels) {
    let depth = rng.usize(1..=4);
    let mut name = |among| NATIVE_NAMES[rng.usize(..among)].to_owned();
    let levels: Levels = (0..depth).map(|_| (name(2), name(NATIVE_NAMES.len()))).collect();
    (Scope::from_levels(levels.clone()).unwrap(), levels)
}

fn sample<T>(count: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(7);
    (0..count).map(|_| make(&mut rng)).collect()
}

#[test]
fn coverage_is_a_partial_order_on_whole_levels() {
    fn check<V: Version>(scopes: &[(Scope<V>, Levels)]) {
        let mut strictly_covered = 0;
        for (a, a_levels) in scopes {
            for (b, b_levels) in scopes {
                let distance = b_levels.strip_prefix(&a_levels[..]).map(<[_]>::len);
                assert_eq!((a.covers(b), a.distance(b)), (distance.is_some(), distance), "{a} {b}");
                assert_eq!(a.covers(b) && b.covers(a), a == b);
                assert_eq!(a.cmp(b), a_levels.cmp(b_levels));
                if a.covers(b) && a != b {
                    strictly_covered += 1;
                    assert!(scopes.iter().all(|(c, _)| !b.covers(c) || a.covers(c)));
                    assert_eq!(&b.ancestor(a.depth()).unwrap(), a);
                }
            }
        }
        assert!(strictly_covered > 500, "the sample is too thin: {strictly_covered}");
    }
    check(&sample(300, positional));
    check(&sample(300, native));
}

#[test]
fn paths_round_trip() {
    fn check<V: Version>((scope, levels): &(Scope<V>, Levels)) {
        let parsed: Scope<V> = scope.to_string().parse().unwrap();
        assert!(parsed.levels().eq(levels.iter().map(|(kind, id)| (&**kind, &**id))));
        assert_eq!(AnyScope::parse(scope.path()).unwrap(), scope.clone().into());
        let read: Scope<V> = trusted_scope::deserialize(serde_json::json!(scope)).unwrap();
        assert_eq!(&read, scope);
    }
    sample(1_000, positional).iter().for_each(check);
    for pair in sample(1_000, native) {
        check(&pair);
        assert_eq!(pair.0.path(), serde_json::json!(["memory-scope", 1, pair.1]).to_string());
    }
}

#[test]
fn only_canonical_paths_parse() {
    let noise = ["/", " ", "\n", "\"", "\\", "\\u0061", "[", "]", ",", "a", "1", "é", "\0", ""];
    let damaged = sample(20_000, |rng| {
        let path =
            if rng.bool() { positional(rng).0.to_string() } else { native(rng).0.to_string() };
        let start = path.floor_char_boundary(rng.usize(..=path.len()));
        let end = path.ceil_char_boundary(start + rng.usize(..3));
        [&path[..start], rng.choice(noise).unwrap(), &path[end..]].concat()
    });
    let mut parsed = 0;
    for path in &damaged {
        let read = AnyScope::parse(path).ok();
        assert_eq!(read.as_ref().map(AnyScope::path), is_canonical(path).then_some(&**path));
        parsed += usize::from(read.is_some());
    }
    assert!((1_000..19_000).contains(&parsed), "the sample is one-sided: {parsed}");
}

/// The grammar again, written the slow and obvious way.
fn is_canonical(path: &str) -> bool {
    let Ok((_, _, levels)) = serde_json::from_str::<(String, u64, Levels)>(path) else {
        let permitted = |c: char| c.is_ascii_alphanumeric() || "_.:@-".contains(c);
        let is_id = |id: &str| !id.is_empty() && id.chars().all(permitted);
        return path.split('/').count() <= 3 && path.split('/').all(is_id);
    };
    let is_name = |name: &str| !name.trim().is_empty() && !name.contains(char::is_control);
    !levels.is_empty()
        && levels.iter().all(|(kind, id)| is_name(kind) && is_name(id))
        && serde_json::to_string(&("memory-scope", 1, levels)).unwrap() == path
}
