//! A FileCheck matcher and a lit-style test runner.
