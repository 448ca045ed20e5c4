//! What logs and traces may hold.

use std::fmt::Write;
use std::sync::{Mutex, Once};

use scoped_recall::*;
use serde_json::json;
use tracing::span::{self, Attributes, Id};
use tracing::{Event, Metadata, Subscriber};

use crate::support::*;

static TRACE: Mutex<String> = Mutex::new(String::new());

/// Writes down every span and event of this test binary, from any thread and any crate.
struct Recorder;

fn note(what: &dyn std::fmt::Debug) {
    writeln!(TRACE.lock().unwrap(), "{what:?}").unwrap();
}

impl Subscriber for Recorder {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        note(&(span.metadata().name(), span.values()));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, values: &span::Record<'_>) {
        note(values);
    }

    fn event(&self, event: &Event<'_>) {
        note(event);
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

on_every_backend!(no_span_holds_a_memory_a_query_or_a_name);

async fn no_span_holds_a_memory_a_query_or_a_name(db: Database) -> Outcome {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| tracing::subscriber::set_global_default(Recorder).unwrap());
    // A span that another test first met during the installation would stay switched off.
    tracing::callsite::rebuild_interest_cache();
    let memory = db.memory().await?;
    let here = memory.at(&scope!("acme/classified"));
    here.remember(Record::new("classified").id("classified").metadata(json!("classified"))).await?;
    here.recall("classified").await?;
    here.standing(1).await?;
    here.get("classified").await?;
    here.list(Page::default()).await?;
    memory.promote(here.scope(), "classified", &scope!("acme")).await?;
    import(&memory, lines(memory.export_all()).await?).await?;
    here.forget("classified").await?;
    let (chat, document) = (here.conversation("classified"), here.document("classified"));
    let ids = chat.append(turn("classified", "classified")).await?;
    here.edit(&ids[0], "classified!").await?;
    whole(&here, "classified").await?;
    document.replace(["classified"]).await?;
    here.conversations(Page::default()).await?;
    here.documents(Page::default()).await?;
    chat.forget().await?;
    document.forget().await?;
    let tools = here.tools().remember();
    tools.call("remember", r#"{"text":"classified","topic":"classified"}"#).await?;
    tools.call("classified", "classified").await?;
    let subtree = memory.subtree(here.scope());
    subtree.scopes(Page::default()).await?;
    subtree.usage().await?;
    memory.rename(here.scope(), &scope!("acme/classified2")).await?;
    subtree.erase().await?;
    memory.sweep().await?;
    memory.purge().await?;
    assert!(here.remember("").await.is_err());
    assert!(memory.promote(here.scope(), "classified", here.scope()).await.is_err());
    drop(here.get("classified"));

    let trace = TRACE.lock().unwrap().clone();
    for operation in
        "remember recall standing get list promote export import forget erase sweep purge append edit \
         history replace conversations documents forget_conversation forget_document tool scopes \
         usage rename"
            .split(' ')
    {
        assert!(trace.contains(&format!("(\"{operation}\", ")), "no span for {operation}");
    }
    for outcome in ["ok", "invalid_input", "forbidden", "cancelled"] {
        assert!(trace.contains(&format!("outcome: \"{outcome}\"")), "no span ended {outcome}");
    }
    assert!(!trace.contains("classified") && !trace.contains(ids[0].as_str()));
    Ok(())
}

#[tokio::test]
async fn debug_output_holds_no_text_name_or_id() -> Outcome {
    let store = InMemory::new();
    let here = Memory::<V0>::new(store.clone()).at(&scope!("acme"));
    let record = Record::new("private").id("private").metadata(json!("private"));
    let id = here.remember(record.clone()).await?;
    let (chat, document) = (here.conversation("private"), here.document("private"));
    chat.append(turn("private", "private")).await?;

    let page = Page::default();
    let reads =
        (here.list(page).await?, here.conversations(page).await?, here.recall("private").await?);
    let history = whole(&here, "private").await?;
    let row = store.get(&backend::Address::of(here.scope()), &id).await?;
    let shown = format!("{:?}", (record, id, chat, document, reads, history, row, store, here));
    assert!(shown.contains("7 bytes") && !shown.contains("private"), "{shown}");
    Ok(())
}
