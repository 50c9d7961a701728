//! The addon behind the npm package. It converts arguments and results, and has no logic of its own.
//! Options, results and errors cross as JSON, which V8 reads faster than an addon can build objects.

#![cfg(feature = "addon")]

pub mod files;
pub mod jobs;
mod options;
pub mod robots;
mod site;
mod values;

/// Names the `gatepost` binary, in which a PDF is converted so that it cannot take Node down.
#[napi_derive::napi]
pub fn set_pdf_worker(program: String) {
    gatepost_pdf::set_worker_command(program.into(), Vec::new());
}
