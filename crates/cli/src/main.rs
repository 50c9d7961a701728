//! The `gatepost` binary.

use std::process::ExitCode;

/// glibc's allocator would take an eighth of a census's CPU time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gatepost::main(std::env::args_os().collect()).into()
}
