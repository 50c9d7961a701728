//! Real files, model-labelled with the number of link items under an H2.

use std::path::Path;

use gatepost_llms::{LinkForm, LlmsTxt};

#[test]
#[ignore = "reads ../shared"]
fn no_link_of_a_real_file_is_lost() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/bodies");
    let labels = std::fs::read_to_string(data.join("labels.tsv")).unwrap();
    let rows = labels.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let (mut files, mut losses) = (0, Vec::new());
    for row in rows.filter(|row| row[1].starts_with("llms")) {
        let file = LlmsTxt::parse(std::fs::read(data.join("files").join(row[0])).unwrap());
        let links = file.sections.iter().flat_map(|section| &section.links);
        let items = links.filter(|link| link.form == LinkForm::Item).count();
        if items < row[3].parse().unwrap() {
            losses.push(format!("{}: {items} of {}", row[0], row[3]));
        }
        files += 1;
    }
    assert_eq!((files, losses), (506, vec![]));
}
