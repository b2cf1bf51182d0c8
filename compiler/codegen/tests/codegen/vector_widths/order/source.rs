//! Writes kernels in the forms that GPU programs have. None races or has undefined behaviour.
//!
//! `data` has [`INPUTS`] words that are only read. Whoever has the element `e` alone uses `p[2 * e]`
//! and `q[2 * e]`, so the two pointers may be the same, one word apart, or [`OWNED`] words apart.

use device_image::cpu_abi::Grid;
use fastrand::Rng;

pub const INPUTS: usize = 1 << 16;
pub const OWNED: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// One element for each work-item, with any axis contiguous.
    Tiles,
    /// The same with a loop like that of a matrix product.
    Product,
    /// The same with an access down a column.
    Transpose,
    /// Grid-stride and group-stride loops, and loops down a column.
    Strides,
    /// Steps between barriers in which only the first work-items act.
    Trees,
    /// Exchanges through memory, and loops in which each lane goes its own way.
    SubGroups,
}

pub struct Kernel {
    pub text: String,
    /// The first two have one size of group.
    pub grids: Vec<Grid>,
    pub sub_group_size: Option<u32>,
    pub is_range: bool,
}

struct Writer<'a> {
    random: &'a mut Rng,
    is_range: bool,
}

pub fn kernel(random: &mut Rng, form: Form) -> Kernel {
    let is_range = !matches!(form, Form::Trees | Form::SubGroups) && random.u32(..3) == 0;
    let sub_group_size = (form == Form::SubGroups).then(|| 4 << random.u32(..4));
    let mut writer = Writer { random, is_range };
    let body = match form {
        Form::Tiles | Form::Product | Form::Transpose => writer.tiles(form),
        Form::Strides => writer.strides(),
        Form::Trees => writer.in_groups(Writer::tree_step),
        Form::SubGroups => {
            let width = sub_group_size.unwrap_or(1);
            let start =
                format!("const unsigned W = {width}, lane = own % W, first = own - lane;\n");
            writer.in_groups(|writer| format!("{{ {start}{} }}\n", writer.sub_group_step()))
        }
    };
    let text = format!(
        "static void body(unsigned *data, unsigned *p, unsigned *q) {{ {}
           typedef {} I;
           const unsigned u = data[0], w = data[1];
           unsigned a = u, b = 1;
           {body}
         }}\n",
        if is_range { "__olsycl_range_kernel();" } else { "" },
        writer.pick(&["int", "int", "unsigned", "size_t"])
    );
    Kernel { text, grids: writer.grids(form), sub_group_size, is_range }
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Up to 12,000 work-items, and for strides up to 5,000.
    fn grids(&mut self, form: Form) -> Vec<Grid> {
        let sizes: &[[u64; 3]] = match form {
            _ if self.is_range => &[[1, 1, 1]],
            Form::Tiles => &[[16, 4, 1], [1, 32, 1], [5, 3, 2], [32, 1, 1], [3, 1, 1], [8, 8, 2]],
            Form::Product | Form::Transpose => {
                &[[16, 4, 1], [8, 6, 1], [32, 1, 1], [1, 16, 1], [16, 9, 1]]
            }
            Form::Strides => &[[64, 1, 1], [32, 1, 1], [77, 1, 1], [128, 1, 1], [16, 4, 1]],
            Form::Trees => &[[128, 1, 1], [77, 1, 1], [32, 4, 1], [1, 64, 1], [16, 1, 1]],
            Form::SubGroups => &[[64, 1, 1], [128, 1, 1], [32, 3, 1], [1, 1, 64], [8, 4, 1]],
        };
        let first = self.pick(sizes);
        let mut grid = |group_size: [u64; 3]| {
            let extent = match form {
                Form::Tiles | Form::Product | Form::Transpose => {
                    [50, 45, 3].map(|most| self.random.u64(1..=most))
                }
                Form::Strides => [self.pick(&[40, 300, 700, 1100, 4500]), 1, 1],
                _ => [200 / (group_size[1] * group_size[2]), 1, 1],
            };
            let count = [0, 1, 2].map(|axis| (extent[axis] / group_size[axis]).max(1));
            let fits = form != Form::Strides || group_size[1] == 1;
            Grid { count: if fits { count } else { [count[0].min(70), 1, 1] }, group_size }
        };
        [first, first, sizes[0], sizes[sizes.len() - 1]].map(&mut grid).to_vec()
    }

    fn global_id(&mut self, axis: usize) -> String {
        match self.random.u32(..3) {
            0 if !self.is_range => format!(
                "((I)__olsycl_group_id({axis}) * (I)__olsycl_local_size({axis}) + (I)__olsycl_local_id({axis}))"
            ),
            _ => format!("(I)__olsycl_global_id({axis})"),
        }
    }

    /// Something that only a work-item's place in its group tells, now and then.
    fn salt(&mut self) -> &'static str {
        let places = ["__olsycl_local_index()", "__olsycl_local_id(0)", "__olsycl_group_id(1)"];
        if self.is_range || self.random.u32(..3) != 0 { "7" } else { self.pick(&places) }
    }

    /// Statements that use the element `e`.
    fn work(&mut self) -> String {
        let mut statement = |_| {
            let (small, salt) = (self.random.u32(..9), self.salt());
            match self.random.u32(..8) {
                0 => "p[2 * e] = a; b += q[2 * e];".into(),
                1 => "q[2 * e] += b; a ^= p[2 * e];".into(),
                2 => format!("if (data[e] % 3 == 0) b = b * 3 + {salt};"),
                3 => format!("p[2 * e] = q[2 * e] * {small} + data[e + {small}];"),
                4 => "a += data[data[e] % 1000];".into(),
                _ => format!("a = a * 31 + data[e + {small}] + {salt};"),
            }
        };
        (0..3).map(&mut statement).collect::<String>() + "b += data[e];"
    }

    fn tiles(&mut self, form: Form) -> String {
        let mut axes = [0, 1, 2];
        self.random.shuffle(&mut axes[..if form == Form::Tiles { 3 } else { 2 }]);
        let [column, row, plane] = axes.map(|axis| self.global_id(axis));
        let [width, height, _] = axes.map(|axis| format!("(I)__olsycl_global_size({axis})"));
        let guard = self.pick(&["1", "row < height - 2 && column < width - 3", "row % 7 != w % 7"]);
        let middle = match () {
            () if form == Form::Product => self.product(),
            () if form == Form::Transpose => self
                .pick(&[
                    "a = data[column * height + row];",
                    "p[40000 + (plane * width + column) * height + row] = data[e];",
                ])
                .into(),
            () if self.is_range || self.random.u32(..3) != 0 => self.work(),
            () => {
                return format!(
                    "const I e = ({plane} * {height} + {row}) * {width} + {column};
                     unsigned *tile = local_array<unsigned, 128>();
                     tile[__olsycl_local_id({})  + __olsycl_local_size({0}) * (__olsycl_local_id({}) + __olsycl_local_size({1}) * __olsycl_local_id({}))] = data[e];
                     barrier(); a = tile[__olsycl_local_index()]; {} p[2 * e] += a + b;",
                    axes[0], axes[1], axes[2], self.work()
                );
            }
        };
        format!(
            "const I column = {column}, row = {row}, width = {width}, height = {height};
             const I plane = {plane}, e = (plane * height + row) * width + column;
             if ({guard}) {{ {middle} p[2 * e] += a + b; }}"
        )
    }

    fn product(&mut self) -> String {
        let (salt, before) = (self.salt(), self.pick(&["", "", "p[2 * e] = row;"]));
        let step = self.pick(&[
            "a = a * 3 + data[row * n + k] * data[k * width + column];",
            "a += data[row * n + k] ^ data[column * n + k]; b = b * 5 + a;",
            "q[2 * e] += data[row + k] * data[k * width + column] + p[2 * e];",
            "if (k & 1) a += row * data[k * width + column]; else a ^= data[k + column];",
        ]);
        format!("{before} b = {salt}; for (I k = 0, n = u % 20; k < n; ++k) {{ {step} }}")
    }

    fn strides(&mut self) -> String {
        let id = self.global_id(0);
        let (id, total) = match self.is_range || self.random.bool() {
            true => (id, "__olsycl_global_size(0)"),
            false => (
                "(I)(__olsycl_group_id(0) * SIZE + __olsycl_local_index())".into(),
                "(__olsycl_group_count(0) * SIZE)",
            ),
        };
        // With several rows, work-items share an id along x, and so must only read.
        let is_shared = !self.is_range && !id.contains("index");
        let mut text = format!(
            "\n#define SIZE (__olsycl_local_size(0) * __olsycl_local_size(1))
             const I id = {id}, n = 50000 - w % 9 * 6000 + u % 1000; const {} total = {total};\n",
            self.pick(&["I", "I", "size_t"])
        );
        for index in 0..self.random.u32(1..3) {
            text += &self.stride_loop(is_shared, index == 0);
        }
        let own = match is_shared {
            true => "(id + __olsycl_local_id(1) * total)",
            false => "id",
        };
        text + &format!("p[2 * (60000 + {own})] = a + b;")
    }

    /// Only the first loop may write, since each kind shares out the elements in its own way.
    fn stride_loop(&mut self, is_shared: bool, is_first: bool) -> String {
        let reading = "a = a * 31 + data[e]; b += data[e + 1] & 1;";
        let work = match () {
            () if !is_first => reading.into(),
            () if is_shared => format!("{reading} p[2 * e] = data[e] + u;"),
            () => self.work(),
        };
        match self.random.u32(..9) {
            0 => format!("for (I e = id; e + 2 <= n; e += total) {{ {work} }}\n"),
            1 => format!(
                "{{ const unsigned *from = data + id;
                    for (I e = id; e < n; e += total, from += total) {{ a += *from; {work} }} }}\n"
            ),
            // The counter starts just below where it would wrap.
            2 => format!(
                "for (unsigned far = id + 0x7fffff00u; far < n + 0x7fffff00u; far += total) {{
                   const unsigned e = far - 0x7fffff00u; {work} }}\n"
            ),
            3 => format!(
                "for (I k = 0, rounds = n / total; k < rounds; ++k) {{ const I e = k * total + id; {work} }}\n"
            ),
            4 | 5 if !self.is_range => format!(
                "for (I row = __olsycl_group_id(0); row < 20; row += __olsycl_group_count(0))
                   for (I k = __olsycl_local_index(), length = n / 20; k < length; k += SIZE) {{
                     const I e = row * length + k; {} }}\n",
                if is_first { self.work() } else { reading.into() }
            ),
            6 => format!("if (u % 4) for (I e = id; e < n; e += total) {{ {work} }}\n"),
            _ => format!("for (I e = id; e < n; e += total) {{ {work} }}\n"),
        }
    }

    fn in_groups(&mut self, step: impl Fn(&mut Self) -> String) -> String {
        let steps: String = (0..4).map(|_| step(self)).collect();
        format!(
            "const unsigned size = __olsycl_local_size(0) * __olsycl_local_size(1);
             const I own = __olsycl_local_index(), x = __olsycl_local_id(0);
             const I e = __olsycl_group_id(0) * size + own;
             unsigned *tile = local_array<unsigned, 256>();
             a = tile[own] = tile[own + size] = data[e]; barrier();
             {steps} barrier(); p[2 * e] += a + b + tile[own];"
        )
    }

    fn tree_step(&mut self) -> String {
        let (bound, index) =
            (self.pick(&[1, 2, 4, 8, 11, 16, 40]), self.pick(&["own", "own", "x"]));
        let guard = match self.random.u32(..8) {
            0 => format!("{index} == 0"),
            1 => format!("{index} < {bound} && data[e] % 4"),
            2 => format!("!({index} >= (I)(u % 70))"),
            3 => format!("{index} / 32 == 0"),
            4 => format!("{index} > {bound}"),
            5 => format!("{index} <= {bound} || w % 4 == 0"),
            _ => format!("{index} < {bound}"),
        };
        let add = self.pick(&["tile[own] += tile[own + s];", "tile[own] = b = b + tile[own + s];"]);
        match self.random.u32(..7) {
            0 | 1 => {
                format!("for (I s = size / 2; s > 0; s /= 2) {{ if (own < s) {add} barrier(); }}\n")
            }
            5 => format!("if ({guard}) a += tile[own + size]; barrier(); b ^= a;\n"),
            2 => format!(
                "if ({guard}) q[2 * e] += tile[size]; else if (u & 1) tile[own] += 3; barrier();\n"
            ),
            3 => format!(
                "if ({guard}) tile[own] ^= a; if (x == 0) p[2 * e] += q[2 * e]; barrier();\n"
            ),
            _ => format!("if ({guard}) tile[own] += q[2 * e] + tile[own + size]; barrier();\n"),
        }
    }

    fn sub_group_step(&mut self) -> String {
        let shift = self.random.u32(1..4);
        let source = match self.random.u32(..6) {
            0 => format!("first + (lane >= {shift} ? lane - {shift} : lane)"),
            1 => format!("own ^ {shift}"),
            2 => "first + lane / 2".into(),
            3 => format!("first + (lane + {shift}) % W"),
            4 => "first + W - 1".into(),
            _ => "(own & ~2) | 1".into(),
        };
        let when = self.pick(&["", "", "if (data[e] % 4)"]);
        let inside = self.pick(&[
            "++few[v % 8];",
            "if (v % 16 == 0) break; few[v % 8] += k;",
            "if (v % 16 == 0) { b += k; goto out; } b ^= data[v % 999];",
            "for (unsigned j = v % 3; j != 0; --j) b = b * 3 + data[(v + j) % 999]; is_odd ^= v & 1;",
        ]);
        match self.random.u32(..5) {
            0 | 1 => format!(
                "tile[own] = a; __olsycl_sub_group_barrier(); {when} a += tile[{source}];
                 __olsycl_sub_group_barrier();"
            ),
            2 => format!("{when} b += data[{source}]; a += __olsycl_shuffle(b, lane ^ 1);"),
            _ => format!(
                "unsigned few[8] = {{}}; bool is_odd = a & 1;
                 [&] {{ {when} for (unsigned k = e * 9, end = k + a % 9; k < end; ++k) {{
                          const unsigned v = data[k]; {inside} q[2 * e] += few[k % 8]; }}
                        b += 5; out:; }}();
                 a = a * 3 + is_odd + __olsycl_shuffle(few[u % 8] + b, (lane + 1) % W);"
            ),
        }
    }
}
