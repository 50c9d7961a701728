//! The `gatepost` binary.

use std::process::ExitCode;

/// glibc's allocator would take an eighth of a census's CPU time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Ok(program) = std::env::current_exe() {
        gatepost_pdf::set_worker_command(program.into(), Vec::new());
    }
    gatepost::main(std::env::args_os().collect()).into()
}
