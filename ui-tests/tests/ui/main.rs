//! What the compiler refuses, what it accepts, and what the docs say of both.

mod cargo;
mod docs;
mod exercises;
mod fixes;
mod hatches;
mod refused;

mod accepted {
    include!(concat!(env!("OUT_DIR"), "/accepted.rs"));
}
