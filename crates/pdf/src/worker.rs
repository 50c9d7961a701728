//! Runs a conversion where it can do no harm. A worker process reads a PDF on standard input, and
//! writes the outcome as JSON.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::convert::{MAX_PDF_BYTES, Pdf, PdfError, convert_here};

/// The one argument with which the `gatepost` command is a worker.
pub const WORKER_ARGUMENT: &str = "--internal-pdf-worker";
const DEADLINE: Duration = Duration::from_secs(120);
#[cfg(unix)]
const MAX_WORKER_MEMORY: u64 = 2 << 30;
/// The parser recurses into nested objects, so it gets more than a thread's usual stack.
const STACK_BYTES: usize = 64 << 20;

static WORKER_COMMAND: OnceLock<(OsString, Vec<OsString>)> = OnceLock::new();

/// Says how to start the `gatepost` command. Only the first call in a process counts.
pub fn set_worker_command(program: OsString, arguments: Vec<OsString>) {
    let _ = WORKER_COMMAND.set((program, arguments));
}

/// Converts in a worker process. If no command is set it converts on a thread, which contains a
/// panic but not a lack of memory.
pub fn convert(bytes: &[u8]) -> Result<Pdf, PdfError> {
    if bytes.len() > MAX_PDF_BYTES {
        return Err(PdfError::TooLarge);
    }
    let bytes = bytes.to_vec();
    match WORKER_COMMAND.get() {
        Some((program, arguments)) => {
            in_process(Command::new(program).args(arguments).arg(WORKER_ARGUMENT), bytes, DEADLINE)
        }
        None => on_thread(DEADLINE, move || convert_here(&bytes)),
    }
}

/// Is the worker: converts standard input to standard output.
pub fn run_worker() -> io::Result<()> {
    // macOS does not enforce this limit, and a lower one that is already set cannot be raised.
    #[cfg(unix)]
    let _ = rlimit::Resource::DATA.set(MAX_WORKER_MEMORY, MAX_WORKER_MEMORY);
    #[cfg(unix)]
    let _ = rlimit::Resource::CORE.set(0, 0);
    let mut bytes = Vec::new();
    io::stdin().take(MAX_PDF_BYTES as u64).read_to_end(&mut bytes)?;
    // With a deadline of its own, a worker ends even if its parent is killed.
    let outcome = on_thread(DEADLINE, move || convert_here(&bytes));
    let mut output = io::stdout().lock();
    output.write_all(&serde_json::to_vec(&outcome)?)?;
    output.flush()
}

fn in_process(command: &mut Command, bytes: Vec<u8>, deadline: Duration) -> Result<Pdf, PdfError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut worker = command.spawn().map_err(not_started)?;
    let pipes = worker.stdin.take().zip(worker.stdout.take());
    let outcome = on_thread(deadline, move || {
        let (mut input, output) = pipes.ok_or(PdfError::Crashed)?;
        input.write_all(&bytes).map_err(|_| PdfError::Crashed)?;
        drop(input);
        serde_json::from_reader(io::BufReader::new(output)).unwrap_or(Err(PdfError::Crashed))
    });
    let _ = worker.kill();
    let _ = worker.wait();
    outcome
}

fn on_thread(
    deadline: Duration,
    work: impl FnOnce() -> Result<Pdf, PdfError> + Send + 'static,
) -> Result<Pdf, PdfError> {
    let (sender, receiver) = mpsc::channel();
    let thread = thread::Builder::new().name("pdf".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(move || drop(sender.send(work()))).map_err(not_started)?;
    receiver.recv_timeout(deadline).map_err(|error| match error {
        RecvTimeoutError::Timeout => PdfError::TooSlow(deadline.as_secs()),
        RecvTimeoutError::Disconnected => PdfError::Crashed,
    })?
}

fn not_started(error: io::Error) -> PdfError {
    PdfError::NotStarted(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        assert_eq!(on_thread(DEADLINE, || panic!("in the parser")).err(), Some(PdfError::Crashed));
    }

    #[test]
    #[cfg(unix)]
    fn a_worker_that_dies_or_hangs_is_an_error() {
        let error_of = |script, deadline| {
            in_process(Command::new("sh").args(["-c", script]), vec![0; 1 << 20], deadline).err()
        };
        assert_eq!(error_of("kill -KILL $$", DEADLINE), Some(PdfError::Crashed));
        assert_eq!(error_of("exec sleep 600", Duration::ZERO), Some(PdfError::TooSlow(0)));
    }
}
