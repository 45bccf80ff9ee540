//! Program generators, oracles and the differential tests of waveopt.
