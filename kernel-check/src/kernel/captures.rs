//! Finds the pointers in a kernel's argument buffer, and what its descriptors say of each.

use crate::label::{Label, Name};
use kernel_desc::{
    AccessorInfo, AccessorTarget, ArgKind, KernelInfo, Layout, Param, ParamKind, Piece, Shape,
    Signature, Type,
};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Pointer,
    /// Its two ranges and its offset follow it, each with this many dimensions.
    Accessor(usize),
    Image,
    /// A pointer to work-group memory, which reaches to the next such pointer.
    Local,
    LocalAccessor(usize),
}

#[derive(Clone)]
pub struct Capture {
    /// Where it is in the argument buffer.
    pub offset: usize,
    pub label: Label,
    pub form: Form,
    pub is_read_only: bool,
}

/// One parameter of the device function.
struct Parameter<'a> {
    span: Range<usize>,
    kind: ArgKind,
    described: Option<(&'a Param, Piece)>,
}

pub struct Arguments<'a> {
    parameters: Vec<Parameter<'a>>,
    layout: Option<&'a Layout>,
}

impl<'a> Arguments<'a> {
    pub fn new(signature: &Signature, info: Option<&'a KernelInfo>) -> Self {
        let pieces = info.iter().flat_map(|info| &info.params).flat_map(|param| {
            param.desc.pieces().unwrap_or_default().into_iter().map(move |piece| (param, piece))
        });
        let pieces: Vec<_> = pieces.collect();
        let agree = pieces.len() == signature.args.len();
        let parameters = signature.args.iter().zip(signature.arg_spans()).enumerate();
        let parameters = parameters.map(|(at, (arg, span))| Parameter {
            span,
            kind: arg.kind,
            described: agree.then(|| pieces[at]),
        });
        let layout = info.and_then(|it| it.layout.as_ref()).filter(|it| it.check().is_ok());
        Self { parameters: parameters.collect(), layout }
    }

    /// The pointers that are known without a look at the code.
    pub fn pointers(&self) -> Vec<Capture> {
        let inner = self.layout.and_then(|layout| layout.pointers().ok()).unwrap_or_default();
        let mut offsets = Vec::new();
        for Parameter { span, kind, described } in &self.parameters {
            match described {
                _ if *kind != ArgKind::Value => offsets.push(span.start),
                Some((_, piece)) if piece.source == kernel_desc::Source::Accessor => {
                    offsets.push(span.start);
                }
                Some((_, piece)) => {
                    let first = inner.partition_point(|it| it.offset < piece.offset);
                    let within =
                        inner[first..].iter().map(|it| it.offset.wrapping_sub(piece.offset));
                    let within = within.take_while(|at| at.saturating_add(8) <= piece.size);
                    offsets.extend(within.map(|at| span.start + at as usize));
                }
                None => {}
            }
        }
        offsets.into_iter().map(|offset| self.pointer_at(offset)).collect()
    }

    fn parameter_at(&self, offset: usize) -> Option<(usize, &Parameter<'a>)> {
        let index = self.parameters.partition_point(|each| each.span.end <= offset);
        Some((index, self.parameters.get(index)?))
    }

    /// The path and type of the innermost member at `offset`. With `size`, of the outermost array
    /// that starts there and has that size.
    fn member_at(&self, offset: usize, size: Option<u64>) -> Option<(String, &'a Type)> {
        let (layout, (_, parameter)) = (self.layout?, self.parameter_at(offset)?);
        let (param, piece) = parameter.described?;
        param.desc.object_bytes()?;
        let offset = piece.offset + offset.checked_sub(parameter.span.start)? as u32;
        let (path, start) = layout.member_at(offset).ok()?;
        let (mut ty, mut within, mut depth) = (layout.types.last()?, offset, 0);
        let mut array = None;
        loop {
            let holds = |field: &&kernel_desc::Field| {
                within.checked_sub(field.offset).is_some_and(|at| at < layout.field_size(field))
            };
            match &ty.shape {
                Shape::Record { fields } => {
                    let Some(field) = fields.iter().rfind(holds) else { break };
                    (ty, within) = (&layout.types[field.type_id], within - field.offset);
                }
                Shape::Array { element, count: 1.. } => {
                    if within == 0 && Some(u64::from(ty.size)) == size {
                        array = array.or(Some((ty, depth)));
                    }
                    ty = &layout.types[*element];
                    (within, depth) = (within % ty.size, depth + 1);
                }
                _ => break,
            }
        }
        match array {
            Some((ty, depth)) => Some((path[..path.match_indices('[').nth(depth)?.0].into(), ty)),
            None => (start == offset && size.is_none()).then_some((path, ty)),
        }
    }

    fn name_at(&self, offset: usize, path: Option<String>) -> Name {
        let parameter = self.parameter_at(offset);
        let given = || parameter?.1.described?.0.name.clone();
        match path.or_else(given).filter(|path| !path.is_empty()) {
            Some(path) => Name::of_capture(&path),
            None => {
                Name::Description(format!("argument {}", parameter.map_or(0, |it| it.0)).into())
            }
        }
    }

    /// Captured bytes, which the kernel indexes.
    pub fn bytes_at(&self, offset: usize, size: u64) -> Label {
        let (path, ty) = self.member_at(offset, Some(size)).unzip();
        let element = ty.zip(self.layout).map_or(0, |(ty, layout)| match ty.shape {
            Shape::Array { element, .. } => layout.types[element].size as usize,
            _ => 0,
        });
        Label::new(self.name_at(offset, path), element)
    }

    pub fn pointer_at(&self, offset: usize) -> Capture {
        let (path, ty) = self.member_at(offset, None).unzip();
        let pointee = ty.and_then(|ty| Some(self.layout?.types[ty.pointee?].size as usize));
        let whole = self.parameter_at(offset).map(|it| it.1).filter(|it| it.span.start == offset);
        let desc = whole.and_then(|it| it.described).map(|(param, _)| param.desc);
        let accessor = desc.filter(|desc| desc.kind == ParamKind::Accessor);
        let form = match accessor.and_then(|desc| AccessorInfo::decode(desc.info)) {
            Some(AccessorInfo { target: AccessorTarget::Image, .. }) => Form::Image,
            Some(AccessorInfo { target: AccessorTarget::Local, dimensions }) => {
                Form::LocalAccessor(dimensions.max(1) as usize)
            }
            Some(info) => Form::Accessor(info.dimensions.max(1) as usize),
            None if whole.is_some_and(|it| it.kind == ArgKind::LocalPointer) => Form::Local,
            None => Form::Pointer,
        };
        let is_accessor = matches!(form, Form::Accessor(_) | Form::LocalAccessor(_));
        Capture {
            offset,
            label: Label::new(self.name_at(offset, path), pointee.unwrap_or(0)),
            form,
            is_read_only: is_accessor && ty.is_some_and(|ty| ty.read_only),
        }
    }
}
