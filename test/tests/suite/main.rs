//! The library's integration tests: one module a topic, in one binary so that it links once.

mod code_motion;
mod containers;
mod control_flow;
mod exec;
mod filecheck;
mod fuzz_targets;
mod generators;
mod generics;
mod hlsl;
mod hoisted;
mod legalizing;
mod linking;
mod manager;
mod model;
mod odd_modules;
mod operations;
mod pipelines;
mod simplify;
mod text;
mod text_errors;
mod vectors;
mod verifier;
