//! Describes a version of a kernel in the program's own names.

use crate::Kernel;
use crate::version::{Version, constants_offset};
use kernel_desc::readable_name;

impl Version {
    /// For people, in the names of `kernel`'s captures.
    pub fn describe(&self, kernel: &Kernel) -> String {
        let key = &self.key;
        let mut parts = vec![format!("{:?}", self.tier).to_lowercase()];
        parts.extend(match (key.group_size, key.is_one_row) {
            (Some([x, y, z]), _) => Some(format!("groups of {x}x{y}x{z}")),
            (None, Some(true)) => Some("groups of one row".into()),
            (None, Some(false)) => Some("groups of several rows".into()),
            (None, None) => None,
        });
        parts.extend(key.is_narrow.then(|| "32-bit indices".into()));
        for (field, bits) in &key.values {
            parts.extend(name_of(kernel, field.offset).map(|name| format!("{name} = {bits}")));
        }
        for (pointers, what) in [(&key.aligned, "aligned"), (&key.apart, "apart")] {
            let names: Vec<_> = pointers.iter().filter_map(|at| name_of(kernel, *at)).collect();
            parts.extend((!names.is_empty()).then(|| format!("{} {what}", names.join(" and "))));
        }
        parts.extend(self.variant.is_eager.then(|| "vectorised throughout".into()));
        parts.extend(self.variant.keeps_loops.then(|| "loops as written".into()));
        parts.extend(self.variant.is_scalar.then(|| "scalar".into()));
        let factor = 2u32.saturating_pow(self.variant.doublings.unsigned_abs().into());
        parts.extend(match self.variant.doublings {
            0 => None,
            1.. => Some(format!("{factor} times the lanes")),
            _ => Some(format!("1/{factor} of the lanes")),
        });
        parts.join(", ")
    }
}

/// What `offset` is in. The flag that says whether a constant was set has no name.
fn name_of(kernel: &Kernel, offset: u32) -> Option<String> {
    let (signature, offset) = (&kernel.signature, offset as usize);
    let within = |name: String, start: usize| match offset - start {
        0 => format!("`{name}`"),
        byte => format!("byte {byte} of `{name}`"),
    };
    if let Some(in_buffer) = offset.checked_sub(constants_offset(signature.buffer_size())) {
        let slot =
            signature.spec_constants.iter().rfind(|slot| slot.offset as usize <= in_buffer)?;
        let start = offset - in_buffer.checked_sub(slot.value_offset())?;
        // The ID is a template's name, with the variable as its argument.
        let id = readable_name(&slot.id);
        let variable = id.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        return Some(within(variable.unwrap_or(&id).into(), start));
    }
    let mut spans = signature.arg_spans();
    let info = kernel.descriptors();
    info.params.into_iter().enumerate().find_map(|(index, param)| {
        let pieces = param.desc.pieces().ok()?;
        let (piece, span) =
            pieces.iter().zip(&mut spans).find(|(_, span)| span.contains(&offset))?;
        let in_object = piece.offset + (offset - span.start) as u32;
        let member = info.layout.as_ref().and_then(|layout| layout.member_at(in_object).ok());
        if let Some((path, start)) = member.filter(|(path, _)| !path.is_empty()) {
            return Some(within(path, offset.saturating_sub((in_object - start) as usize)));
        }
        let before = (piece.offset as usize).saturating_sub(param.desc.offset as usize);
        let name = param.name.unwrap_or_else(|| format!("parameter {index}"));
        Some(within(name, span.start.saturating_sub(before)))
    })
}
