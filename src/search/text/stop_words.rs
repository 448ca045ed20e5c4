//! Words that are grammar rather than subject matter, from the lists of NLTK.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

const ENGLISH: &str = "en";

/// Whether `word`, which is folded, is an English stop word.
pub(super) fn is_english(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let listed = stop_words::get(ENGLISH);
        // The list has pieces of contractions, such as `won` from `won't` and `d` from `I'd`. Our
        // tokenizer never makes those pieces, so here they are real words, as in `vitamin D`.
        let is_half = |word: &str| {
            listed.contains(&format!("{word}'t").as_str())
                || (word.len() == 1 && !matches!(word, "a" | "i"))
        };
        let unlisted = ["also", "could", "might", "must", "shall", "whose", "would"];
        listed.iter().copied().filter(|word| !is_half(word)).chain(unlisted).collect()
    });
    WORDS.contains(word)
}

/// Which of a query's `words`, in lower case, are stop words of the language that it seems to be in.
///
/// The language is identified by a vote: each word counts for every language that lists it as a
/// stop word. The winner needs at least two votes, and more than English has. `None` if there is no
/// such winner, or if a third or more of the words are English stop words.
pub(super) fn of_another_language(words: &[&str]) -> Option<Vec<bool>> {
    /// For each stop word, a bit for each language that has it.
    static LANGUAGES: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
        let mut languages = HashMap::<_, u64>::default();
        // The lists are named here because another crate in the build may turn on further ones, and
        // a ranking must not depend on that. Hindi in Latin letters is left out, because its list
        // is mostly English words.
        const CODES: &str =
            "ar az bn ca da de el es eu fi fr he hu id it kk ne nl no pt ro ru sl sq sv ta tr";
        for (bit, words) in CODES.split(' ').filter_map(stop_words::lookup).enumerate() {
            words.iter().for_each(|&word| *languages.entry(word).or_default() |= 1 << bit);
        }
        languages
    });

    let english = words.iter().filter(|word| is_english(word)).count();
    if 3 * english >= words.len() {
        return None;
    }
    let languages: Vec<_> = words.iter().map(|&word| *LANGUAGES.get(word).unwrap_or(&0)).collect();
    let has = |bit: u32| languages.iter().map(move |languages| languages >> bit & 1 == 1);
    let candidates = u64::BITS - languages.iter().fold(0, |all, bits| all | bits).leading_zeros();
    let (votes, bit) =
        (0..candidates).map(|bit| (has(bit).filter(|&has| has).count(), bit)).max()?;
    (votes > english.max(1)).then(|| has(bit).collect())
}
