//! The local embedder. The ignored tests need the folder of all-MiniLM-L6-v2 in `SCOPED_RECALL_MODEL`.

#![cfg(feature = "local-embedder")]

use std::path::PathBuf;

use scoped_recall::{Embedder, InMemory, LocalEmbedder, Memory, ModelError, V0, scope};

fn folder() -> PathBuf {
    std::env::var_os("SCOPED_RECALL_MODEL").expect("SCOPED_RECALL_MODEL names the model").into()
}

#[test]
fn a_missing_file_is_named_with_the_command_that_the_docs_give() {
    let error = LocalEmbedder::load(tempfile::tempdir().unwrap()).unwrap_err();
    assert!(
        matches!(&error, ModelError::Unreadable { path, .. } if path.ends_with("tokenizer.json"))
    );
    let mut manual = include_str!("../../docs/search.md").lines();
    let command = manual.find(|line| line.starts_with("curl ")).unwrap();
    assert!(error.to_string().ends_with(command), "{error}");
}

#[test]
#[ignore = "needs the model"]
fn a_download_that_was_cut_short_is_named() {
    let files = ["tokenizer.json", "onnx/model_quantized.onnx"];
    for damaged in files {
        let copy = tempfile::tempdir().unwrap();
        std::fs::create_dir(copy.path().join("onnx")).unwrap();
        for file in files {
            let bytes = std::fs::read(folder().join(file)).unwrap();
            let kept = if file == damaged { bytes.len() / 2 } else { bytes.len() };
            std::fs::write(copy.path().join(file), &bytes[..kept]).unwrap();
        }
        let error = LocalEmbedder::load(&copy).unwrap_err();
        assert!(matches!(error, ModelError::Invalid { path, .. } if path.ends_with(damaged)));
    }
}

#[tokio::test]
#[ignore = "needs the model"]
async fn memories_are_found_by_meaning() {
    let memory =
        Memory::<V0>::new(InMemory::new()).with_embedder(LocalEmbedder::load(folder()).unwrap());
    let alice = memory.at(&scope!("acme/alice"));
    let facts = ["Alice is vegetarian", "Alice drives a Volvo", "Alice plays the cello"];
    alice.remember_all(facts).await.unwrap();

    let queries = ["What should I cook?", "Which car needs new tyres?", "Any concerts nearby?"];
    for (query, fact) in queries.into_iter().zip(facts) {
        assert_eq!(alice.recall(query).await.unwrap().passages()[0].text().expose(), fact);
    }
    assert!(alice.recall("why is that?").await.unwrap().passages().is_empty());
}

#[tokio::test]
#[ignore = "needs the model"]
async fn any_text_gets_a_vector_that_no_other_text_sways() {
    let embedder = LocalEmbedder::load(folder()).unwrap();
    let longest = "猫 ".repeat(1 << 18);
    let together = embedder.embed(&["\0", &longest, "green tea", "🍕"]).await.unwrap();
    let is_usable =
        |vector: &Vec<f32>| vector.len() == 384 && vector.iter().all(|value| value.is_finite());
    assert!(together.iter().all(is_usable));
    assert_eq!(embedder.embed(&["green tea"]).await.unwrap()[0], together[2]);
}
