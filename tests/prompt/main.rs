//! The prompt compiler and the seam to other compilers, through the public API.

mod budget;
mod caching;
mod citations;
mod conformance;
mod layout;
mod messages;
mod requests;
mod sources;
mod support;
mod untrusted;
mod vocabulary;
mod wire;
