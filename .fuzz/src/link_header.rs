use gatepost_llms::Relations;

pub fn link_header(bytes: &[u8]) {
    let (value, page) = (String::from_utf8_lossy(bytes), crate::page_url());
    let mut relations = Relations::default();
    relations.read_header(&value, &page);
    let once = relations.clone();
    relations.read_header(&value, &page);
    assert_eq!(relations, once);
    relations.read_html(&value, &page);
}
