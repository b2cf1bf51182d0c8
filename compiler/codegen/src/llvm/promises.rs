//! What instructions promise of their operands and of the memory that they touch.

use super::context::context;
use super::{Opcode, Value};
use llvm_sys::LLVMIntPredicate::*;
use llvm_sys::core::*;

impl Value {
    /// Whether a sum, difference, product or left shift promises not to overflow, or an `or` that
    /// it adds. Extending its result is then the same as extending its operands.
    pub fn never_wraps(self, is_signed: bool) -> bool {
        use Opcode::*;
        match self.opcode().filter(|_| self.is_instruction()) {
            Some(Or) => self.is_disjoint(),
            Some(Add | Sub | Mul | Shl) if is_signed => ffi!(LLVMGetNSW(self.0)) != 0,
            Some(Add | Sub | Mul | Shl) => ffi!(LLVMGetNUW(self.0)) != 0,
            _ => false,
        }
    }

    /// Has a sum or difference promise not to overflow.
    pub fn promise_no_wrap(self, is_signed: bool) {
        ffi!(LLVMSetNUW(self.0, 1));
        ffi!(LLVMSetNSW(self.0, is_signed.into()));
    }

    /// Whether an instruction takes its integer operands as signed. An extension of a number that
    /// is promised not to be negative counts.
    pub fn is_signed(self) -> bool {
        match self.opcode() {
            Some(Opcode::SExt | Opcode::AShr | Opcode::SDiv | Opcode::SRem) => true,
            Some(Opcode::ZExt) => ffi!(LLVMGetNNeg(self.0)) != 0,
            Some(Opcode::ICmp) => matches!(
                ffi!(LLVMGetICmpPredicate(self.0)),
                LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE
            ),
            _ => ["llvm.smin.", "llvm.smax.", "llvm.abs."].iter().any(|name| self.calls(name)),
        }
    }

    /// The alias scopes that an access lists as its `kind`, each with the name of its domain.
    pub fn alias_scopes(self, kind: &str) -> Vec<(Value, Option<String>)> {
        let kind =
            ffi!(LLVMGetMDKindIDInContext(context(), kind.as_ptr().cast(), kind.len() as u32));
        let list = Self::new(ffi!(LLVMGetMetadata(self.0, kind)));
        let domain = |scope: Value| {
            let name = (*(*scope.parts().get(1)?)?.parts().first()?)?;
            let mut length = 0;
            let text = ffi!(LLVMGetMDString(name.0, &mut length));
            Some(super::borrowed_text(text, length as usize))
        };
        let scopes = list.into_iter().flat_map(Self::parts).flatten();
        scopes.map(|scope| (scope, domain(scope))).collect()
    }

    /// The operands of a metadata node.
    fn parts(self) -> Vec<Option<Value>> {
        let mut parts = vec![std::ptr::null_mut(); ffi!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0, parts.as_mut_ptr()));
        parts.into_iter().map(Self::new).collect()
    }
}
