use std::io::Cursor;

use gatepost_warc::{HttpResponse, Reader};

const MAX_BLOCK_BYTES: usize = 200;

pub fn warc(bytes: &[u8]) {
    let Ok(mut reader) = Reader::new(Cursor::new(bytes.to_vec()), MAX_BLOCK_BYTES) else { return };
    while let Some(record) = reader.next_record().unwrap() {
        assert!(record.block.len() <= MAX_BLOCK_BYTES);
        assert!(record.uri("warc-target-uri").is_none_or(|uri| !uri.contains('\n')));
        if let Some(response) = HttpResponse::parse(record.block) {
            assert!(
                response.body.len() < record.block.len()
                    && response.headers.iter().count() < record.block.len()
            );
        }
    }
    assert_eq!(reader.position(), bytes.len() as u64);
}
