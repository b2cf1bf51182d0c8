//! Describes a graph in Graphviz's DOT language.

use super::modifiable::Graph;
use crate::error::{Result, failure};
use std::path::Path;

pub fn print(graph: &Graph, path: &Path, is_verbose: bool) -> Result<()> {
    if path.extension().is_none_or(|extension| extension != "dot") {
        return Err(failure!(Invalid, "print_graph writes DOT, so {path:?} must end in .dot"));
    }
    let (commands, _, edges) = graph.snapshot();
    let mut text = String::from("digraph {\n");
    for (node, command) in commands.iter().enumerate() {
        let mut lines = vec![format!("{node}: {:?}", command.kind)];
        if let Some((launch, bytes)) = &command.launch {
            lines.push(launch.kernel.readable_name().into());
            lines.extend(
                is_verbose.then(|| format!("{:?}, arguments {bytes:02x?}", launch.geometry)),
            );
        } else if is_verbose && !command.details.is_empty() {
            lines.push(command.details.clone());
        }
        let label =
            lines.join("\n").replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        text += &format!("  {node} [label=\"{label}\"];\n");
        text.extend(edges.predecessors[node].iter().map(|from| format!("  {from} -> {node};\n")));
    }
    std::fs::write(path, text + "}\n")
        .map_err(|error| failure!(Invalid, "print_graph cannot write {path:?}: {error}"))
}
