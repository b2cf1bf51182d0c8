//! The declarations of Rust source, and the layouts that they give on a 64-bit machine.
//!
//! The runtime's types are private, so they are read as text, and so is what bindgen makes of C.

use std::collections::BTreeMap;
use syn::{Fields, GenericArgument, Item, PathArguments, Signature, Type};

const WORD: usize = 8;

#[derive(Default)]
pub struct Declarations {
    pub functions: BTreeMap<String, Signature>,
    /// Those with a `repr`, and aliases.
    pub types: BTreeMap<String, Item>,
}

/// A type, and what the `T` in it stands for.
#[derive(Clone)]
pub struct Bound(pub Type, pub Option<Box<Bound>>);

/// A number or pointer within a type.
pub struct Scalar {
    pub offset: usize,
    pub size: usize,
    pub field: Option<String>,
    pub pointee: Option<Bound>,
}

/// The scalars of a type, up to its first field that has no C layout.
#[derive(Default)]
pub struct Layout {
    pub scalars: Vec<Scalar>,
    pub is_cut_short: bool,
    size: usize,
    align: usize,
}

impl Bound {
    pub fn named(name: &str) -> Self {
        Self(syn::parse_str(name).unwrap(), None)
    }

    /// The last word of its path.
    pub fn name(&self) -> Option<String> {
        let Type::Path(path) = &self.0 else { return None };
        Some(path.path.segments.last()?.ident.to_string())
    }

    fn with(&self, ty: &Type) -> Self {
        Self(ty.clone(), self.1.clone())
    }

    fn argument(&self) -> Option<Self> {
        let Type::Path(path) = &self.0 else { return None };
        let PathArguments::AngleBracketed(list) = &path.path.segments.last()?.arguments else {
            return None;
        };
        list.args.iter().find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(self.with(ty)),
            _ => None,
        })
    }
}

impl Declarations {
    pub fn add(&mut self, source: &str) {
        let has = |attributes: &[syn::Attribute], name| {
            attributes.iter().any(|attribute| attribute.path().is_ident(name))
        };
        for item in syn::parse_file(source).unwrap().items {
            let name = match &item {
                Item::Struct(it) if has(&it.attrs, "repr") => it.ident.to_string(),
                Item::Enum(it) if has(&it.attrs, "repr") => it.ident.to_string(),
                Item::Type(it) => it.ident.to_string(),
                Item::Fn(it) if it.sig.abi.is_some() && has(&it.attrs, "unsafe") => {
                    self.functions.insert(it.sig.ident.to_string(), it.sig.clone());
                    continue;
                }
                Item::ForeignMod(block) => {
                    for item in &block.items {
                        let syn::ForeignItem::Fn(it) = item else { continue };
                        self.functions.insert(it.sig.ident.to_string(), it.sig.clone());
                    }
                    continue;
                }
                _ => continue,
            };
            self.types.insert(name, item);
        }
    }

    pub fn layout(&self, of: &Bound) -> Layout {
        match &of.0 {
            Type::Ptr(pointer) => Layout::scalar(WORD, Some(of.with(&pointer.elem))),
            Type::Reference(reference) if matches!(*reference.elem, Type::Slice(_)) => {
                Layout { is_cut_short: true, ..Layout::default() }
            }
            Type::Reference(reference) => Layout::scalar(WORD, Some(of.with(&reference.elem))),
            Type::BareFn(_) => Layout::scalar(WORD, None),
            Type::Tuple(unit) if unit.elems.is_empty() => Layout::default(),
            Type::Array(array) => Layout::record(
                (0..number(&array.len)).map(|_| (None, self.layout(&of.with(&array.elem)))),
            ),
            _ => self.named_layout(of),
        }
    }

    fn named_layout(&self, of: &Bound) -> Layout {
        let name = of.name().unwrap_or_default();
        match (name.as_str(), self.types.get(&name)) {
            ("u8" | "c_char", _) => Layout::scalar(1, None),
            ("u32" | "i32" | "c_int" | "c_uint", _) => Layout::scalar(4, None),
            ("u64" | "usize" | "c_ulong" | "AtomicUsize", _) => Layout::scalar(WORD, None),
            ("Box" | "NonNull" | "AtomicPtr", _) => Layout::scalar(WORD, of.argument()),
            ("ManuallyDrop" | "MaybeUninit", _) => self.layout(&of.argument().unwrap()),
            // Around anything but a pointer, `improper_ctypes_definitions` would object.
            ("Option", _) => self.layout(&of.argument().unwrap()),
            ("PhantomData", _) => Layout::default(),
            ("T", _) => self.layout(of.1.as_ref().unwrap()),
            (_, Some(Item::Type(alias))) => self.layout(&of.with(&alias.ty)),
            (_, Some(Item::Enum(it))) => {
                let repr = it.attrs.iter().find(|attribute| attribute.path().is_ident("repr"));
                self.layout(&of.with(&repr.unwrap().parse_args().unwrap()))
            }
            (_, Some(Item::Struct(it))) => self.fields_layout(&it.fields, of.argument()),
            _ => Layout { is_cut_short: true, ..Layout::default() },
        }
    }

    fn fields_layout(&self, fields: &Fields, argument: Option<Bound>) -> Layout {
        Layout::record(fields.iter().map(|field| {
            let layout = self.layout(&Bound(field.ty.clone(), argument.clone().map(Box::new)));
            (field.ident.as_ref().map(ToString::to_string), layout)
        }))
    }
}

impl Layout {
    fn scalar(size: usize, pointee: Option<Bound>) -> Self {
        let scalars = vec![Scalar { offset: 0, size, field: None, pointee }];
        Self { scalars, is_cut_short: false, size, align: size }
    }

    fn record(fields: impl Iterator<Item = (Option<String>, Self)>) -> Self {
        let mut record = Self::default();
        for (name, field) in fields {
            let start = record.size.next_multiple_of(field.align.max(1));
            record.scalars.extend(field.scalars.into_iter().map(|scalar| Scalar {
                offset: start + scalar.offset,
                field: scalar.field.or(name.clone()),
                ..scalar
            }));
            (record.size, record.align) = (start + field.size, record.align.max(field.align));
            if field.is_cut_short {
                record.is_cut_short = true;
                break;
            }
        }
        record.size = record.size.next_multiple_of(record.align.max(1));
        record
    }
}

pub fn number(expression: &syn::Expr) -> usize {
    let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) = expression else {
        panic!("expected a plain number");
    };
    number.base10_parse().unwrap()
}
