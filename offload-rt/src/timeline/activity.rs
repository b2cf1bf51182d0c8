//! What the timeline calls each kind of work.

use crate::backend::LaunchShape;
use kernel_desc::readable_name;
use serde_json::{Value, json};

/// Something that takes time.
pub struct Activity {
    pub(super) category: &'static str,
    pub(super) name: String,
    pub(super) details: Value,
}

impl Activity {
    /// A command group, from its start until it is scheduled. `what` names its action.
    pub fn submit(what: &str) -> Self {
        Self::plain("submit", format!("submit {what}"))
    }

    /// The program's own code, as a command.
    pub fn host_task() -> Self {
        Self::plain("host", "host task".into())
    }

    /// The moment when a queue is given a command.
    pub(crate) fn enqueue(what: &str) -> Self {
        Self::plain("submit", format!("enqueue {what}"))
    }

    pub(crate) fn kernel(name: &str, LaunchShape { grid, is_range, .. }: &LaunchShape) -> Self {
        let details = match is_range {
            true => json!({ "range": grid.count }),
            false => json!({"groups": grid.count, "group size": grid.group_size}),
        };
        Self { category: "kernel", name: name.into(), details }
    }

    /// A copy or a fill. `to` and `from` name the devices that hold the memory.
    pub(crate) fn transfer(name: &str, bytes: usize, to: &str, from: Option<&str>) -> Self {
        let mut details = json!({"bytes": bytes, "to": to});
        if let Some(from) = from {
            details["from"] = from.into();
        }
        Self { category: "copy", name: name.into(), details }
    }

    pub(crate) fn graph() -> Self {
        Self::plain("graph", "graph".into())
    }

    /// Getting code for a whole program.
    pub(crate) fn compile_program(device: &str, was_cached: bool) -> Self {
        let details = json!({"device": device, "cached": was_cached});
        Self { category: "compile", name: "compile program".into(), details }
    }

    /// Getting one version of a kernel. `verb` says whether a launch waits for it.
    pub(crate) fn version(
        verb: &str,
        kernel: &str,
        device: &str,
        version: &str,
        was_cached: bool,
    ) -> Self {
        let details = json!({"device": device, "cached": was_cached, "version": version});
        Self { category: "compile", name: format!("{verb} {}", readable_name(kernel)), details }
    }

    /// Compiling a kernel that the program may need next.
    pub(crate) fn compile_ahead(kernel: &str, device: &str) -> Self {
        let name = format!("compile {} ahead", readable_name(kernel));
        Self { category: "compile", name, details: json!({"device": device, "cached": false}) }
    }

    /// Translating bitcode or SPIR-V into an image.
    pub(crate) fn import(was_cached: bool) -> Self {
        Self { category: "compile", name: "import".into(), details: json!({"cached": was_cached}) }
    }

    fn plain(category: &'static str, name: String) -> Self {
        Self { category, name, details: json!({}) }
    }
}
