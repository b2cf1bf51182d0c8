//! A Rust type as a kernel sees it, known at compile time.

use kernel_desc::{AccessorTarget, ParamKind};
use std::fmt;

/// Its size and offsets are those that C++ has, in which a reference to a slice is one word.
#[derive(Debug)]
pub struct Description {
    pub size: usize,
    pub align: usize,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Number {
        rust: &'static str,
        cxx: &'static str,
    },
    /// A raw pointer has no `element`.
    Pointer {
        element: Option<&'static Description>,
        read_only: bool,
    },
    Accessor {
        element: &'static Description,
        dimensions: usize,
        read_only: bool,
    },
    LocalAccessor {
        element: &'static Description,
        dimensions: usize,
    },
    LocalMemory {
        element: &'static Description,
    },
    /// A stream, a sampler or an image's accessor, with its descriptor.
    Special {
        name: &'static str,
        kind: ParamKind,
        info: i32,
    },
    Array {
        element: &'static Description,
        count: usize,
    },
    Record {
        name: &'static str,
        fields: &'static [Field],
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub description: &'static Description,
}

impl Field {
    /// Places each after the one before, in a struct with this alignment, which may be packed.
    pub const fn laid_out<const N: usize>(
        named: [(&'static str, &'static Description); N],
        align: usize,
    ) -> [Self; N] {
        const UNSET: Field =
            Field { name: "", offset: 0, description: &Description::record("", &[], 1) };
        let (mut fields, mut index, mut end) = ([UNSET; N], 0, 0_usize);
        while index < N {
            let (name, description) = named[index];
            let offset = end.next_multiple_of(if description.align < align {
                description.align
            } else {
                align
            });
            fields[index] = Self { name, offset, description };
            (index, end) = (index + 1, offset + description.size);
        }
        fields
    }
}

impl Description {
    pub const fn of<T>(form: Form) -> Self {
        Self { size: size_of::<T>(), align: align_of::<T>(), form }
    }

    /// A C struct of these `fields`, which [`Field::laid_out`] has placed.
    pub const fn record(name: &'static str, fields: &'static [Field], align: usize) -> Self {
        let end = match fields.last() {
            Some(last) => last.offset + last.description.size,
            None => 0,
        };
        Self { size: end.next_multiple_of(align), align, form: Form::Record { name, fields } }
    }

    /// The offset of a record's field with this index.
    pub const fn offset(&self, index: usize) -> usize {
        let Form::Record { fields, .. } = self.form else { panic!("only a record has fields") };
        fields[index].offset
    }

    /// The kind and `info` of the descriptor that it has as a member of a kernel object.
    pub(crate) const fn descriptor(&self) -> (ParamKind, i32) {
        let (target, dimensions) = match self.form {
            Form::Accessor { dimensions, .. } => (AccessorTarget::Device, dimensions),
            Form::LocalAccessor { dimensions, .. } => (AccessorTarget::Local, dimensions),
            Form::LocalMemory { .. } => return (ParamKind::WorkGroupMemory, self.size as i32),
            Form::Special { kind, info, .. } => return (kind, info),
            Form::Pointer { .. } => return (ParamKind::Pointer, self.size as i32),
            _ => return (ParamKind::StdLayout, self.size as i32),
        };
        let info = kernel_desc::AccessorInfo { target, dimensions: dimensions as u32 };
        (ParamKind::Accessor, info.encode())
    }

    /// Whether it is or holds something with a descriptor kind of its own, other than a pointer.
    pub(crate) const fn holds_special(&self) -> bool {
        match self.form {
            Form::Number { .. } | Form::Pointer { .. } => false,
            Form::Array { element, .. } => element.holds_special(),
            Form::Record { mut fields, .. } => {
                while let [field, rest @ ..] = fields {
                    if field.description.holds_special() {
                        return true;
                    }
                    fields = rest;
                }
                false
            }
            _ => true,
        }
    }

    /// Stops the build unless any bytes make a value, and a value's bytes are all initialised.
    pub(crate) const fn assert_is_pod(&self) {
        match self.form {
            Form::Number { rust, .. } => assert!(
                !matches!(rust.as_bytes(), b"bool"),
                "a type that has a `bool` cannot be cast to or from bytes"
            ),
            Form::Array { element, .. } => element.assert_is_pod(),
            Form::Record { mut fields, .. } => {
                let mut bytes = 0;
                while let [field, rest @ ..] = fields {
                    field.description.assert_is_pod();
                    (bytes, fields) = (bytes + field.description.size, rest);
                }
                assert!(
                    bytes == self.size,
                    "a type that has padding cannot be cast to or from bytes"
                );
            }
            _ => panic!("only plain data can be cast to or from bytes"),
        }
    }

    /// What a pointer, an accessor or local memory reaches, and whether it only reads.
    pub(crate) fn reach(&self) -> Option<(Option<&'static Description>, bool)> {
        match self.form {
            Form::Pointer { element, read_only } => Some((element, read_only)),
            Form::Accessor { element, read_only, .. } => Some((Some(element), read_only)),
            Form::LocalAccessor { element, .. } | Form::LocalMemory { element } => {
                Some((Some(element), false))
            }
            _ => None,
        }
    }

    /// The part without parts that starts at byte `offset`.
    pub(crate) fn leaf_at(&self, offset: usize) -> Option<&Self> {
        match self.form {
            _ if offset >= self.size => None,
            Form::Array { element, .. } => element.leaf_at(offset % element.size),
            Form::Record { fields, .. } => (fields.iter())
                .find_map(|field| field.description.leaf_at(offset.checked_sub(field.offset)?)),
            _ => (offset == 0).then_some(self),
        }
    }
}

/// As Rust spells it.
impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Number { rust: name, .. }
            | Form::Record { name, .. }
            | Form::Special { name, .. } => f.write_str(name),
            Form::Pointer { element: None, read_only } => {
                f.write_str(if read_only { "*const _" } else { "*mut _" })
            }
            Form::Pointer { element: Some(element), read_only } => {
                write!(f, "&{}DeviceMemory<{element}>", if read_only { "" } else { "mut " })
            }
            Form::Accessor { element, dimensions, read_only } => {
                write!(f, "Accessor{}<{element}, {dimensions}>", if read_only { "" } else { "Mut" })
            }
            Form::LocalAccessor { element, dimensions } => {
                write!(f, "LocalAccessor<{element}, {dimensions}>")
            }
            Form::LocalMemory { element } => write!(f, "LocalMemory<{element}>"),
            Form::Array { element, count } => write!(f, "[{element}; {count}]"),
        }
    }
}
