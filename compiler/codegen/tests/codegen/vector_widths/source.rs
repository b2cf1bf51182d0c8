//! Writes kernels at random. None races or has undefined behaviour, so each has one right result.
//!
//! `data` starts with [`INPUTS`] words that are only read, and each work-item owns [`OUTPUTS`]
//! words after those. Then come two counters, and from [`OVERLAPPING`] on the words of the
//! kernel's other two pointers, `p` and `q`.

use super::overlap::Layout;
use fastrand::Rng;

pub const INPUTS: usize = 4096;
pub const OUTPUTS: usize = 6;
/// The most work-items in a launch.
pub const ITEMS: usize = 512;
pub const OVERLAPPING: usize = INPUTS + OUTPUTS * ITEMS + 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Its work-items may return early.
    Range,
    /// Has barriers, in loops too.
    Groups,
    /// Has shuffles and ballots as well.
    SubGroups,
}

struct Writer<'a> {
    random: &'a mut Rng,
    kind: Kind,
    layout: Layout,
    names: u32,
    /// The labels after the loops, without barriers, that hold the current statement.
    labels: Vec<u32>,
}

pub fn kernel(random: &mut Rng, name: &str, kind: Kind, layout: Layout) -> String {
    let mut writer = Writer { random, kind, layout, names: 0, labels: Vec::new() };
    around(name, kind, &(0..5).map(|_| writer.together(2)).collect::<String>())
}

/// The kernel that runs the statements `body`, and then stores its variables.
pub fn around(name: &str, kind: Kind, body: &str) -> String {
    let start = match kind {
        Kind::Range => "__olsycl_range_kernel();",
        _ => {
            "unsigned *tile = local_array<unsigned, 128>();
              const unsigned own = local_id(1) * local_size() + local_id();
              const unsigned size = local_size() * local_size(1);"
        }
    };
    format!(
        "static void body(unsigned *data, unsigned *p, unsigned *q);
         struct {name} {{ unsigned *data, *p, *q; }};
         [[clang::sycl_kernel_entry_point({name})]] void entry({name} k) {{ body(k.data, k.p, k.q); }}
         static void body(unsigned *data, unsigned *p, unsigned *q) {{ {start}
           const int x = global_id(), y = global_id(1);
           const unsigned i = y * __olsycl_global_size(0) + x, u = data[0], w = data[1];
           unsigned *out = data + {INPUTS} + i;
           unsigned a = data[i], b = i, c = u, few[5] = {{}};
           struct {{ unsigned char tag; unsigned long value; }} pairs[2] = {{}};
           {body}
           out[0] = a; out[{ITEMS}] = b; out[2 * {ITEMS}] = c + few[a % 5] + pairs[b & 1].value;
         }}\n"
    )
}

impl Writer<'_> {
    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.random.usize(..choices.len())]
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.pick(&["a", "b", "c", "i", "u", "w", "3u", "(unsigned)x", "i + 1"]).into();
        }
        let (p, q) = (self.value(depth - 1), self.value(depth - 1));
        let small = self.random.u32(1..40);
        match self.random.u32(..16) {
            0..=3 => format!("(({p}) {} ({q}))", self.pick(&["+", "-", "*", "^", "&", "|"])),
            4 => format!("(({p}) {} {}u)", self.pick(&[">>", "<<"]), small % 9),
            5 => format!("(({p}) {} {small}u)", self.pick(&["/", "%", "&", "*"])),
            6 => format!("data[({p}) % {INPUTS}]"),
            7 => format!(
                "data[{} + {small}]",
                self.pick(&["i", "x", "2 * i", "3 * x", "900 - i", "y"])
            ),
            8 => format!("data[(unsigned char)(i + {})]", 6 * small),
            9 => format!("data[__builtin_elementwise_min(x + 1, {small})]"),
            10 => format!("data[i {} (w % 50 + 1)]", self.pick(&["/", "%"])),
            11 => format!("few[({p}) % 5]"),
            12 => format!("(unsigned)((float)(({p}) & 1023) * 0.5f + (float)(({q}) & 255))"),
            13 => format!("(unsigned)(((unsigned __int128)({p}) << 40) * ({q}) >> 60)"),
            14 => format!("(unsigned)((unsigned char *)data)[i + {small}]"),
            _ => format!("({} ? {p} : {q})", self.condition()),
        }
    }

    fn condition(&mut self) -> String {
        let bound = self.random.u32(..70);
        match self.random.u32(..8) {
            0 | 1 => format!("({} >> {} & 1)", self.pick(&["u", "w"]), bound % 20),
            2 => format!("(x {} {bound})", self.pick(&["<", ">", "==", "!="])),
            3 => {
                format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition())
            }
            _ => format!("(({}) % 5 < {})", self.value(1), bound % 4 + 1),
        }
    }

    fn name(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    /// A statement that all work-items of a group reach.
    fn together(&mut self, depth: u32) -> String {
        let target = self.pick(&["a", "b", "c"]);
        match (self.kind, self.random.u32(..8)) {
            (Kind::Range, _) | (_, 0..=2) => self.statement(3),
            (_, 3 | 4) if depth > 0 => {
                let (k, body) = (self.name(), self.together(depth - 1) + &self.together(depth - 1));
                format!(
                    "for (unsigned k{k} = 0; k{k} < u % 2 + 2; ++k{k}) {{ c += k{k}; {body} }}\n"
                )
            }
            (Kind::SubGroups, 5 | 6) => format!(
                "{{ const unsigned width = __olsycl_sub_group_size(), first = own / width * width;
                    const unsigned lanes = size - first < width ? size - first : width;
                    {target} += __olsycl_shuffle({}, ({}) % lanes) + __olsycl_ballot({}); }}\n",
                self.value(1),
                self.value(0),
                self.condition()
            ),
            _ => format!(
                "tile[own] = {}; barrier(); {target} ^= tile[({}) % size]; barrier();\n",
                self.value(1),
                self.pick(&["own + 1", "a", "u", "size - 1 - own"])
            ),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.u32(1..3)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (target, value) = (self.pick(&["a", "b", "c"]), self.value(2));
        if self.random.u32(..8) == 0 {
            let [first, second, third] = [(); 3].map(|()| self.layout.place(self.random));
            return format!("{first} = {second} + ({value}); {target} += {third};\n");
        }
        match self.random.u32(if depth == 0 { 7 } else { 0 }..if depth > 1 { 9 } else { 18 }) {
            0 | 1 => format!("if {} {{ {} }}\n", self.condition(), self.block(depth - 1)),
            2 => {
                let (then, otherwise) = (self.block(depth - 1), self.block(depth - 1));
                format!("if {} {{ {then} }} else {{ {otherwise} }}\n", self.condition())
            }
            3..=5 => self.repeat(depth),
            6 => {
                let [p, q, r] = [(); 3].map(|()| self.statement(depth - 1));
                format!("switch (({value}) % 5) {{ case 0: {p} case 3: {q} break; case 1: {r} }}\n")
            }
            7 | 8 if !self.labels.is_empty() => {
                let label = self.labels[self.random.usize(..self.labels.len())];
                let jump = self
                    .pick(&["break", "continue", "goto"])
                    .replace("goto", &format!("goto after{label}"));
                format!("if {} {{ {target} += {value}; {jump}; }}\n", self.condition())
            }
            9 if self.kind == Kind::Range => {
                format!("if {} {{ out[3 * {ITEMS}] = {value}; return; }}\n", self.condition())
            }
            // These would trap in a lane that is off.
            10 => format!(
                "{{ const unsigned d = ({value}) % 3; if (d) {target} += 1000000 / (d * d * d); }}\n"
            ),
            11 => format!(
                "{{ const unsigned long at = (unsigned long)(({value}) % 3) << 44 | i;
                    if (at < {INPUTS}) {target} += data[at]; }}\n"
            ),
            12 => format!("if (x >= 3) {target} += data[(unsigned)x - 3];\n"),
            13 => format!("out[{} * {ITEMS}] += {value};\n", self.random.usize(3..OUTPUTS)),
            14 => format!("few[({}) % 5] += {value};\n", self.value(0)),
            15 => format!("pairs[{target} & 1].value += pairs[u & 1].tag++ + {value};\n"),
            16 => format!(
                "__atomic_fetch_add(data + {INPUTS} + {OUTPUTS} * {ITEMS} + ({value}) % 2, {target}, 0);\n"
            ),
            _ => format!("{target} = {target} * 31 + {value};\n"),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        let (k, trips) = (self.name(), self.value(0));
        self.labels.push(k);
        let body = self.block(depth - 1);
        self.labels.pop();
        format!(
            "{{ for (unsigned k{k} = 0, n{k} = ({trips}) % 7; k{k} < n{k}; ++k{k}) {{
                  b += data[i + k{k}]; {body} }} c++; after{k}:; }}\n"
        )
    }
}
