//! From a layout to descriptors to an argument buffer.

use kernel_desc::*;

fn ty(name: &str, size: u32, shape: Shape) -> Type {
    Type::new(name, size, size.min(8), shape)
}

fn record(fields: impl Into<Vec<Field>>) -> Shape {
    Shape::Record { fields: fields.into() }
}

/// `[out, view, job]`, where `view` has two pointers and `job` an accessor among plain members.
fn layout() -> Layout {
    let mut bit_field = Field::new("mode", 0, 40);
    bit_field.bits = Some(Bits { first: 3, width: 12 });
    let types = vec![
        ty("int", 4, Shape::Scalar),
        ty("int *", 8, Shape::Pointer),
        ty("accessor", 32, Shape::Special { kind: ParamKind::Accessor, info: 4062 }),
        ty("int *[2]", 16, Shape::Array { element: 1, count: 2 }),
        ty("View", 16, record([Field::new("rows", 3, 0)])),
        ty("Job", 48, record([Field::new("acc", 2, 0), Field::new("data", 1, 32), bit_field])),
        ty(
            "lambda",
            72,
            record([Field::new("out", 1, 0), Field::new("view", 4, 8), Field::new("job", 5, 24)]),
        ),
    ];
    Layout { types }
}

fn kernel() -> KernelInfo {
    let mut kernel = KernelInfo::new("_ZTS4Blur", layout().params().unwrap());
    kernel.size = Some(72);
    kernel
}

fn signature() -> Signature {
    use ArgKind::{GlobalPointer, Value};
    let args = [(GlobalPointer, 8), (Value, 16), (GlobalPointer, 8)]
        .into_iter()
        .chain([(Value, 8); 4])
        .chain([(Value, 2)]);
    Signature::new("_ZTS4Blur", args.map(|(kind, size)| Arg { kind, size, align: size.min(8) }))
}

fn refusal(host: &KernelInfo, built_for: Option<&KernelInfo>) -> String {
    Plan::new(host, &signature(), built_for).unwrap_err().to_string()
}

#[test]
fn only_structs_with_a_special_class_are_split() {
    let rows: Vec<_> =
        kernel().params.into_iter().map(|p| format!("{} {}", p.name.unwrap(), p.desc)).collect();
    let expected = [
        "out {pointer, 8, 0}",
        "view {std_layout, 16, 8}",
        "job.acc {accessor, 4062, 24}",
        "job.data {std_layout, 8, 56}",
        "job.mode {std_layout, 2, 64}",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn pointers_have_paths() {
    let found: Vec<_> =
        layout().pointers().unwrap().into_iter().map(|p| (p.path, p.offset)).collect();
    let expected = [("out", 0), ("view.rows[0]", 8), ("view.rows[1]", 16), ("job.data", 56)];
    assert_eq!(found, expected.map(|(path, offset)| (path.to_owned(), offset)));
}

#[test]
fn a_byte_has_the_path_of_its_member() {
    let expected = [(0, "out", 0), (19, "view.rows[1]", 16), (40, "job.acc", 24), (999, "", 0)];
    for (offset, path, start) in expected {
        assert_eq!(layout().member_at(offset), Ok((path.to_owned(), start)));
    }
}

#[test]
fn unsound_layouts_are_refused() {
    let with = |shape| {
        let mut layout = layout();
        layout.types[5].shape = shape;
        layout.params().unwrap_err()
    };
    assert!(matches!(
        with(record([Field::new("x", 5, 0)])),
        LayoutError::Malformed { index: 5, .. }
    ));
    assert!(matches!(
        with(record([Field::new("x", 0, 46)])),
        LayoutError::Malformed { index: 5, .. }
    ));
    // Its pointers would lie past the one byte that it claims, and so outside the object.
    let mut view = Field::new("view", 4, 47);
    view.bits = Some(Bits { first: 0, width: 1 });
    assert!(matches!(with(record([view])), LayoutError::Malformed { index: 5, .. }));
    let union = Shape::Union { fields: vec![Field::new("acc", 2, 0)] };
    assert_eq!(with(union), LayoutError::SpecialInUnion("job".into()));
}

#[test]
fn doubling_and_deep_layouts_are_refused_quickly() {
    let nested = |depth: usize, copies| {
        let mut types = vec![ty("int *", 8, Shape::Pointer)];
        types.extend((0..depth).map(|id| ty("S", 8, record(vec![Field::new("a", id, 0); copies]))));
        Layout { types }.pointers()
    };
    assert_eq!(nested(500, 1).unwrap().len(), 1);
    assert_eq!(nested(600, 1), Err(LayoutError::TooDeep("S".into())));
    assert_eq!(nested(100, 2), Err(LayoutError::TooManyPieces));
}

#[test]
fn packing_copies_captures_and_resolves_accessors() {
    let plan = Plan::new(&kernel(), &signature(), Some(&kernel())).unwrap();
    let object: Vec<u8> = (0..72).collect();
    let mut buffer = vec![0; plan.buffer_size()];
    plan.pack(&object, &mut buffer, |binding, at| {
        let handle = u64::from_ne_bytes(object[24..32].try_into().unwrap());
        assert_eq!((binding, at), (Binding::Accessor { handle }, 24));
        u64::MAX
    });
    assert_eq!(buffer, [&object[..24], &[0xff; 8], &object[32..66]].concat());
}

#[test]
fn an_image_accessor_is_one_argument_that_starts_with_its_memory() {
    let info = AccessorTarget::Image as i32 + (2 << 11);
    let types = vec![
        ty("image accessor", 24, Shape::Special { kind: ParamKind::Accessor, info }),
        ty("lambda", 24, record([Field::new("pixels", 0, 0)])),
    ];
    let kernel = KernelInfo::new("_ZTS4Blur", Layout { types }.params().unwrap());
    let signature = Signature::new("_ZTS4Blur", [Arg { kind: ArgKind::Value, size: 24, align: 8 }]);
    let plan = Plan::new(&kernel, &signature, None).unwrap();
    let object: Vec<u8> = (0..24).collect();
    let mut buffer = vec![0; plan.buffer_size()];
    plan.pack(&object, &mut buffer, |_, _| u64::MAX);
    assert_eq!(buffer, [&[0xff; 8], &object[8..]].concat());
}

#[test]
fn every_altered_descriptor_is_refused_by_its_variable() {
    let changes: [fn(&mut ParamDesc); 3] =
        [|d| d.offset += 1, |d| d.info += 2048, |d| d.kind = ParamKind::Sampler];
    for (index, original) in kernel().params.into_iter().enumerate() {
        for change in changes {
            let mut host = kernel();
            host.params[index] = original.desc.into();
            change(&mut host.params[index].desc);
            let message = refusal(&host, Some(&kernel()));
            assert!(message.starts_with("kernel `Blur`"), "{message}");
            assert!(
                message.contains(&format!("`{}`", original.name.as_ref().unwrap())),
                "{message}"
            );
        }
    }
}

#[test]
fn a_signature_alone_shows_counts_kinds_and_sizes() {
    let changed = |change: fn(&mut KernelInfo)| {
        let mut host = kernel();
        change(&mut host);
        refusal(&host, None)
    };
    assert!(changed(|k| k.params[1].desc.info = 12).contains("a value of 12 bytes"));
    assert!(changed(|k| k.params[2].desc.info = 4064).contains("a local pointer"));
    assert!(changed(|k| k.params[4].desc.offset = 71).contains("outside"));
    assert!(changed(|k| k.params.push(k.params[0].clone())).contains("-fno-sycl-dead-args"));
    assert!(changed(|k| k.esimd = true).contains("ESIMD"));
    let message = changed(|k| k.params[2].desc.kind = ParamKind::DynamicAccessor);
    assert!(message.contains("dynamic_accessor parameters are not supported"));
}

#[test]
fn merging_completes_what_agrees_and_refuses_a_conflict_whole() {
    let bare = KernelInfo::new("_ZTS4Blur", kernel().params.iter().map(|param| param.desc));
    let mut registry = Registry::of([bare.clone()]).unwrap();
    registry.merge(Registry::of([kernel()]).unwrap()).unwrap();
    assert_eq!(registry.kernels(), [kernel()]);

    let mut moved = bare;
    moved.params[1].desc.offset = 12;
    let other = Registry::of([KernelInfo::new("new", kernel().params), moved]).unwrap();
    let message = registry.merge(other).unwrap_err().to_string();
    assert!(message.contains("`Blur`") && message.contains("descriptor 1"), "{message}");
    assert_eq!(registry.get("new"), None);
}

#[test]
fn stored_registries_are_versioned() {
    let text = "\u{feff}{\"format\": 1, \"more\": 0, \"kernels\": [\r\n{\"name\": \"k\", \
                \"params\": [{\"kind\": \"accessor\", \"info\": 4062, \"offset\": 0}]}]}";
    let registry = Registry::from_json(text).unwrap();
    assert_eq!(registry.get("k").unwrap().params[0].desc.info, 4062);
    let later = Registry::from_json(r#"{"format": 2, "kernels": 0}"#).unwrap_err();
    assert!(matches!(later, RegistryError::Format(2)));
    let broken = Registry::from_json(&text.replace("accessor", "acessor")).unwrap_err().to_string();
    assert!(broken.contains("acessor") && broken.contains("line 2"), "{broken}");
}

#[test]
fn registries_that_survive_random_edits_are_sound() {
    let mut kernel = kernel();
    kernel.layout = Some(layout());
    let registry = Registry::of([kernel]).unwrap();
    let text = registry.to_json().into_bytes();
    let digits: Vec<_> = (0..text.len()).filter(|&at| text[at].is_ascii_digit()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut edited = text.clone();
        edited[digits[random.usize(..digits.len())]] = b"0123456789-\""[random.usize(..12)];
        let Ok(registry) = Registry::from_json(str::from_utf8(&edited).unwrap()) else { continue };
        assert_eq!(Registry::from_json(&registry.to_json()).unwrap(), registry);
        let layout = registry.kernels()[0].layout.as_ref().unwrap();
        let size = layout.types.last().unwrap().size;
        assert!(layout.pointers().unwrap().iter().all(|pointer| pointer.offset <= size));
        accepted += 1;
    }
    assert!(accepted > 100);
}
