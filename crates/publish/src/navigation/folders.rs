//! Names a group of pages by its folder.

/// Turns `getting-started` into `Getting started`.
pub(crate) fn title_of_folder(name: &str) -> String {
    if ["api", "cli", "faq", "sdk"].contains(&name) {
        return name.to_uppercase();
    }
    let mut letters = name.chars().map(|c| if c == '-' || c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
