//! An embedder that runs a sentence model on the CPU.
