//! Launches whose arguments the Rust API has already packed.

use super::Command;
use crate::buffer::Requirement;
use crate::error::Result;
use crate::work::{Action, Launch};
use kernel_desc::SpecConstant;

impl Command {
    pub fn require_all(&mut self, requirements: &[Requirement]) {
        self.requirements.extend_from_slice(requirements);
    }

    /// `slots` are the kernel's specialization constants, which must have been set by now.
    pub fn launch_packed(
        &mut self,
        launch: Launch,
        args: &[u8],
        slots: &[SpecConstant],
    ) -> Result<()> {
        self.set_action(Action::Launch(launch))?;
        self.work.bytes.extend_from_slice(args);
        self.constants.lay_out(slots, &mut self.work.constants)
    }
}
