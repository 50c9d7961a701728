//! PDFs, and other files that are not text.

use gatepost_testweb::Reply;

use crate::harness::*;
use crate::mcp::{call, converse};

/// A PDF of one page, which `content` draws.
pub(crate) fn pdf(content: &str) -> Vec<u8> {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>".to_owned(),
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F 5 0 R >> >> >>".to_owned(),
        format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len())
        .into()
}

pub(crate) const TEXT: &str =
    "BT /F 12 Tf 72 700 Td (Green tea needs cooler water than black tea does.) Tj ET";
const PNG: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\x1B[2J\xFF";

#[test]
fn a_pdf_becomes_markdown_whatever_it_is_served_as() {
    let site = healthy().at("/paper", Reply::typed("application/octet-stream", pdf(TEXT))).start();
    let page = as_agent(&site, &["fetch", &site.url("/paper"), "--format=json"]).json();
    assert_eq!(page["source"], "pdf");
    assert!(page["content"].as_str().unwrap().contains("Green tea needs cooler water"));
    run_in(&project(), &["convert", "-"], &pdf(TEXT)).assert_says("Green tea needs");
}

#[test]
fn a_pdf_that_gives_no_text_names_the_cause() {
    run_in(&project(), &["convert", "-"], &pdf("0 0 9 9 re f")).assert_refused("OCR");
    run_in(&project(), &["convert", "-"], b"%PDF-1.7 and nothing more").assert_refused("damaged");
    let nested = run_in(&project(), &["convert", "-"], &pdf(&"[".repeat(1 << 20)));
    nested.assert_refused("the PDF");
}

#[test]
#[ignore = "needs ../shared"]
fn real_pdfs() {
    let convert =
        |name: &str| run(&["convert", shared(&format!("pdfs/{name}.pdf")).to_str().unwrap()]);
    for (name, words) in [
        ("002-trivial-libre-office-writer", "Lorem ipsum dolor sit amet, consetetur"),
        ("google-doc-document", "# Example document Beautiful is better than ugly."),
        ("multicolumn", "## Abstract This is a sample document with two columns"),
        ("pdflatex-4-pages", "Hello, here is some text without a meaning."),
        ("pdflatex-outline", "# 1 Foo Hello, here is some text"),
    ] {
        convert(name).succeeded().assert_says(words);
    }
    convert("grayscale-image").assert_refused("as a scan has none");
    convert("libreoffice-writer-password").assert_refused("needs a password");
}

#[test]
fn other_binary_content_says_how_to_save_it_and_raw_gives_its_bytes() {
    let site = healthy()
        .at("/a.png", Reply::typed("image/png", PNG))
        .at("/a.pdf", Reply::text(pdf(TEXT)))
        .start();
    as_agent(&site, &["fetch", &site.url("/a.png")]).assert_says("--raw URL > FILE");
    for (path, bytes) in [("/a.png", PNG), ("/a.pdf", &pdf(TEXT))] {
        let args = [
            "fetch",
            &site.url(path),
            "--raw",
            "--no-cache",
            "--allow-net=127.0.0.1",
            "--connect-to",
            &site.connect_to(),
        ];
        assert_eq!(command_in(&project(), &args).output().unwrap().stdout, bytes);
    }
    let result = converse(&site, &[call(1, "fetch", site.url("/a.png"))]);
    assert!(result["isError"] == true && result.to_string().contains("image/png"), "{result}");
}
