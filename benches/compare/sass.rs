//! Reads NVIDIA's machine code, SASS, and counts the instructions that a thread executes.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

/// The work of one thread: how many instructions it must execute whose opcodes start with each text.
pub type Work = &'static [(&'static str, u32)];

pub struct Kernel<'a> {
    pub registers: u32,
    instructions: Vec<Instruction<'a>>,
    labels: HashMap<&'a str, usize>,
}

struct Instruction<'a> {
    opcode: &'a str,
    is_conditional: bool,
    target: Option<&'a str>,
}

impl<'a> Kernel<'a> {
    /// The kernel whose symbol holds `name`, in the output of `nvdisasm`.
    pub fn find(listing: &'a str, name: &str) -> Option<Self> {
        let is_wanted = |symbol: &str| symbol.contains(name) && !symbol.contains("$large");
        let sections = listing.split("\t.section\t.text.").skip(1);
        let mut named = sections.filter(|it| is_wanted(it.split(',').next().unwrap()));
        let (mut instructions, mut labels) = (Vec::new(), HashMap::new());
        for line in named.next()?.lines().map(str::trim) {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, instructions.len());
            } else if let Some((_, text)) = line.strip_prefix("/*").and_then(|l| l.split_once("*/"))
            {
                instructions.push(Instruction::parse(text.trim().trim_end_matches(';')));
            }
        }
        // The attribute has two words: the kernel, then the count.
        let registers = listing.split("EIATTR_REGCOUNT").skip(1).find_map(|attribute| {
            let mut words = attribute.lines().filter_map(|line| line.split(".word").nth(1));
            words.next().filter(|kernel| is_wanted(kernel))?;
            u32::from_str_radix(words.next()?.trim().strip_prefix("0x")?, 16).ok()
        })?;
        Some(Self { registers, instructions, labels })
    }

    /// The length of the shortest path from the entry to an exit that does all of `work`, with each
    /// loop repeated as often as that takes. It enters no subroutine, since those serve rare values.
    pub fn path_length(&self, work: Work) -> Option<u32> {
        let wanted: Vec<u32> = work.iter().map(|(_, count)| *count).collect();
        let mut pending = BinaryHeap::from([Reverse((1, 0, wanted))]);
        let mut seen = HashSet::new();
        while let Some(Reverse((length, at, mut left))) = pending.pop() {
            let Some(instruction) = self.instructions.get(at) else { continue };
            if !seen.insert((at, left.clone())) {
                continue;
            }
            for (left, (opcode, _)) in left.iter_mut().zip(work) {
                *left = left.saturating_sub(instruction.opcode.starts_with(opcode).into());
            }
            let kind = instruction.opcode.split('.').next().unwrap();
            if kind == "EXIT" && left.iter().all(|count| *count == 0) {
                return Some(length);
            }
            let ends = matches!(kind, "BRA" | "EXIT" | "CALL" | "RET" | "BPT");
            let next = (!ends || instruction.is_conditional).then_some(at + 1);
            // `ptxas` also writes a far jump as a call of a local label.
            let label = instruction.target.filter(|label| ends && label.starts_with(".L"));
            for to in next.into_iter().chain(label.map(|label| self.labels[label])) {
                pending.push(Reverse((length + 1, to, left.clone())));
            }
        }
        None
    }
}

impl<'a> Instruction<'a> {
    /// Such as ``@!P0 BRA `(.L_x_3)``.
    fn parse(text: &'a str) -> Self {
        let opcode = text.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or("");
        let target = text.split_once("`(").and_then(|(_, rest)| rest.split(')').next());
        // A branch may also have its condition as an operand.
        let is_conditional = text.starts_with('@') || text.contains(',') && target.is_some();
        Self { opcode, is_conditional, target }
    }
}
