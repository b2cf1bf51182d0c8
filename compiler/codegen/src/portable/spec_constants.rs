//! Finds and lowers the specialization constants of a flattened kernel.

use super::address::base_and_offset;
use super::builtins::{self, Builtin};
use crate::error::Error;
use crate::llvm::{Builder, Function, Type, Value};
use kernel_desc::{SpecConstant, readable_name};

const FLAG_BYTES: u32 = 8;
const LARGEST_VALUE: i64 = 1 << 24;

/// Each call, with the ID and size that it asks for.
fn requests(kernel: Function) -> Result<Vec<(Value, String, u32)>, Error> {
    let request = |call: Value| {
        let (base, offset) = base_and_offset(call.operand(0));
        let text = base.as_variable()?.initializer()?.as_text()?;
        let size = call.operand(1).as_int().filter(|size| (0..LARGEST_VALUE).contains(size))?;
        Some((call, text.get(usize::try_from(offset).ok()?..)?.to_owned(), size as u32))
    };
    let calls = builtins::calls(kernel).into_iter();
    let calls = calls.filter(|(builtin, _)| *builtin == Builtin::SpecConstant);
    calls.map(|(_, call)| request(call)).collect::<Option<_>>().ok_or_else(|| {
        let problem = "reads a specialization constant whose ID or size is not a constant";
        Error::kernel(&kernel.name(), problem)
    })
}

/// Lays out the buffer of the constants that `kernel` reads.
pub fn slots(kernel: Function) -> Result<Vec<SpecConstant>, Error> {
    let (mut slots, mut offset) = (Vec::<SpecConstant>::new(), 0);
    for (_, id, size) in requests(kernel)? {
        if !slots.iter().any(|slot| slot.id == id) {
            slots.push(SpecConstant { id, offset, size });
            offset += FLAG_BYTES + size.next_multiple_of(FLAG_BYTES);
        }
    }
    Ok(slots)
}

/// An id is the symbol of a template whose argument is the constant.
fn constant_name(id: &str) -> String {
    let name = readable_name(id);
    let argument = name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    argument.unwrap_or(&name).into()
}

/// Points each request at its slot in the buffer that is the kernel's last parameter.
pub fn lower(kernel: Function, slots: &[SpecConstant]) -> Result<(), Error> {
    for (call, id, _) in requests(kernel)? {
        let slot = slots.iter().find(|slot| slot.id == id);
        let (slot, buffer) = slot.zip(kernel.params().pop()).ok_or_else(|| {
            let problem = match SpecConstant::device_global(&id).map(readable_name) {
                Some(name) => format!(
                    "uses the device_global `{name}` in a function of another file; declare it \
                     `extern` in the kernel's own file too"
                ),
                None => format!(
                    "reads the specialization constant `{}` in a function of another file; define \
                     it `inline constexpr` in a header that both files include",
                    constant_name(&id)
                ),
            };
            Error::kernel(&kernel.name(), problem)
        })?;
        let b = Builder::before(call);
        call.replace(b.offset(b.convert(buffer, Type::pointer()), slot.offset.into()));
    }
    Ok(())
}
