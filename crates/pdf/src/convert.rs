//! Converts a PDF in the calling thread, and says which pages gave no text.

use gatepost_text::{count, join_some, shorten};
use pdf_inspector::PdfOptions;
use serde::{Deserialize, Serialize};

pub const MAX_PDF_BYTES: usize = 64 << 20;
const MAX_PAGES: u32 = 5000;
const MAX_MESSAGE_CHARS: usize = 200;

#[derive(Debug, Deserialize, Serialize)]
pub struct Pdf {
    pub markdown: String,
    pub title: Option<String>,
    /// What is missing from the Markdown, or may be wrong in it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize, thiserror::Error)]
pub enum PdfError {
    #[error("the PDF needs a password; save a copy without one, and convert that")]
    Encrypted,
    #[error("the PDF has no text, as a scan has none; run it through an OCR program")]
    NoText,
    #[error("the PDF is damaged ({0}); try to repair it with a tool such as qpdf")]
    Damaged(String),
    #[error("the PDF is larger than the limit of {} MiB; split it", MAX_PDF_BYTES >> 20)]
    TooLarge,
    #[error("the PDF took longer to convert than the limit of {0} s; split it")]
    TooSlow(u64),
    #[error("the PDF made its converter fail or run out of memory; split it, or use another tool")]
    Crashed,
    #[error("the PDF converter could not be started ({0})")]
    NotStarted(String),
}

/// Whether `bytes` start as a PDF does. Servers' scripts often put blank lines or a BOM first.
pub fn is_pdf(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start().starts_with(b"%PDF-")
}

pub(crate) fn convert_here(bytes: &[u8]) -> Result<Pdf, PdfError> {
    let options = PdfOptions::new().pages(1..=MAX_PAGES);
    let result =
        pdf_inspector::process_pdf_mem_with_options(bytes, options).map_err(
            |error| match error {
                pdf_inspector::PdfError::Encrypted => PdfError::Encrypted,
                error => {
                    PdfError::Damaged(shorten(&error.to_string(), MAX_MESSAGE_CHARS).into_owned())
                }
            },
        )?;
    let markdown = result.markdown.filter(|it| !it.trim().is_empty()).ok_or(PdfError::NoText)?;
    let unread = Vec::from_iter(result.pages_needing_ocr.iter().map(u32::to_string));
    let notes = [
        (!unread.is_empty()).then(|| {
            let (pages, numbers) = (count(unread.len(), "page"), join_some(&unread, 10));
            format!("text may be missing from {pages} that only OCR could read: {numbers}")
        }),
        result
            .has_encoding_issues
            .then(|| "some fonts do not map to text, so words may be garbled".to_owned()),
        (result.page_count > MAX_PAGES).then(|| {
            let pages = count(result.page_count as usize, "page");
            format!("it has {pages}, and only the first {MAX_PAGES} were read")
        }),
    ];
    Ok(Pdf {
        markdown,
        title: result.title.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()),
        notes: notes.into_iter().flatten().collect(),
    })
}
