//! The pest grammar of LLVM IR text, in the DXIL and current dialects.
//!
//! `ir.pest` is the one definition of the syntax. It has a crate to itself so that the generated parser is compiled
//! once, and optimised even in debug builds.

#![expect(missing_docs, reason = "the rules are documented in the grammar")]

/// The generated parser.
#[derive(pest_derive::Parser)]
#[grammar = "ir.pest"]
pub struct Grammar;

/// The text of the grammar.
pub const SOURCE: &str = include_str!("ir.pest");
