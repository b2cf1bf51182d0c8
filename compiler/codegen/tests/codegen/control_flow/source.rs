//! Writes kernels whose control flow is a random graph of `goto`s, for `harness.hpp` to run.
//!
//! `u` is the same across a work-group, and so is `v`, which the compiler cannot know. `a` and `b`
//! are each work-item's own. Fuel ends every cycle.

use fastrand::Rng;

const LANE_OPERATIONS: [&str; 3] = ["LANE_SUM", "LANE_SCAN", "LANE_ANY"];
const BARRIERS: [&str; 2] = ["BARRIER", "EXCHANGE"];
const GROUP_OPERATIONS: [&str; 3] = ["SUM", "SCAN", "ANY"];
/// Rows and columns of a work-group: whole vectors, a short last one, and sub-groups across rows.
const SHAPES: [(u32, u32); 5] = [(1, 64), (1, 32), (1, 77), (2, 32), (5, 9)];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Range,
    /// All work-items reach each barrier, unless they have returned.
    Barriers,
    /// Each reaches barriers on a path of its own.
    DivergentBarriers,
    /// As `Barriers`, with the work-group's collectives.
    Groups,
    /// As `Groups`, with collectives of sub-groups of this size.
    SubGroups(u32),
    /// The graph is at work-group scope, where `a` and `b` are the group's too.
    Hierarchical,
}

impl Kind {
    pub fn of(seed: u64) -> Self {
        match seed % 8 {
            0 | 1 => Self::Range,
            2 | 3 => Self::Barriers,
            4 => Self::DivergentBarriers,
            5 => Self::Groups,
            _ => Self::SubGroups(4 << (seed / 8 % 4)),
        }
    }
}

/// The statement that checks the kernel of `seed`.
pub fn check(seed: u64) -> String {
    let (kind, mut random) = (Kind::of(seed), Rng::with_seed(seed));
    let (rows, columns) = SHAPES[random.usize(..SHAPES.len())];
    let (returns, reduces) = (random.u32(..3) == 0, random.u32(..8) == 0);
    let width = if let Kind::SubGroups(width) = kind { width } else { 0 };
    let mut operations = if kind == Kind::Range { Vec::new() } else { BARRIERS.to_vec() };
    if matches!(kind, Kind::Groups | Kind::SubGroups(_)) {
        operations.extend(GROUP_OPERATIONS);
        // What a work-item that has returned would pass is unspecified.
        operations.extend((!returns).then_some("BROADCAST"));
    }
    if width != 0 {
        operations.extend(LANE_OPERATIONS.repeat(3));
        operations.extend(["LANE_SHUFFLE"].repeat(if returns { 0 } else { 6 }));
    }
    let mut writer = Writer { random, kind, operations, returns, labels: 0 };
    let body = writer.graph(!matches!(kind, Kind::Range | Kind::DivergentBarriers), 1);
    let launch = match kind {
        Kind::Range => "range".into(),
        _ => format!("nd_range<{width}, {reduces}>"),
    };
    format!(
        "h.{launch}({{{seed}, {rows}, {columns}, {width}}}, [](auto &it) -> unsigned {{
unsigned u = it.data[it.group], v = u * 3 + it.zero, a = it.data[it.group * 16 + it.local], b = it.local;
{body}return a * 31 + b + u;
}});\n"
    )
}

/// The statement that checks the hierarchical kernel of `seed`.
pub fn check_hierarchical(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let ((rows, columns), returns) = (SHAPES[random.usize(..SHAPES.len())], random.bool());
    let kind = Kind::Hierarchical;
    let body = Writer { random, kind, operations: Vec::new(), returns, labels: 0 }.graph(true, 1);
    format!(
        "h.hierarchical({{{seed}, {rows}, {columns}, 0}}, [](auto g, work_item it, unsigned *out) {{
unsigned u = it.data[it.group], v = u * 3, a = 1, b = 2, tile[tile_size] = {{}};
own_word<decltype(g)> own(g);
g.parallel_for_work_item([&](auto item) {{ own(item) = physical(item); }});
{body}g.parallel_for_work_item([&](auto item) {{
out[physical(item)] += own(item) + tile[physical(item)] + a * 31 + b + u + v; }});
}});\n"
    )
}

struct Writer {
    random: Rng,
    kind: Kind,
    operations: Vec<&'static str>,
    /// Whether work-items may return early.
    returns: bool,
    labels: u32,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    /// Blocks that jump to each other, and at last to the end. If it `is_uniform`, all work-items
    /// take one path.
    fn graph(&mut self, is_uniform: bool, depth: u32) -> String {
        let (first, count) = (self.labels, self.random.u32(2..4 + 2 * depth));
        let (end, fuel) = (first + count, format!("fuel{first}"));
        self.labels = end + 1;
        let may_call = (is_uniform && self.kind != Kind::Hierarchical)
            || (self.kind == Kind::DivergentBarriers && depth > 0);
        let mut text = format!("{{ int {fuel} = {};\n", self.random.u32(2..9));
        let mut targets = Vec::new();
        for block in first..end {
            text += &format!("L{block}:; ");
            for _ in 0..self.random.u32(..3) {
                text += &self.statement(is_uniform, may_call, depth);
            }
            let ways = [(); 2].map(|()| self.random.u32(first..=end));
            let [p, q] = ways.map(|to| match to > block {
                true => format!("goto L{to};"),
                false => format!("{{ if (--{fuel} < 0) goto L{end}; goto L{to}; }}"),
            });
            let condition = self.condition(is_uniform, may_call, 2);
            text += &match self.random.u32(..8) {
                0 => "\n".into(),
                // No block may be left without a way in.
                1..=4 if targets.contains(&(block + 1)) => format!("if {condition} {p} else {q}\n"),
                1..=6 => format!("if {condition} {p}\n"),
                _ => {
                    let choice = self.variable(is_uniform);
                    format!("switch ({choice} % 5) {{ case 0: case 3: {p} case 1: {q} }}\n")
                }
            };
            targets.push(ways[0]);
        }
        text + &format!("L{end}:; }}\n")
    }

    fn statement(&mut self, is_uniform: bool, may_call: bool, depth: u32) -> String {
        let (target, number) = (self.pick(&["a", "b"]), self.random.u32(1..60));
        let source = self.pick(&["a", "b", "u", "v"]);
        if self.kind == Kind::Hierarchical {
            return self.at_group_scope(target, source, number, depth);
        }
        match self.random.u32(..12) {
            0..=2 if may_call => format!("{target} += {}; ", self.call()),
            3 if may_call => {
                let (guard, own) =
                    (self.condition(is_uniform, false, 0), self.condition(false, false, 0));
                format!("if (({guard} && {} % 3) || {own}) {target} ^= {number}; ", self.call())
            }
            4 if depth > 0 => self.graph(false, depth - 1),
            5 if self.returns => format!("if ({target} % 4 == {}) return a - b; ", number % 4),
            6 => format!("{target} += it.data[{source} % inputs]; "),
            // Where work-items part ways, this gives each path a value of its own.
            7 if depth > 0 && !is_uniform => format!("u = {number}; "),
            7..=9 if depth > 0 => format!("u = u * 13 + {number}; u ^= u >> 7; v += u; "),
            _ => format!("{target} = ({target} >> 1) * {number} + {source}; "),
        }
    }

    fn at_group_scope(&mut self, target: &str, source: &str, number: u32, depth: u32) -> String {
        match self.random.u32(..14) {
            0..=5 => {
                let logical =
                    self.pick(&["", "", "sycl::range(u % 4, 37), ", "sycl::range(7, 3), "]);
                let work = match self.random.u32(..4) {
                    0 => format!("tile[logical(item)] += own(item) * {source};"),
                    1 => format!("own(item) += tile[(logical(item) + {source}) % tile_size] + 1;"),
                    2 => format!("if (logical(item) == v % {number}) {target} += own(item);"),
                    _ => format!("__atomic_fetch_add(&{target}, logical(item) + u, 0);"),
                };
                format!("g.parallel_for_work_item({logical}[&](auto item) {{ {work} }}); ")
            }
            6 if depth > 0 => self.graph(true, depth - 1),
            7 if self.returns => format!("if ({source} % 4 == {}) return; ", number % 4),
            8 => format!("v += tile[{source} % 32]; "),
            9 => format!("tile[{source} % 32] ^= {target}; "),
            10 => format!("out[{source} % it.size] += {target}; "),
            11 => format!("{target} = ({target} >> 1) * {number} + {source}; "),
            _ => format!("u = u * 13 + {number}; u ^= u >> 7; v += u; "),
        }
    }

    fn call(&mut self) -> String {
        let operation = self.operations[self.random.usize(..self.operations.len())];
        format!("it.template call<{operation}>({})", self.pick(&["a", "b", "a + b"]))
    }

    fn variable(&mut self, is_uniform: bool) -> &'static str {
        self.pick(if is_uniform {
            &["u", "u", "u", "v"]
        } else {
            &["a", "b", "a", "u", "it.local"]
        })
    }

    fn condition(&mut self, is_uniform: bool, may_call: bool, depth: u32) -> String {
        match self.random.u32(..8) {
            0 | 1 if depth > 0 => {
                let [p, q] = [(); 2].map(|()| self.condition(is_uniform, may_call, depth - 1));
                format!("({p} {} {q})", self.pick(&["&&", "||"]))
            }
            2 if may_call => {
                format!("(a += {}, {})", self.call(), self.condition(is_uniform, false, 0))
            }
            3 if may_call && self.operations.contains(&"SUM") => {
                "(it.template call<SUM>(a) & 4)".into()
            }
            _ => format!("({} >> {} & 1)", self.variable(is_uniform), self.random.u32(..7)),
        }
    }
}
