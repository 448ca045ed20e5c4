//! The service as its clients see it: real processes, over HTTP on loopback, with a mock model.

mod documents;
mod load;
mod memories;
mod mock;
mod outage;
mod refusals;
mod service;
mod start;
mod turns;
