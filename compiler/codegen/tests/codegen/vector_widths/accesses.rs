//! Writes short kernels at random that divide indices, read windows up to borders, and move records
//! and rows. They read first and store last, as the kernels that get faster copies do.

use super::overlap::Layout;
use super::source::{self, ITEMS, Kind};
use fastrand::Rng;

const INDICES: [&str; 4] = ["int", "unsigned", "long", "unsigned long"];
/// Each with its size. They may stand for any other type.
const FIELDS: [(&str, usize); 7] =
    [("U8", 1), ("U8", 1), ("U16", 2), ("U32", 4), ("U32", 4), ("F32", 4), ("U64", 8)];

const DECLARATIONS: &str = "typedef unsigned char U8;
    typedef unsigned short __attribute__((may_alias)) U16;
    typedef unsigned __attribute__((may_alias)) U32;
    typedef float __attribute__((may_alias)) F32;
    typedef unsigned long __attribute__((may_alias, aligned(4))) U64;
    auto bits = [](auto v) -> unsigned long {
      if constexpr (__is_same(decltype(v), float)) return __builtin_bit_cast(unsigned, v); else return v; };
    auto mix = [&](auto v) { a = a * 31 + (unsigned)bits(v) + (unsigned)(bits(v) >> 32); };
    auto least = [](auto l, auto r) { return l < r ? l : r; };
    auto most = [](auto l, auto r) { return l < r ? r : l; };\n";

struct Writer<'a> {
    random: &'a mut Rng,
    layout: Layout,
}

pub fn kernel(random: &mut Rng, name: &str, kind: Kind, layout: Layout) -> String {
    let mut writer = Writer { random, layout };
    let index = writer.pick(&INDICES);
    let owner = writer.pick(&["i", "i", "i", "LAST - i", "i ^ 5"]);
    let mut body =
        format!("{DECLARATIONS} enum {{ LAST = {ITEMS} - 1 }}; const {index} j = {owner};\n");
    if writer.random.bool() {
        body += "if (i >= 300 + u % 200) return;\n";
    }
    for _ in 0..writer.random.u32(1..3) {
        let read = writer.read();
        body += &writer.perhaps_masked(read);
    }
    if kind == Kind::Groups && writer.random.bool() {
        body = body.replace("if (i >= 300 + u % 200) return;", "");
        body += "for (unsigned k = own; k < 100; k += size) tile[k] = data[least(k + w % 50, 120u)];
                 barrier(); mix(((U8 *)tile)[own % 99 * 4 + 1]); mix(((U8 *)tile)[own % 99 * 4 + 2]);\n";
    }
    if writer.random.u32(..4) == 0 {
        // A stride loop, which runs once in some launches.
        let read = writer.flat_index();
        body += &format!(
            "const unsigned first = i, step = u % 3 * 150 + 260;
             for (unsigned i = first; i < 400 + w % 100; i += step) {{ {read} out[3 * {ITEMS}] += a; }}\n"
        );
    }
    let write = writer.write();
    body += &writer.perhaps_masked(write);
    if writer.random.u32(..4) == 0 {
        body += &writer.read();
    }
    source::around(name, kind, &body)
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn perhaps_masked(&mut self, statement: String) -> String {
        let conditions = ["a & 4", "x > 20", "x != 0 && x != 70", "i < 100 + w % 200", "u & 1"];
        match self.random.u32(..3) {
            0 => format!("if ({}) {{ {statement} }} else c += 7;\n", self.pick(&conditions)),
            _ => format!("{{ {statement} }}\n"),
        }
    }

    fn read(&mut self) -> String {
        match self.random.u32(..11) {
            0 | 1 => self.flat_index(),
            2 | 3 => self.division(),
            4 | 5 => self.window("x", "(w % 100 + 30)", "40 * y + 2000"),
            6..=9 => self.record(),
            _ => self.row(),
        }
    }

    /// Splits an index into a row and a column, and reads near there.
    fn flat_index(&mut self) -> String {
        let ty = self.pick(&INDICES);
        let length = self.pick(&["w % 90 + 1", "w % 60 + 33", "w % 60 + 33", "37", "64", "96"]);
        let flat = self.pick(&["i", "i", "2 * i", "(int)i - (int)(u % 64)", "600 - i"]);
        let column = self.pick(&["flat % n", "flat - flat / n * n"]);
        let window = self.window("column", "n", "row * 100 + 2000");
        format!(
            "const {ty} n = {length}, flat = {flat}, column = {column}, row = flat / n % 17;
             mix(data[row + 20]); mix(data[row * 100 + column + 2000]);
             if (column >= 0) {{ {window} }}"
        )
    }

    /// Reads around `middle` in a row of `length` words, which starts at `start`.
    fn window(&mut self, middle: &str, length: &str, start: &str) -> String {
        let (ty, reach) =
            (self.pick(&["int", "int", "long"]), self.pick(&["1", "2", "(int)(u % 3)"]));
        let at = self.pick(&[
            "least(most(at, (T)0), end - 1)",
            "(at + 2 * end) % end",
            "at & 127",
            "(at & w % 256)",
            "(at + 64 & (1 << u % 9) - 1)",
            "(at + 64 & -(1 << u % 9))",
            "(at + 64 & ~127) + (at + 64 & 1 << w % 8 ? 3 : 0)",
            "(at + 64 ^ 1 << u % 8) % 300",
            "(at + 64 >> u % 8) + (at + 64 ^ 128) % 256",
            "(2 * at + 64 & 255 | w % 4 * 32)",
            "at < 0 ? at + end : at >= end ? at - end : at",
            "least(at < 0 ? -at : at, end)",
            "at >= end ? (2 * end - at) % 1000 : at",
            "at == 0 ? end : at - 1",
            "most(9 - at, (T)0) + least(40 - at, (T)3) + (T)least((unsigned)at, 50u)",
            "(unsigned char)(at + 200) + (at >> 7)",
            "__builtin_elementwise_sub_sat((unsigned)at + 9, 30u)",
        ]);
        let read = match self.random.u32(..4) {
            0 => format!("if (at >= 0 && at < end) mix(data[{start} + at]);"),
            _ => format!("mix(data[(long)({start}) + ({at})]);"),
        };
        let steps = match self.random.u32(..3) {
            0 => format!("for (T at = middle - {reach}; at <= middle + {reach}; ++at) {read}"),
            _ => format!(
                "for (T d = -{reach}; d <= {reach}; ++d) {{ const T at = middle + d; {read} }}"
            ),
        };
        format!("using T = {ty}; const T middle = (T){middle}, end = (T){length}; {steps}")
    }

    /// Divides numbers of every length, among them multiples of the divisor and their neighbours.
    fn division(&mut self) -> String {
        let ty = self.pick(&[&INDICES[..], &INDICES, &["signed char", "unsigned short"]].concat());
        let mut number = |from: &[&str]| {
            let ([high, low, shift], sign) =
                ([(); 3].map(|()| self.pick(from)), self.pick(&["", "-"]));
            format!(
                "{sign}(T)((unsigned long){high} << 32 | {low} * 3) >> {shift} % (8 * sizeof(T))"
            )
        };
        let any = ["a", "data[i + 1]", "data[i + 2]"];
        let divisors = [number(&["u", "w"]), number(&any), "u % 3".into(), "a % 3".into()];
        let dividends = [number(&any), "i".into(), "~0ul - i".into()];
        let divisor = &divisors[self.pick(&[0, 0, 0, 1, 1, 2, 3])];
        let dividend = &dividends[self.pick(&[0, 0, 0, 1, 2])];
        format!(
            "using T = {ty}; const T d = {divisor}, n = {dividend};
             if (d != 0 && d != (T)-1) {{
               const T near = (unsigned long)n - n % d + data[i + 3] % 3 - 1;
               mix(n / d); mix(near / d); mix(near % d); }}"
        )
    }

    /// Reads some fields of a record.
    fn record(&mut self) -> String {
        let (ty, size) = self.pick(&FIELDS);
        let fields = self.pick(&[1, 2, 2, 3, 3, 4, 4, 5, 8, 16]).min(32 / size);
        let index = self.pick(&["j", "j", "x", "LAST - j", "b % 77", "a % 500", "least(x, 60)"]);
        let start = format!("({index}) * {fields}");
        let mut wanted: Vec<_> = (0..=fields).filter(|_| self.random.u32(..4) > 0).collect();
        self.random.shuffle(&mut wanted);
        let read = |field: usize| match self.random.u32(..8) {
            0 => format!("mix(((U8 *)(({ty} *)data + {start}))[{}]);", field * size + size / 2),
            _ => format!("mix((({ty} *)data)[{start} + {field}]);"),
        };
        // The last field of the last record is the first output.
        wanted.retain(|field| *field < fields || fields * size < 32);
        wanted.into_iter().map(read).collect()
    }

    /// Walks along a row of the work-item's own.
    fn row(&mut self) -> String {
        let (ty, counter) = (self.pick(&FIELDS).0, self.pick(&INDICES));
        let start = self.pick(&["j * (w % 3 + 1)", "j * 3", "a % 900"]);
        let rest = self.pick(&["c += data[k];", "if (a & 64) c += data[start + k] / (a | 1);"]);
        let at = self.pick(&["k", "k", "40 - k", "2 * k"]);
        format!(
            "const {counter} start = {start}, n = u % 37;
             for ({counter} k = 0; k < n; ++k) {{ mix((({ty} *)data)[start + {at}]); {rest} }}"
        )
    }

    /// Writes the work-item's words of `p` or `q`, in fields of any size, and reads them in between.
    fn write(&mut self) -> String {
        let (layout, owned) = (self.layout, self.layout.owned());
        let [to, from] = [(); 2].map(|()| self.pick(&["p", "q"]));
        if self.random.u32(..4) == 0 {
            let (counter, index) = (self.pick(&INDICES), layout.index("j", "k"));
            let steps = match self.random.bool() {
                true => format!("{counter} k = 0; k < {owned} - u % 2; ++k"),
                false => format!("int k = {owned} - 1 - u % 2; k >= 0; --k"),
            };
            return format!("for ({steps}) {{ mix({from}[{index}]); {to}[{index}] = a; }}");
        }
        let is_record = matches!(layout, Layout::Records { .. }) && owned > 1;
        let (ty, size) = self.pick(&FIELDS[..if is_record { 7 } else { 6 }]);
        let count = if is_record { (4 * owned / size).min(12) } else { 4 / size };
        let (is_whole, reads, is_bounded) =
            (self.random.bool(), self.random.u32(..3), self.random.u32(..4) == 0);
        let mut wanted: Vec<_> = (0..count).filter(|_| is_whole || self.random.bool()).collect();
        self.random.shuffle(&mut wanted);
        let record = layout.index("j", "0");
        let place = |base: &str, field: usize| format!("(({ty} *)({base} + ({record})))[{field}]");
        let mut text = String::new();
        for field in wanted {
            let other = self.random.usize(..count);
            if self.random.u32(..2) < reads {
                text += &format!("mix({});", place(from, other));
            }
            if is_bounded {
                text += &format!("if (j * {count} + {field} < 200 * {count} + w % 99) ");
            }
            text += &format!("{} = ({ty})(a >> {field} ^ b);\n", place(to, field));
        }
        text
    }
}
