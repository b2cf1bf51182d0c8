//! Writes the module: for each kernel, a struct of its captures that can launch itself.

use crate::forms::{self, Launcher};
use crate::images::{ImageFile, Kernel};
use crate::names::{ALLOW, NameScope, candidates};
use crate::types::{Definitions, Holds, RustField};
use crate::variables::Globals;
use kernel_desc::{KernelInfo, LaunchForm, kernels_to_json, readable_name};
use std::collections::{BTreeMap, HashMap};

pub struct LauncherModule {
    pub source: String,
    pub warnings: Vec<String>,
}

/// The module for the set of kernels called `set`.
pub fn module(set: &str, files: &[ImageFile]) -> LauncherModule {
    let mut source = String::from("// Written by olsycl-build.\n\n");
    // A kernel in a header is in the image of each file that uses it.
    let mut namesakes: BTreeMap<&str, Vec<(&Kernel, String)>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        let images = format!("IMAGES_{index}_OF_{}", set.replace('-', "_").to_uppercase());
        source += &images_static(&images, file);
        for kernel in &file.kernels {
            let known = namesakes.entry(&kernel.info.name).or_default();
            if !known.iter().any(|(other, _)| other.is_same(kernel)) {
                known.push((kernel, images.clone()));
            }
        }
    }
    let kernels: Vec<_> = namesakes.into_values().flatten().collect();
    let (names, scope) = launcher_names(&Vec::from_iter(kernels.iter().map(|(it, _)| &it.info)));

    let mut globals = Globals::new(files.iter().flat_map(|file| &file.kernels));
    let (mut definitions, mut warnings) = (Definitions::new(scope), Vec::new());
    for ((kernel, images), name) in kernels.iter().zip(names) {
        let unnamed =
            "shares its name with another; give each its own, as in `parallel_for<class Name>`";
        let written = name.ok_or_else(|| unnamed.to_owned()).and_then(|name| {
            let launcher = forms::launcher(kernel, &mut definitions, &mut globals)?;
            Ok(write(kernel, &name, images, &launcher))
        });
        match written {
            Ok(launcher) => source += &launcher,
            Err(why) => warnings
                .push(format!("{} gets no launcher, since it {why}", describe(&kernel.info))),
        }
    }
    if kernels.is_empty() {
        warnings.push(format!(
            "`{set}` has no kernels; submit each from a function, and instantiate templates explicitly"
        ));
    }
    LauncherModule { source: source + &definitions.source, warnings }
}

/// Each kernel's short name if no other has it, or else its qualified one on the same terms.
/// Kernels that need no wrapper choose first.
fn launcher_names(kernels: &[&KernelInfo]) -> (Vec<Option<String>>, NameScope) {
    let wanted = |kernel: &&KernelInfo| {
        // The headers make it beside the kernel without an offset.
        let is_twin = matches!(kernel.launch, Some(LaunchForm::OffsetNdRange { .. }));
        let suffix = if is_twin { "WithOffset" } else { "" };
        Some(candidates(&source_name(kernel))?.map(|name| name + suffix))
    };
    let wanted: Vec<_> = kernels.iter().map(wanted).collect();
    let (mut names, mut scope) = (vec![None; kernels.len()], NameScope::new());
    for (is_wrapped, choice) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
        let mut claims: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, wanted) in wanted.iter().enumerate() {
            let has_turn =
                names[index].is_none() && kernels[index].source_name.is_some() == is_wrapped;
            if let Some(wanted) = wanted.as_ref().filter(|_| has_turn) {
                claims.entry(&wanted[choice]).or_default().push(index);
            }
        }
        for (name, claimants) in claims {
            if claimants.len() == 1 && scope.take(name) {
                names[claimants[0]] = Some(name.to_owned());
            }
        }
    }
    (names, scope)
}

fn source_name(kernel: &KernelInfo) -> String {
    readable_name(kernel.source_name.as_ref().unwrap_or(&kernel.name))
}

fn describe(kernel: &KernelInfo) -> String {
    let place = kernel.position.as_ref().map_or(String::new(), |place| format!(" at {place}"));
    format!("kernel `{}`{place}", source_name(kernel))
}

/// Our own images go in the section where `olsycl inspect` looks.
fn images_static(name: &str, file: &ImageFile) -> String {
    let section = format!("#[unsafe(link_section = {:?})]", device_image::SECTION);
    format!(
        r#"{ALLOW}
static {name}: ::olsycl::__private::EmbeddedImages = {{
    {section}
    static BYTES: [u8; {size}] = *include_bytes!({path:?});
    ::olsycl::__private::EmbeddedImages::new(&BYTES)
}};

"#,
        section = if file.is_ours { &section } else { "" },
        size = file.bytes.len(),
        path = file.name,
    )
}

fn write(kernel: &Kernel, name: &str, images: &str, launcher: &Launcher) -> String {
    let Launcher { fields, parameters, body } = launcher;
    let holds = fields.iter().map(|field| field.rust.holds).max().unwrap_or(Holds::Data);
    let json = kernel.is_from_registry.then(|| kernels_to_json(std::slice::from_ref(&kernel.info)));
    format!(
        r#"#[doc = {about:?}]
#[must_use = "a kernel runs when it is launched"]
{ALLOW}
#[derive(Debug)]
pub struct {name}{generics} {{
{declarations}}}

{ALLOW}
impl{generics} {name}{generics} {{
    /// Adds the kernel to `queue`.
    ///
    /// # Safety
    /// It stays within its memory and has no data race, as the `olsycl` crate spells out.
    #[inline]
    pub unsafe fn launch(self, queue: &::olsycl::Queue{parameters}) -> ::olsycl::Result<()> {{
        static KERNEL: ::olsycl::__private::EmbeddedKernel =
            ::olsycl::__private::EmbeddedKernel::new(&{images}, {symbol:?}, {name:?}, ::core::option::Option::{json:?});
{body}    }}
}}

"#,
        about = format!("The arguments of {}.", describe(&kernel.info)),
        generics = holds.generics(),
        declarations = fields.iter().map(RustField::declaration).collect::<String>(),
        symbol = kernel.info.name,
    )
}
