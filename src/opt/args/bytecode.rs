//! The flags that ask for bytecode.

use crate::bytecode::{NEWEST_VERSION, WriteOptions};
use crate::opt::Error;

#[derive(clap::Args)]
pub(in crate::opt) struct BytecodeArgs {
    /// Write the result as bytecode
    #[arg(long)]
    pub(in crate::opt) emit_bytecode: bool,
    /// The version of that bytecode, from 0 to 6 [default: 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=NEWEST_VERSION))]
    emit_bytecode_version: Option<u64>,
    /// Leave the data of resources out of that bytecode
    #[arg(long)]
    elide_resource_data_from_bytecode: bool,
}

impl BytecodeArgs {
    pub(super) fn check(&self) -> Result<(), Error> {
        match self.emit_bytecode_version.is_some() && !self.emit_bytecode {
            true => Err(Error::Message("--emit-bytecode-version needs --emit-bytecode".into())),
            false => Ok(()),
        }
    }

    /// There are none if the result is to be text.
    pub(in crate::opt) fn options(&self) -> Option<WriteOptions> {
        let mut options = WriteOptions::default();
        options.version = self.emit_bytecode_version.unwrap_or(NEWEST_VERSION);
        options.elide_resource_data = self.elide_resource_data_from_bytecode;
        self.emit_bytecode.then_some(options)
    }
}
