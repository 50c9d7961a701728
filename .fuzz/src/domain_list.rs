use gatepost_census::ListError;
use gatepost_census::list::{self, ListFile};
use gatepost_files::Input;

pub fn domain_list(bytes: &[u8]) {
    let names = names_in(bytes);
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.".contains(c);
    for name in &names {
        assert!(name.len() <= 253 && name.chars().all(is_plain), "{name}");
        assert_eq!(url::Host::parse(name), Ok(url::Host::Domain(name.clone())));
    }
    // An exported list reads back as itself.
    let exported = String::from_iter(names.iter().map(|name| format!("{name}\n")));
    assert_eq!(names_in(exported.as_bytes()), names);
}

fn names_in(bytes: &[u8]) -> Vec<String> {
    let (file, mut names) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    std::fs::write(&file, bytes).unwrap();
    let _ = list::read(&mut ListFile::open(&Input::named(&file)).unwrap(), |entry| {
        names.push(entry.name);
        Ok::<_, ListError>(true)
    });
    names
}
