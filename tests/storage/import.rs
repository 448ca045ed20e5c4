//! Files as people save them, and files that are wrong.

use std::io::{self, Read};

use scoped_recall::*;

use crate::support::*;

on_every_backend!(a_bad_last_line_undoes_a_long_import);

const FIRST: &str =
    r#"{"scope": "acme/alice", "text": "café", "recorded_at": "2025-05-08T13:56:00Z"}"#;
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
            with(r#""id":"a","origin":{"scope":"acme/bob/s1","id":"x"}"#),
            "an origin in a descendant",
        ),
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

    assert_eq!(import(&memory, good).await?, 600);
    assert_eq!(memory.erase(&scope!("t0")).await?, 100);
    Ok(())
}
