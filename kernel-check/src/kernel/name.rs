//! Shortens a kernel's name. Reports give its position too, so its scopes would only be noise.

/// SYCL's headers wrap some kernel objects in a template, whose first argument is the user's.
const WRAPPERS: &str = "sycl::_V1::detail::";

/// Splits a name at each `separator` that is outside all brackets.
fn split<'a>(name: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in name.char_indices() {
        match character {
            '(' | '{' | '<' => depth += 1,
            ')' | '}' | '>' => depth -= 1,
            _ if depth == 0 && at >= start && name[at..].starts_with(separator) => {
                parts.push(&name[start..at]);
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.push(&name[start..]);
    parts
}

/// A class without the functions that it is declared in, or such as "lambda in main".
pub fn short_name(name: &str) -> String {
    if let Some((_, arguments)) = name.strip_prefix(WRAPPERS).and_then(|it| it.split_once('<')) {
        return short_name(split(arguments, ", ")[0]);
    }
    let parts = split(name, "::");
    let is_lambda = |part: &&str| part.starts_with('{') || part.starts_with("$_");
    let is_function =
        |part: &&str| *part == "main" || [")", ") const"].iter().any(|end| part.ends_with(end));
    if !parts.last().is_some_and(is_lambda) {
        let first = parts.iter().rposition(is_function).map_or(0, |last| last + 1);
        return if first < parts.len() { parts[first..].join("::") } else { name.into() };
    }
    let outer = parts.iter().take_while(|part| !is_lambda(part));
    let outer = outer.filter(|part| !part.starts_with("operator(")).last();
    // A template's name follows its result's type.
    let plain = outer.and_then(|part| {
        split(part, " ").into_iter().rfind(|word| *word != "const")?.split(['(', '<']).next()
    });
    plain.filter(|it| !it.is_empty()).map_or("lambda".into(), |it| format!("lambda in {it}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enclosing_functions_are_left_out() {
        let group = "{lambda(sycl::_V1::handler&)#1}::operator()(sycl::_V1::handler&) const";
        for (name, short) in [
            ("saxpy".into(), "saxpy"),
            ("app::Sum<std::pair<int, int> >".into(), "app::Sum<std::pair<int, int> >"),
            ("main::shift".into(), "shift"),
            (format!("main::{group}::blur<3>"), "blur<3>"),
            (format!("Array<int> run<float>(a::b)::{group}::{{lambda(int)#1}}"), "lambda in run"),
            ("main::{lambda(sycl::_V1::id<1>)#2}".into(), "lambda in main"),
            (format!("{WRAPPERS}reduction_kernel<f(int)::$_0, Work<1> >"), "lambda in f"),
            (
                format!("dpl::submitter<int>::operator()<char>(int) const::{group}::$_1"),
                "lambda in submitter",
            ),
            ("::".into(), "::"),
        ] {
            assert_eq!(short_name(&name), short);
        }
    }
}
