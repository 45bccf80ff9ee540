//! The `waveopt` command.

fn main() {}
