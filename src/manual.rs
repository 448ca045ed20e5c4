//! The manual: one page for each topic. To learn the rules first, read the [guide](crate::guide).

// The pages link to each other's files. The first definition of a link wins, so the same links are
// first defined here, and point at the modules.
macro_rules! links {
    ($($label:literal => $module:ident),+) => {
        concat!("[guide]: crate::guide\n", $("[", $label, "]: crate::manual::", stringify!($module), "\n"),+)
    };
}

macro_rules! pages {
    ($($(#[cfg($tested:meta)])? pub mod $name:ident = $file:literal;)+) => {$(
        #[doc = links!(
            "assistant" => assistant, "backend" => writing_a_backend, "cache" => cache,
            "compiler" => writing_a_compiler, "guarantees" => guarantees, "operations" => operations,
            "performance" => performance, "prompts" => prompts, "search" => search,
            "storage" => storage, "threat-model" => threat_model
        )]
        #[doc = include_str!(concat!("../docs/", $file))]
        // Every page can be read with any features, but its programs are tested only with their own.
        $(#[cfg(any($tested, not(doctest)))])?
        pub mod $name {}
    )+};
}

pages! {
    #[cfg(feature = "memory")]
    pub mod assistant = "assistant.md";
    #[cfg(feature = "memory")]
    pub mod cache = "cache.md";
    pub mod guarantees = "guarantees.md";
    pub mod operations = "operations.md";
    pub mod performance = "performance.md";
    pub mod prompts = "prompts.md";
    pub mod rules = "rules.md";
    #[cfg(feature = "local-embedder")]
    pub mod search = "search.md";
    #[cfg(all(feature = "sqlite", feature = "postgres"))]
    pub mod storage = "storage.md";
    pub mod symfonic = "symfonic.md";
    pub mod threat_model = "threat-model.md";
    #[cfg(feature = "conformance")]
    pub mod writing_a_backend = "writing-a-backend.md";
    pub mod writing_a_compiler = "writing-a-compiler.md";
}
