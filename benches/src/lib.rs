//! Benchmarks of waveopt, alone and beside its peers.
