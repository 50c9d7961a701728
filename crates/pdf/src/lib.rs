//! PDF to Markdown. Internal to gatepost: no part of this crate is a stable interface.
//!
//! A hostile file can make a PDF parser overflow its stack, use all memory or never end, and no
//! thread survives the first two. So a front end has each file converted in a worker process.

#![doc(hidden)]

mod convert;
mod worker;

pub use convert::{MAX_PDF_BYTES, Pdf, PdfError, is_pdf};
pub use worker::{WORKER_ARGUMENT, convert, run_worker, set_worker_command};
