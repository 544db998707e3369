//! The trace library for C and C++, as files that a program carries and can write out: headers, a shared and a
//! static library, a pkg-config file and a CMake package. `docs/c-api.md` is their manual.

mod sdk;

pub use sdk::{SdkFile, install_sdk, sdk_files};
