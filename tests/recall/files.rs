//! The files that the examples read.

#[expect(dead_code, reason = "a test ends no program")]
#[path = "../../examples/jsonl/mod.rs"]
mod jsonl;

use jsonl::Memories;
use scoped_recall::scope;

use crate::{at, recalled};

const TEA: &str =
    r#"{"scope":"acme/ann","id":"1","text":"tea","recorded_at":"2024-05-08T13:56:00Z"}"#;

async fn load(bytes: impl AsRef<[u8]>) -> Result<Memories, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let memories = Memories::temporary(None).await.unwrap();
    let loaded = memories.load(file.path()).await;
    loaded
        .map(|()| memories)
        .map_err(|error| error.to_string().replace(file.path().to_str().unwrap(), "FILE"))
}

#[tokio::test]
async fn a_file_as_windows_saves_it_loads_both_versions() {
    let team = scope!("org" => "acme", "team" => "ml");
    let v1 = serde_json::json!({ "scope": team.path(), "text": "green tea", "episode": "chat" });
    let memories = load(format!("\u{feff}{TEA}\r\n\r\n  \r\n{v1}")).await.unwrap();
    assert_eq!(recalled(&at(&memories.v0, "acme/ann"), "tea").await, ["tea"]);
    let recall = memories.v1.at(&team).recall("tea").await.unwrap();
    assert_eq!(recall.passages()[0].text().expose(), "green tea");
}

#[tokio::test]
async fn a_bad_row_is_named_by_file_line_and_cause() {
    for (row, cause) in [
        (&br#"{"scope":"acme/ann"}"#[..], "missing field `text`"),
        (br#"{"scope":"acme/","text":"a"}"#, "acme/"),
        (br#"{"scope":"acme/ann","text":"a","id":""}"#, "the id is empty"),
        (br#"{"scope":"acme","text":"a","recorded_at":"8 May"}"#, "RFC 3339"),
        (br#"{"scope":"acme","text":"a","expire_at":"2024-05-08T13:56:00Z"}"#, "field `expire_at`"),
        (b"scope,text", "expected value"),
        (b"caf\xe9", "UTF-8"),
    ] {
        let error = load([TEA.as_bytes(), b"\n\n", row].concat()).await.err().unwrap();
        assert!(error.starts_with("FILE:3: ") && error.contains(cause), "{error}");
    }
}
