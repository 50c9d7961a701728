//! Works out how a site is arranged, from the menus of all its pages and from its folders.

mod folders;
mod menus;
mod merge;
mod tree;

pub(crate) use self::folders::title_of_folder;
pub(crate) use self::menus::{MenuSet, PageIds, SiteMenu};
pub(crate) use self::merge::arrange;
pub(crate) use self::tree::{Branch, Placement};
