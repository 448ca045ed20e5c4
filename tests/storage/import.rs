//! Files as people save them, and files that are wrong.

use std::io::{self, Read};

use scoped_recall::*;

use crate::support::*;

on_every_backend!(a_bad_last_line_undoes_a_long_import);

const FIRST: &str =
    r#"{"scope": "acme/alice", "id": "a", "text": "café", "recorded_at": "2025-05-08T13:56:00Z"}"#;
const SECOND: &str = r#"{"scope": "acme", "id": "b", "text": "two\r\nlines", "episode": "e"}"#;

async fn imported(input: &str) -> Outcome<String> {
    let memory = Clock::default().drive(Database::in_memory().memory().await?);
    assert_eq!(import(&memory, input).await?, 2);
    lines(memory.export_all()).await
}

#[tokio::test]
async fn a_file_as_people_save_it_imports_like_a_clean_one() -> Outcome {
    let clean = imported(&format!("{FIRST}\n{SECOND}\n")).await?;
    for saved in [
        format!("{FIRST}\n{SECOND}"),
        format!("\u{feff}{FIRST}\r\n{SECOND}\r\n"),
        format!("\u{feff}{FIRST}\n\u{feff}{SECOND}\n"),
        format!("\n  {FIRST}\t\n \r\n\n{SECOND}\n\n"),
        format!(
            "{}\n{SECOND}",
            FIRST.replace("T13:56:00Z", " 15:56:00.000+02:00").replace('é', r"\u00e9")
        ),
    ] {
        assert_eq!(imported(&saved).await?, clean, "{saved:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_line_is_named_with_its_cause() -> Outcome {
    let memory = Database::in_memory().memory().await?;
    let with =
        |rest: &str| format!(r#"{{"scope":"acme/alice","text":"secret",{rest}}}"#).into_bytes();
    for (line, says) in [
        (b"\"secret\"".to_vec(), "not one JSON object"),
        (format!("[{FIRST}]").into(), "not one JSON object"),
        (
            b"{\"scope\":\"acme\",\"text\":\"secret".to_vec(),
            "EOF while parsing a string, at byte 30",
        ),
        (b"{\"scope\":\"acme\",\"text\":\"secret\xe9\"}".to_vec(), "not UTF-8"),
        (br#"{"text":"secret"}"#.to_vec(), "missing field `scope`"),
        (br#"{"scope":"acme/","text":"secret"}"#.to_vec(), "`acme/`"),
        (br#"{"scope":"[\"memory-scope\",1,[[\"org\",\"a\"]]]","text":"secret"}"#.to_vec(), "V1"),
        (with(r#""expire_at":null"#), "unknown field `expire_at`"),
        (with(r#""text":"again""#), "duplicate field `text`"),
        (with(r#""recorded_at":"2025-05-08 13:56""#), "`2025-05-08 13:56` is not an RFC 3339 time"),
        (format!("{FIRST}\r{SECOND}").into(), "ended by LF or CRLF"),
        (
            with(r#""metadata":["\\",18446744073709551617]"#),
            "`18446744073709551617` would be rounded",
        ),
        (with(r#""metadata":{"n":-9007199254740993.0}"#), "`-9007199254740993.0` would be rounded"),
        (with(r#""id":"""#), "the id is empty"),
        (
            with(r#""id":"a","origin":{"scope":"other/bob/s1","id":"x"}"#),
            "an origin under its own root",
        ),
        (br#"{"scope":"acme","text":" "}"#.to_vec(), "the text is blank"),
        (br#"{"scope":[["org","acme"]],"text":"secret"}"#.to_vec(), "V1"),
        (with(r#""role":"user""#), "the key `role` does not suit"),
        (with(r#""order":1"#), "the key `order` does not suit"),
        (with(r#""episode":"e","topic":"t""#), "the key `topic` does not suit"),
        (with(r#""episode":"e","merge_repeats":true"#), "the key `merge_repeats` does not suit"),
        (with(r#""episode":"e","tools":"c""#), "the key `tools` does not suit"),
        (with(r#""episode":"e","role":"system""#), "unknown variant `system`"),
        (with(r#""episode":"e","role":"tool""#), "its `tools` do not suit its role"),
        (with(r#""episode":"e","role":"assistant","tools":["secret"]"#), "its `tools` do not suit"),
        (with(r#""episode":"e","order":0"#), "its order is not between 1 and"),
        (with(r#""origin":{"scope":"acme/alice/s1","id":"x"}"#), "a promoted copy has an id"),
    ] {
        let error =
            import(&memory, [FIRST.as_bytes(), b"\r\n\n", &line].concat()).await.unwrap_err();
        assert!(matches!(error, MemoryError::Import { line: 3, .. }), "{error}");
        assert!(error.to_string().contains(says), "{error}");
        assert!(!format!("{error} {error:?}").contains("secret"), "{error:?}");
    }
    assert_eq!(lines(memory.export_all()).await?, "");
    Ok(())
}

#[tokio::test]
async fn numbers_that_can_be_kept_are_kept() -> Outcome {
    let memory = Database::in_memory().memory().await?;
    let metadata =
        r#"[18446744073709551615,-9223372036854775807,-0.0,2.0,0.1,"\" 18446744073709551617"]"#;
    import(&memory, format!(r#"{{"scope":"acme","text":"x","metadata":{metadata}}}"#)).await?;
    assert!(lines(memory.export_all()).await?.contains(metadata));
    Ok(())
}

#[tokio::test]
async fn the_count_is_of_the_memories_that_a_read_then_shows() -> Outcome {
    let memory = Database::in_memory().memory().await?;
    let input = r#"{"scope":"acme","id":"a","text":"first"}
        {"scope":"acme","id":"a","text":"second"}
        {"scope":"acme","id":"b","text":"replaced by an expired line"}
        {"scope":"acme","id":"b","text":"expired","expires_at":"2001-01-01T00:00:00Z"}
        {"scope":"acme","text":"repeated"}
        {"scope":"acme","text":"repeated","expires_at":"2001-01-01T00:00:00Z"}"#;
    assert_eq!(import(&memory, input).await?, 2);
    assert_eq!(listed(&memory.at(&scope!("acme"))).await?, ["second", "repeated"]);
    Ok(())
}

#[tokio::test]
async fn a_native_scope_may_be_an_array_of_pairs() -> Outcome {
    let memory = Database::in_memory().open::<V1>().await?;
    let line = r#"{"scope": [["org", "acme"]], "id": "a", "text": "hi",
        "origin": {"scope": [["org", "acme"], ["user", "\u82b1\u5b50"]], "id": "b"}}"#;
    import(&memory, line.replace('\n', "")).await?;
    assert_eq!(memory.erase(&scope!("org" => "acme", "user" => "花子")).await?, 1);
    Ok(())
}

#[tokio::test]
async fn blank_text_from_a_released_export_is_kept() -> Outcome {
    let memory = Database::in_memory().memory().await?;
    assert_eq!(import(&memory, r#"{"scope":"acme","id":"a","text":""}"#).await?, 1);
    Ok(())
}

#[tokio::test]
async fn an_endless_line_is_refused() -> Outcome {
    let error = Database::in_memory().memory().await?.import(io::repeat(b'{')).await.unwrap_err();
    assert!(matches!(
        error,
        MemoryError::Import { line: 1, cause: ImportError::TooLong { .. }, .. }
    ));
    Ok(())
}

async fn a_bad_last_line_undoes_a_long_import(db: Database) -> Outcome {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }

    let memory = db.memory().await?;
    memory.at(&scope!("t0")).remember(Record::new("old").id("0")).await?;
    let before = lines(memory.export_all()).await?;
    // Several times what an import holds at once, so most of it has reached the database.
    let text = "word ".repeat(2000);
    let line =
        |n| format!("{{\"scope\":\"t{}\",\"id\":\"{}\",\"text\":\"{text}\"}}\n", n % 4, n % 400);
    let good: String = (0..600).map(line).collect();

    let error = import(&memory, good.clone() + "oops").await.unwrap_err();
    assert!(matches!(error, MemoryError::Import { line: 601, .. }), "{error}");
    let error = memory.import(io::Cursor::new(good.clone()).chain(Broken)).await.unwrap_err();
    assert!(matches!(error, MemoryError::Io(_)), "{error}");
    assert_eq!(lines(memory.export_all()).await?, before);

    assert_eq!(import(&memory, good).await?, 400);
    assert_eq!(memory.erase(&scope!("t0")).await?, 100);
    Ok(())
}
