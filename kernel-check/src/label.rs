//! How reports name memory, and places in it.

use crate::report::counted;
use device_image::checked::Variable;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

const REDUCTION: &str = "a reduction's variable";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    /// As the source spells it.
    Path(Arc<str>),
    /// Such as "argument 2".
    Description(Arc<str>),
}

/// One dimension of an array, of which the program may reach `reached` from `offset` on.
#[derive(Clone, Copy)]
pub struct Dimension {
    pub length: usize,
    pub reached: usize,
    pub offset: usize,
}

#[derive(Clone)]
pub struct Label {
    pub name: Name,
    /// The size of an element, or 0 if that is unknown.
    pub element: usize,
    /// The slowest comes first. A pointer has none.
    pub dimensions: Vec<Dimension>,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Name::Path(path) => write!(f, "`{path}`"),
            Name::Description(text) => f.write_str(text),
        }
    }
}

impl Name {
    /// The path is that of a capture, or of a member of the kernel object that SYCL's headers make.
    pub fn of_capture(path: &str) -> Self {
        match path {
            "states.variable.target" => Self::Description(REDUCTION.into()),
            _ => Self::Path(path.into()),
        }
    }
}

impl Label {
    pub fn new(name: Name, element: usize) -> Self {
        Self { name, element, dimensions: Vec::new() }
    }

    pub fn described(text: &str) -> Self {
        Self::new(Name::Description(text.into()), 0)
    }

    pub fn of_variable(variable: &Variable, otherwise: &str) -> Self {
        let name = match &variable.name {
            Some(name) => Name::Path(name.as_str().into()),
            None => Name::Description(otherwise.into()),
        };
        let whole =
            |&length| Dimension { length: length as usize, reached: length as usize, offset: 0 };
        let elements = variable.extents.iter().copied().reduce(u64::saturating_mul);
        let element = elements.and_then(|count| variable.size.checked_div(count)).unwrap_or(0);
        Self {
            name,
            element: element as usize,
            dimensions: variable.extents.iter().map(whole).collect(),
        }
    }

    pub fn is_reduction(&self) -> bool {
        matches!(&self.name, Name::Description(text) if **text == *REDUCTION)
    }

    pub fn is_this(&self) -> bool {
        matches!(&self.name, Name::Path(path) if path.rsplit('.').next() == Some("this"))
    }

    /// The subscripts of the element that holds the byte at `distance`, fastest first.
    fn subscripts(&self, distance: isize) -> impl Iterator<Item = isize> {
        let mut rest = distance.div_euclid(self.element.max(1) as isize);
        self.dimensions.iter().enumerate().rev().map(move |(at, dimension)| {
            let (length, mut index) = (dimension.length.max(1) as isize, rest);
            if at > 0 {
                (rest, index) = (rest.div_euclid(length), rest.rem_euclid(length));
            }
            index.wrapping_sub(dimension.offset as isize)
        })
    }

    /// Whether the program may reach the byte at `distance`.
    pub fn reaches(&self, distance: isize) -> bool {
        let mut all = self.subscripts(distance).zip(self.dimensions.iter().rev());
        all.all(|(index, dimension)| (index as usize) < dimension.reached)
    }

    /// Such as "`tile[3][4]`", for the byte at `distance` from where the name points.
    pub fn at(&self, distance: isize) -> String {
        if self.element == 0 {
            return format!("byte {distance} of {self}");
        }
        let mut subscripts: Vec<isize> = self.subscripts(distance).collect();
        if subscripts.is_empty() {
            subscripts.push(distance.div_euclid(self.element as isize));
        }
        let text: String = subscripts.iter().rev().map(|index| format!("[{index}]")).collect();
        match &self.name {
            Name::Path(path) => format!("`{path}{text}`"),
            Name::Description(_) => format!("element {text} of {self}"),
        }
    }

    /// How the second half of a sentence refers to it.
    pub fn again(&self) -> String {
        let text = self.to_string();
        match text.split_once(' ') {
            Some(("a" | "an", rest)) => format!("the {rest}"),
            _ => text,
        }
    }

    /// Such as "`tile` has 64 elements", if the bytes at these `distances` are its own.
    pub fn extent(&self, distances: Range<isize>) -> String {
        let (name, element) = (self.again(), self.element as isize);
        let (start, end) = (distances.start, distances.end);
        match self.dimensions[..] {
            _ if element == 0 && start == 0 => {
                format!("{name} has {}", counted(end as usize, "byte"))
            }
            _ if element == 0 => format!("{name} has only the bytes from {start} to {}", end - 1),
            [] if start == 0 => {
                format!("{name} has {}", counted((end / element) as usize, "element"))
            }
            [] => format!(
                "its allocation has only the elements from {} to {}",
                self.at(start + element - 1),
                self.at(end - element)
            ),
            [only] => format!("{name} has {}", counted(only.reached, "element")),
            _ => {
                let sizes = Vec::from_iter(self.dimensions.iter().map(|it| it.reached.to_string()));
                format!("{name} has {} elements", sizes.join(" x "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subscripts_count_from_an_accessors_offset() {
        let mut label = Label::new(Name::Path("a".into()), 4);
        assert_eq!(label.at(-1), "`a[-1]`");
        assert_eq!(
            label.extent(-8..40),
            "its allocation has only the elements from `a[-2]` to `a[9]`"
        );
        let dimension = |length, reached, offset| Dimension { length, reached, offset };
        label.dimensions = vec![dimension(8, 2, 1), dimension(10, 3, 5)];
        assert_eq!(label.at(4 * 28), "`a[1][3]`");
        assert!(label.reaches(4 * 27) && !label.reaches(4 * 28) && !label.reaches(4 * 5));
        assert_eq!(label.extent(0..0), "`a` has 2 x 3 elements");
    }
}
