//! Reads an integration header or footer, of any era, into a registry.
//!
//! It looks for the few constructs that carry facts and passes over the rest, so namespaces,
//! forward declarations and spacing do not matter.

use crate::error::{EitherError, Problem, ProblemAt, ReadError};
use crate::members::Members;
use crate::tokens::{TokenKind, Tokens};
use kernel_desc::{KernelInfo, ParamDesc, ParamKind, Registry, RegistryError};

/// The kernels and specialization constants that `text` describes.
pub fn read(text: &str) -> Result<Registry, ReadError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    HeaderContents::scan(text)
        .and_then(HeaderContents::into_registry)
        .map_err(|fault| fault.locate(text))
}

/// As [`read`], and `text` may also be a registry in JSON.
pub fn read_either(text: &str) -> Result<Registry, EitherError> {
    let is_json = text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']);
    if is_json { Ok(Registry::from_json(text)?) } else { Ok(read(text)?) }
}

/// A kernel that waits for its rows of the table.
struct Described {
    at: usize,
    kernel: KernelInfo,
    first: usize,
    count: usize,
}

#[derive(Default)]
struct HeaderContents {
    table: Option<Vec<ParamDesc>>,
    listed: Vec<(usize, String)>,
    listed_counts: Vec<usize>,
    described: Vec<Described>,
    details: Vec<(usize, KernelInfo)>,
    registry: Registry,
}

impl HeaderContents {
    fn scan(text: &str) -> Result<Self, ProblemAt> {
        let mut tokens = Tokens::new(text)?;
        let mut contents = Self::default();
        let (mut open_braces, mut specialising) = (Vec::new(), false);
        while tokens.next.kind != TokenKind::End {
            let token = tokens.take()?;
            match token.text {
                "template" => specialising = tokens.eat("<")? && tokens.eat(">")?,
                ";" => specialising = false,
                "{" => {
                    open_braces.push(token.at);
                    specialising = false;
                }
                "}" => drop(open_braces.pop().ok_or_else(|| token.unexpected("a declaration"))?),
                name if specialising && tokens.next.text == "<" => {
                    contents.specialisation(name, token.at, &mut tokens)?;
                }
                name if tokens.next.text == "[" => contents.array(name, token.at, &mut tokens)?,
                _ => {}
            }
        }
        if let Some(at) = open_braces.pop() {
            return Err(ProblemAt(at, Problem::Unclosed("brace")));
        }
        let is_footer =
            tokens.includes_sycl_detail || contents.registry.spec_constants().next().is_some();
        if contents.table.is_none() && !is_footer {
            return Err(ProblemAt(0, Problem::NotAHeader));
        }
        Ok(contents)
    }

    fn array(&mut self, name: &str, at: usize, tokens: &mut Tokens<'_>) -> Result<(), ProblemAt> {
        match name {
            "kernel_signatures" if self.table.is_some() => {
                return Err(ProblemAt(at, Problem::SecondTable));
            }
            "kernel_signatures" => self.table = Some(elements(tokens, descriptor)?),
            "kernel_names" => self.listed = elements(tokens, |t| Ok((t.next.at, t.string()?)))?,
            "kernel_args_sizes" => self.listed_counts = elements(tokens, Tokens::number)?,
            "olsycl_kernel_details" => self.details = elements(tokens, details)?,
            "olsycl_spec_constants" => {
                let pairs = elements(tokens, |tokens| {
                    let name = tokens.string()?;
                    tokens.expect("`,`")?;
                    Ok((name, tokens.string()?))
                })?;
                pairs.into_iter().try_for_each(|(name, id)| self.spec_constant(at, name, id))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn specialisation(
        &mut self,
        of: &str,
        at: usize,
        tokens: &mut Tokens<'_>,
    ) -> Result<(), ProblemAt> {
        let missing = |member| ProblemAt(at, Problem::MissingMember(member));
        match of {
            "KernelInfo" | "KernelInfoData" => {
                tokens.expect("`<`")?;
                let spelled = match of {
                    "KernelInfoData" => Some(tokens.spelled_text()?),
                    _ => tokens.template_arguments().map(|_| None)?,
                };
                let members = Members::read(tokens)?;
                let position = members.position();
                let name = members.name.ok_or_else(|| missing("getName"))?;
                if let Some(spelled) = spelled.filter(|spelled| *spelled != name) {
                    return Err(ProblemAt(at, Problem::NameDiffers { returned: name, spelled }));
                }
                let mut kernel = KernelInfo::default();
                (kernel.name, kernel.position) = (name, position);
                (kernel.size, kernel.esimd) = (members.size, members.esimd);
                self.described.push(Described {
                    at,
                    kernel,
                    count: members.param_count.ok_or_else(|| missing("getNumParams"))?,
                    first: members.first_param.ok_or_else(|| missing("getParamDesc"))?,
                });
            }
            "SpecConstantInfo" => {
                tokens.expect("`<`")?;
                let name = tokens.template_arguments()?;
                let id = Members::read(tokens)?.name.ok_or_else(|| missing("getName"))?;
                self.spec_constant(at, name, id)?;
            }
            "get_spec_constant_symbolic_ID_impl" | "get_spec_constant_symbolic_ID" => {
                tokens.expect("`<`")?;
                let name = tokens.template_arguments()?;
                ["`(`", "`)`", "`{`", "`return`"].into_iter().try_for_each(|t| tokens.expect(t))?;
                let id = tokens.string()?;
                ["`;`", "`}`"].into_iter().try_for_each(|text| tokens.expect(text))?;
                self.spec_constant(at, name, id)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn spec_constant(&mut self, at: usize, name: String, id: String) -> Result<(), ProblemAt> {
        self.registry.insert_spec_constant(name, id).map_err(|error| ProblemAt(at, error.into()))
    }

    fn into_registry(mut self) -> Result<Registry, ProblemAt> {
        // Rows are taken out as kernels claim them, which also keeps the cost linear.
        let mut rows: Vec<_> = (self.table.into_iter().flatten())
            .take_while(|desc| desc.kind != ParamKind::Invalid)
            .map(Some)
            .collect();
        for described in self.described {
            add(&mut self.registry, &mut rows, described)?;
        }
        // A free-function kernel has no `KernelInfo`, only its entries in the two lists.
        let mut first = 0usize;
        for (index, (at, name)) in self.listed.into_iter().enumerate() {
            let count = self.listed_counts.get(index).copied();
            if !name.is_empty() && self.registry.get(&name).is_none() {
                let Some(count) = count else {
                    return Err(ProblemAt(at, Problem::Undescribed(name)));
                };
                let mut kernel = KernelInfo::default();
                kernel.name = name;
                add(&mut self.registry, &mut rows, Described { at, kernel, first, count })?;
            }
            first = first.saturating_add(count.unwrap_or(0));
        }
        // C++ reads the tables, so the details of a kernel that was edited there no longer count.
        for (at, details) in self.details {
            if self.registry.get(&details.name).is_some() {
                match self.registry.insert(details) {
                    Ok(()) | Err(RegistryError::Conflict { .. }) => {}
                    Err(error) => return Err(ProblemAt(at, error.into())),
                }
            }
        }
        Ok(self.registry)
    }
}

fn add(
    registry: &mut Registry,
    rows: &mut [Option<ParamDesc>],
    Described { at, mut kernel, first, count }: Described,
) -> Result<(), ProblemAt> {
    let table = rows.len();
    let Some(own) = rows.get_mut(first..).and_then(|rest| rest.get_mut(..count)) else {
        return Err(ProblemAt(at, Problem::PastTable { name: kernel.name, first, count, table }));
    };
    match own.iter_mut().map(|row| row.take().map(Into::into)).collect() {
        Some(params) => kernel.params = params,
        None => return Err(ProblemAt(at, Problem::SharedDescriptors(kernel.name))),
    }
    registry.insert(kernel).map_err(|error| ProblemAt(at, error.into()))
}

/// The elements of `[] = { ... }`.
fn elements<'a, T>(
    tokens: &mut Tokens<'a>,
    element: impl FnMut(&mut Tokens<'a>) -> Result<T, ProblemAt>,
) -> Result<Vec<T>, ProblemAt> {
    tokens.expect("`[`")?;
    if tokens.next.kind == TokenKind::Number {
        tokens.take()?;
    }
    tokens.expect("`]`")?;
    tokens.eat("=")?;
    tokens.expect("`{`")?;
    tokens.list("`}`", element)
}

fn details(tokens: &mut Tokens<'_>) -> Result<(usize, KernelInfo), ProblemAt> {
    let at = tokens.next.at;
    let kernel = serde_json::from_str(&tokens.string()?).map_err(RegistryError::Json);
    kernel.map(|kernel| (at, kernel)).map_err(|error| ProblemAt(at, error.into()))
}

fn descriptor(tokens: &mut Tokens<'_>) -> Result<ParamDesc, ProblemAt> {
    tokens.expect("`{`")?;
    let mut name = tokens.take()?;
    while name.text == ":" || tokens.next.text == ":" {
        name = tokens.take()?;
    }
    if name.kind != TokenKind::Word {
        return Err(name.unexpected("a descriptor kind"));
    }
    let kind = (name.text.strip_prefix("kind_").and_then(ParamKind::from_name))
        .ok_or_else(|| ProblemAt(name.at, Problem::UnknownKind(name.text.to_owned())))?;
    tokens.expect("`,`")?;
    let info = tokens.number()?;
    tokens.expect("`,`")?;
    let offset = tokens.number()?;
    tokens.eat(",")?;
    tokens.expect("`}`")?;
    Ok(ParamDesc { kind, info, offset })
}
