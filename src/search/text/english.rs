//! What a stemmer does not know about English.

/// Whether `word` is a stop word that can still tell two memories apart. `no` and `not` reverse a
/// meaning, and `will` may be a name.
pub(super) fn is_qualifier(word: &str) -> bool {
    matches!(word, "no" | "not" | "will")
}

/// Whether `word` is a greeting, a thanks or a nod, which name no subject.
#[rustfmt::skip]
pub(super) fn is_pleasantry(word: &str) -> bool {
    matches!(
        word,
        "bye" | "hello" | "hey" | "hi" | "hmm" | "oh" | "ok" | "okay" | "please" | "really"
        | "sorry" | "sure" | "thank" | "thanks" | "yeah" | "yes"
    )
}

/// Whether `word` refers to the conversation itself and so names no subject, like `discuss` in
/// "what did we discuss yesterday?".
#[rustfmt::skip]
pub(super) fn is_about_talking(word: &str) -> bool {
    matches!(
        lemma(word),
        "ask" | "asked" | "chat" | "conversation" | "discuss" | "discussed" | "happen" | "happened"
        | "mention" | "mentioned" | "recap" | "remember" | "remind" | "say" | "speak"
        | "summarise" | "summarize" | "summary" | "talk" | "talked" | "talking" | "tell"
    )
}

/// Whether `word` is a verb with `not`, typed with no apostrophe.
#[rustfmt::skip]
pub(super) fn is_negation(word: &str) -> bool {
    matches!(
        word,
        "arent" | "cannot" | "cant" | "couldnt" | "didnt" | "doesnt" | "dont" | "hadnt" | "hasnt"
        | "havent" | "isnt" | "shouldnt" | "wasnt" | "werent" | "wont" | "wouldnt"
    )
}

/// Whether `ending`, after an apostrophe, is a possessive or a shortened verb.
pub(super) fn is_clitic(ending: &str) -> bool {
    matches!(ending, "s" | "d" | "m" | "ll" | "re" | "ve")
}

/// The lemma (dictionary form) of an irregular verb or plural, or else `word` itself. Ambiguous
/// forms, such as `left` and `rose`, stay as they are.
pub(super) fn lemma(word: &str) -> &str {
    // `thought` becomes `think`, so `thoughts` must too, or the two would no longer match.
    irregular_lemma(word).or_else(|| irregular_lemma(word.strip_suffix('s')?)).unwrap_or(word)
}

fn irregular_lemma(word: &str) -> Option<&'static str> {
    Some(match word {
        "became" => "become",
        "began" | "begun" => "begin",
        "broke" | "broken" => "break",
        "brought" => "bring",
        "built" => "build",
        "bought" => "buy",
        "calves" => "calf",
        "caught" => "catch",
        "children" => "child",
        "chose" | "chosen" => "choose",
        "came" => "come",
        "dealt" => "deal",
        "drew" | "drawn" => "draw",
        "dreamt" => "dream",
        "drank" | "drunk" => "drink",
        "drove" | "driven" => "drive",
        "ate" | "eaten" => "eat",
        "fell" | "fallen" => "fall",
        "fed" => "feed",
        "felt" => "feel",
        "fought" => "fight",
        "found" => "find",
        "flew" | "flown" => "fly",
        "feet" => "foot",
        "forgot" | "forgotten" => "forget",
        "froze" | "frozen" => "freeze",
        "geese" => "goose",
        "got" | "gotten" => "get",
        "gave" | "given" => "give",
        "goes" | "went" | "gone" => "go",
        "grew" | "grown" => "grow",
        "halves" => "half",
        "hung" => "hang",
        "heard" => "hear",
        "hid" | "hidden" => "hide",
        "held" => "hold",
        "kept" => "keep",
        "knives" => "knife",
        "knew" | "known" => "know",
        "led" => "lead",
        "learnt" => "learn",
        "lent" => "lend",
        "loaves" => "loaf",
        "lost" => "lose",
        "made" => "make",
        "men" => "man",
        "meant" => "mean",
        "met" => "meet",
        "mice" => "mouse",
        "paid" => "pay",
        "people" => "person",
        "rode" | "ridden" => "ride",
        "ran" => "run",
        "said" => "say",
        "saw" | "seen" => "see",
        "sought" => "seek",
        "sold" => "sell",
        "sent" => "send",
        "shelves" => "shelf",
        "shot" => "shoot",
        "shown" => "show",
        "sang" | "sung" => "sing",
        "slept" => "sleep",
        "spoke" | "spoken" => "speak",
        "spent" => "spend",
        "stood" => "stand",
        "stole" | "stolen" => "steal",
        "swam" | "swum" => "swim",
        "took" | "taken" => "take",
        "taught" => "teach",
        "told" => "tell",
        "thieves" => "thief",
        "thought" => "think",
        "threw" | "thrown" => "throw",
        "teeth" => "tooth",
        "understood" => "understand",
        "woke" | "woken" => "wake",
        "wore" | "worn" => "wear",
        "wives" => "wife",
        "won" => "win",
        "wolves" => "wolf",
        "women" => "woman",
        "wrote" | "written" => "write",
        _ => return None,
    })
}
