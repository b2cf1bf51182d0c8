//! Reads the object that LLVM emitted. `None` stands for anything that is left to lld.

use super::x86_64::{self, Formula};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, elf};

pub struct Object<'a> {
    /// By their index. Those that only describe the object itself have the type `SHT_NULL`.
    pub sections: Vec<Section<'a>>,
    pub symbols: Vec<Symbol<'a>>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Default)]
pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub flags: u32,
    pub align: u64,
    pub size: u64,
    pub bytes: &'a [u8],
}

pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub raw: elf::Sym64<LE>,
}

impl Symbol<'_> {
    pub fn is_import(&self) -> bool {
        self.raw.is_undefined(LE) && !self.raw.is_local()
    }

    pub fn is_export(&self) -> bool {
        let is_visible = matches!(self.raw.st_visibility(), elf::STV_DEFAULT | elf::STV_PROTECTED);
        is_visible && !self.raw.is_undefined(LE) && !self.raw.is_local()
    }

    /// The index of the section that defines it.
    pub fn section(&self) -> Option<usize> {
        Some(self.raw.st_shndx(LE))
            .filter(|at| (1..elf::SHN_LORESERVE).contains(at))
            .map(usize::from)
    }
}

pub struct Relocation {
    pub section: usize,
    pub offset: u64,
    pub symbol: usize,
    pub addend: i64,
    pub formula: Formula,
    pub bytes: usize,
}

impl<'a> Object<'a> {
    pub fn parse(data: &'a [u8]) -> Option<Self> {
        let header = elf::FileHeader64::<LE>::parse(data).ok()?;
        (header.e_machine(LE) == x86_64::MACHINE && header.e_shnum(LE) != 0).then_some(())?;
        let table = header.sections(LE, data).ok()?;
        let (mut sections, mut relocations) = (Vec::new(), Vec::new());
        for section in table.iter() {
            let (kind, flags) = (section.sh_type(LE), section.sh_flags(LE) as u32);
            let is_content =
                matches!(kind, elf::SHT_PROGBITS | elf::SHT_NOBITS | elf::SHT_X86_64_UNWIND);
            (is_content || flags & elf::SHF_ALLOC == 0).then_some(())?;
            sections.push(Section {
                name: table.section_name(LE, section).ok()?,
                kind: if is_content { kind } else { elf::SHT_NULL },
                flags: flags
                    & (elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR | elf::SHF_TLS),
                align: section.sh_addralign(LE).max(1),
                size: section.sh_size(LE),
                bytes: section.data(LE, data).ok()?,
            });
            for entry in section.rela(LE, data).ok()?.map_or(&[][..], |(entries, _)| entries) {
                let (formula, bytes) = x86_64::relocation(entry.r_type(LE, false))?;
                relocations.push(Relocation {
                    section: section.sh_info(LE) as usize,
                    offset: entry.r_offset(LE),
                    symbol: entry.r_sym(LE, false) as usize,
                    addend: entry.r_addend(LE),
                    formula,
                    bytes,
                });
            }
        }
        let table = table.symbols(LE, data, elf::SHT_SYMTAB).ok()?;
        let symbol = |raw: &elf::Sym64<LE>| {
            let name = table.symbol_name(LE, raw).ok().filter(|_| !raw.is_common(LE))?;
            Some(Symbol { name, raw: *raw })
        };
        Some(Self {
            sections,
            symbols: table.iter().map(symbol).collect::<Option<_>>()?,
            relocations,
        })
    }
}
