//! Draws a kernel object, a letter for each byte of a descriptor and a dot for padding.

use kernel_desc::{KernelInfo, Layout, Shape, TypeId};
use std::io::{self, Write};

const ROW_BYTES: usize = 32;
/// More than any device takes as arguments.
const MOST_BYTES: usize = 1 << 16;
const PADDING: u8 = b'.';

/// The letter that stands for descriptor `index`.
pub fn letter(index: usize) -> char {
    (b'a' + (index % 26) as u8) as char
}

pub fn print(kernel: &KernelInfo, out: &mut impl Write) -> io::Result<()> {
    let spans = || {
        kernel.params.iter().enumerate().filter_map(|(index, param)| {
            let start = usize::try_from(param.desc.offset).ok()?;
            Some((index, start..start + param.object_bytes()? as usize))
        })
    };
    let size =
        spans().map(|(_, span)| span.end).fold(kernel.size.unwrap_or(0) as usize, usize::max);
    if size > MOST_BYTES {
        return writeln!(out, "  {size} bytes: too large to draw");
    }
    let mut bytes = vec![PADDING; size];
    // An empty base shares its byte with what follows it, which is the one to show.
    for (index, span) in spans() {
        bytes[span].fill(letter(index) as u8);
    }
    if let Some(used) = kernel.layout.as_ref().and_then(used_bytes) {
        bytes.iter_mut().zip(used).filter(|(_, used)| !used).for_each(|(byte, _)| *byte = PADDING);
    }

    let padding = bytes.iter().filter(|&&byte| byte == PADDING).count();
    writeln!(out, "  {size} bytes, {padding} of them padding (.)")?;
    let rows: Vec<&[u8]> = bytes.chunks(ROW_BYTES).collect();
    let repeats = |row: usize| row > 0 && row + 1 < rows.len() && rows[row] == rows[row - 1];
    for (index, row) in rows.iter().enumerate() {
        if !repeats(index) {
            let words: Vec<_> = row.chunks(8).map(String::from_utf8_lossy).collect();
            writeln!(out, "  {:>5} |{}|", index * ROW_BYTES, words.join("|"))?;
        } else if !repeats(index - 1) {
            writeln!(out, "      *")?;
        }
    }
    Ok(())
}

/// Which bytes of the kernel object hold a value, so that padding shows inside structs too.
fn used_bytes(layout: &Layout) -> Option<Vec<bool>> {
    let mut by_type: Vec<Vec<bool>> = Vec::new();
    for ty in &layout.types {
        let size = Some(ty.size as usize).filter(|&size| size <= MOST_BYTES)?;
        let held = |id: TypeId| &by_type[id];
        let used = match &ty.shape {
            Shape::Array { element, count } => held(*element).repeat(*count as usize),
            Shape::Record { fields } | Shape::Union { fields } => {
                let mut used = vec![false; size];
                for field in fields {
                    let own =
                        &mut used[field.offset as usize..][..layout.field_size(field) as usize];
                    match field.bits {
                        Some(_) => own.fill(true),
                        None => own.iter_mut().zip(held(field.type_id)).for_each(|(a, b)| *a |= b),
                    }
                }
                used
            }
            _ => vec![true; size],
        };
        by_type.push(used);
    }
    by_type.pop()
}
