//! Sets the linker's flags for a Node addon.

fn main() {
    #[cfg(feature = "addon")]
    napi_build::setup();
}
