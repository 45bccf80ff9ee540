//! The `waveopt` command.

#[global_allocator]
static ALLOCATOR: waveopt::Allocator = waveopt::Allocator;

fn main() -> std::process::ExitCode {
    waveopt::main(&waveopt_passes::manager::Registry::builtin())
}
