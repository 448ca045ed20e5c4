//! Text as people type it.

use scoped_recall::{InMemory, Language, Memory};

use crate::{at, holding, recalled};

#[tokio::test]
async fn a_word_is_found_however_it_is_typed() {
    for (text, query) in [
        ("Lunch at the café", "cafe"),
        ("Lunch at the cafe", "CAFÉ"),
        ("Lunch at the cafe\u{301}", "café"),
        ("Hauptstraße 5", "HAUPTSTRASSE"),
        ("Trip to İstanbul", "istanbul"),
        ("Łódź and Tromsø", "lodz"),
        ("Łódź and Tromsø", "tromso"),
        ("Sống ở Đà Nẵng", "da nang"),
        ("ΟΔΌΣ Ερμού", "οδος"),
        ("Ёлка дома", "елка"),
        ("Ｒｕｓｔ　２０２４", "rust"),
        ("ｶﾞｲﾄﾞを読む", "ガイド"),
        ("the ﬁnal draft", "final"),
        ("co\u{ad}operate", "cooperate"),
        ("Acme™ tools", "acme"),
        ("non\u{a0}breaking", "breaking"),
        ("a\0zebra", "zebra\0"),
        ("Alice’s dog", "alice"),
        ("James' dog", "James's"),
        ("près de l'école", "ecole"),
        ("Met O’Brien", "obrien"),
        ("She hiked and bought maps", "hiking"),
        ("She hiked and bought maps", "buying"),
        ("Send an e-mail", "emails"),
        ("Costs 12,500 euros", "12500"),
        ("Closed PROJ-4711.", "proj4711"),
        ("Closed #4711.", "4711"),
        ("See https://tracker.example/browse/PROJ-4711?x=1", "proj4711"),
        ("Closed PROJ–4711", "proj4711"),
        ("Closed PROJ4711", "4711"),
        ("Has an iPhone15", "iphones"),
        ("Call 415-555-0132", "4155550132"),
        ("Call 4155550132", "415-555-0132"),
        ("Second thoughts", "thought"),
        ("One shot", "shots"),
        ("Sharp knives", "knife"),
        ("Loves 🍕!", "🍕"),
        ("Set an ⏰", "⏰"),
        ("Saw 🇰🇷🇯🇵", "🇯🇵"),
        ("كَتَبَ الدرس", "كتب"),
        ("غرفة ٤٢", "42"),
        ("שָׁלוֹם עולם", "שלום"),
        ("मुझे किताब पसंद है", "किताब"),
        ("妹の名前は花子です", "花子"),
        ("毎日Rustを書く", "Rust"),
        ("我有一只猫叫小白", "猫"),
        ("我有一只猫", "我的猫叫什么"),
        ("家に猫がいる", "猫は"),
        ("고양이를 키워요", "고양이"),
        ("우리 집은 서울이다", "집"),
        ("우리 집은 서울이다", "집에"),
        ("ฉันชอบกินข้าวผัด", "ข้าว"),
        ("ฉันกลัวงูมาก", "งู"),
    ] {
        let here = holding([text, "An unrelated note"]).await;
        assert_eq!(recalled(&here, query).await, [text], "for {query:?}");
    }
}

#[tokio::test]
async fn another_word_is_not_found() {
    for (text, query) in [
        ("यह कम है", "काम"),
        ("यह कल है", "कुल"),
        ("かきを食べる", "かぎ"),
        ("京都に住む", "東京"),
        ("ฉันชอบแมว", "หมา"),
        ("She won't come", "win"),
        ("Version 1.5", "15"),
        ("Closed PROJ4711", "proj4712"),
        ("Saw 🇯🇲", "🇯🇵"),
        ("A bright light", "night"),
        ("Order 48213", "48218"),
        ("The category", "cat"),
        ("The cat is on the mat", "where is the zebra"),
    ] {
        assert_eq!(recalled(&holding([text]).await, query).await, [""; 0], "for {query:?}");
    }
}

#[tokio::test]
async fn the_whole_beats_its_parts() {
    for (whole, parts, query) in [
        (
            "Write to ann@example.com today please",
            "ann@other.com bob@example.com",
            "ann@example.com",
        ),
        ("We closed PROJ-4711 last night", "PROJ-12 OPS-4711", "proj-4711"),
        ("Upgraded everything to 1.2.3", "Upgraded 3.2.1", "1.2.3"),
        ("Upgraded to v1.2.3", "Upgraded to 3.2.1", "1.2.3"),
        ("mailto:ann@example.com", "ann example com", "ann@example.com"),
        ("see https://example.com/docs", "example text on com ports", "example.com"),
        ("Writes C++ for work", "Writes C", "c++"),
        ("Takes vitamin D daily", "Takes vitamin C", "vitamin d"),
        ("妹の名前は花子です", "子の花", "花子さん"),
    ] {
        assert_eq!(recalled(&holding([whole, parts]).await, query).await[0], whole);
    }
}

#[tokio::test]
async fn stop_words_count_in_a_quotation_or_as_a_name() {
    let here =
        holding(["To be or not to be", "Will lives in Leeds now", "Ann lives in York"]).await;
    assert_eq!(recalled(&here, "to be or not to be").await, ["To be or not to be"]);
    assert_eq!(recalled(&here, "where does Will live").await[0], "Will lives in Leeds now");
    assert_eq!(recalled(&here, "where does \"Will\" live").await[0], "Will lives in Leeds now");
    assert_eq!(recalled(&here, "Will it be York?").await, ["Ann lives in York"]);

    let here = holding(["The IT budget for next year", "Travel budget"]).await;
    for query in ["IT budget", "budget (IT)"] {
        assert_eq!(recalled(&here, query).await[0], "The IT budget for next year");
    }
}

#[tokio::test]
async fn a_query_has_no_syntax() {
    let here = holding(["plan a-b", "do NOT call", "x marks it"]).await;
    for (query, found) in [("a-b", "plan a-b"), ("NOT", "do NOT call"), ("x:*", "x marks it")] {
        assert_eq!(recalled(&here, query).await, [found]);
    }
    for query in ["", " ", "\"", "(", "*", "%", "\u{301}", "'"] {
        assert_eq!(recalled(&here, query).await, [""; 0], "for {query:?}");
    }
}

#[tokio::test]
async fn a_language_brings_its_own_stems() {
    for (language, text, query) in [
        (Language::French, "Elle a mangé", "mangées"),
        (Language::French, "Une société générale", "societe"),
        (Language::German, "Die Kinder spielen", "Kindern"),
        (Language::Spanish, "Muchas canciones", "cancion"),
        (Language::Russian, "Новый дом", "новая"),
        (Language::Turkish, "Kitapları okudum", "kitap"),
    ] {
        let memory = Memory::new(InMemory::new());
        at(&memory, "acme").remember(text).await.unwrap();
        assert_eq!(recalled(&at(&memory.with_language(language), "acme"), query).await, [text]);
    }
    let memory = Memory::new(InMemory::new());
    at(&memory, "acme").remember("hiking").await.unwrap();
    assert_eq!(recalled(&at(&memory, "acme"), "hiked").await, ["hiking"]);
    assert_eq!(
        recalled(&at(&memory.with_language(Language::Other), "acme"), "hiked").await,
        [""; 0]
    );
}

/// Anything quadratic in these would take minutes.
#[tokio::test]
async fn long_text_of_any_shape_finds_itself() {
    let distinct: String = (0..40_000).map(|number| format!("w{number} ")).collect();
    let shapes = ["y", "a-", "a's", "1,000", "猫", "e\u{301}\u{323}", "may 1 "]
        .map(|unit| unit.repeat((1 << 18) / unit.len()));
    for text in
        shapes.into_iter().chain([distinct, format!("a{}", "\u{301}\u{323}".repeat(1 << 16))])
    {
        assert!(recalled(&holding([&text]).await, &text).await == [text]);
    }
}

#[tokio::test]
async fn no_mixture_of_characters_fails() {
    let alphabet: Vec<_> = "aZé9 '’-.,@?#+猫カ한ก้ि\u{301}\u{200d}İßﷺ🍕\0".chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let noise: String = (0..rng.usize(..12)).map(|_| rng.choice(&alphabet).unwrap()).collect();
        let text = format!("{noise} zebra");
        assert_eq!(recalled(&holding([&text]).await, &text).await, [text]);
    }
}

#[tokio::test]
async fn a_word_is_found_by_a_near_spelling_a_part_or_another_form() {
    for (text, query) in [
        ("Booked the accommodation", "acommodation"),
        ("Booked the accommodation", "acomodation"),
        ("Ask Gabriel first", "Gabreil"),
        ("Herr Möller ruft an", "Moeller"),
        ("We deploy on Kubernetes", "kube"),
        ("Ein neuer Mietvertrag", "Vertrag"),
        ("See OrderRepository", "repository"),
        ("See HTTPServer", "server"),
        ("See order_repository", "OrderRepository"),
        ("A disk of 512GB", "gb"),
        ("Take 20 ml twice", "20ml"),
        ("Ring 030 1234 5678", "03012345678"),
        ("Ring 03012345678", "030 1234 5678"),
        ("Card 4000123456789010", "9010"),
        ("Built from 3fa94c1e77b0", "3fa94c1"),
        ("Lost her tooth brush", "toothbrush"),
        ("Lost her toothbrush", "tooth brush"),
        (r#"{"note":"paid\nrefund in K\u00f6ln"}"#, "refund"),
        (r#"{"note":"paid\nrefund in K\u00f6ln"}"#, "Köln"),
        ("Она читает книгу", "книга"),
        ("Evlerinde kaldık", "evler"),
        ("قرأت الكتاب", "كتاب"),
        ("הם גרים בירושלים", "ירושלים"),
        ("वह ज़मीन पर है", "जमीन"),
    ] {
        let here = holding([text, "An unrelated note"]).await;
        assert_eq!(recalled(&here, query).await, [text], "for {query:?}");
    }
}

#[tokio::test]
async fn a_word_that_a_memory_has_is_not_taken_for_a_typo() {
    let here = holding(["The desert is hot", "The dessert is sweet"]).await;
    assert_eq!(recalled(&here, "dessert").await, ["The dessert is sweet"]);
}

#[tokio::test]
async fn small_talk_recalls_nothing() {
    let here = holding(["Why is that door open?", "Thanks to Ann, it is not", "OK, why not"]).await;
    for query in
        ["why is that?", "Why not?", "WHY IS THAT", "ok, thanks!", "What should I do about it?"]
    {
        assert_eq!(recalled(&here, query).await, [""; 0], "for {query:?}");
    }
}

#[tokio::test]
async fn a_negation_orders_matches_and_finds_nothing() {
    let here = holding(["Kim swims", "Bo doesn't swim", "Not today"]).await;
    assert_eq!(recalled(&here, "who cannot swim").await, ["Bo doesn't swim", "Kim swims"]);
}

#[tokio::test]
async fn the_stop_words_of_another_language_count_for_little() {
    let here = holding(["Mi coche está en el taller", "Llaves: cajón"]).await;
    assert_eq!(recalled(&here, "dónde están las llaves en mi casa").await[0], "Llaves: cajón");
}
