//! Lays one object out as a shared object, and applies its relocations.
//!
//! Each section of the object stays a section, with its index, so symbols and debug information
//! need only new addresses. There is a segment for code and constants and another for variables,
//! which keeps loading quick and mappings few.

use super::objects::{Object, Section};
use super::tables::{self, Strings};
use super::x86_64::{self, Formula, PAGE_BYTES, STUB_BYTES};
use object::elf::*;
use object::read::elf::Sym;
use object::{LittleEndian as LE, U16, U32, U64, bytes_of_slice};
use std::collections::BTreeMap;

const WORD: u64 = 8;
const HEADER_BYTES: u64 = 64;
const SEGMENT_HEADER_BYTES: u64 = 56;
const SECTION_HEADER_BYTES: u64 = 64;
const MOST_SEGMENTS: u64 = 6;
const RELOCATION_BYTES: u64 = 24;

/// The sections that linking adds, in the order in which they follow the object's.
#[derive(Clone, Copy)]
enum Added {
    Hash,
    DynamicSymbols,
    DynamicNames,
    Versions,
    NeededVersions,
    Relocations,
    Stubs,
    FrameIndex,
    Slots,
    Dynamic,
    Symbols,
    Names,
    SectionNames,
}

/// A section, and where it goes.
#[derive(Default)]
struct Placed<'a> {
    section: Section<'a>,
    link: u32,
    info: u32,
    entry_bytes: u64,
    address: u64,
    offset: u64,
}

impl Placed<'_> {
    fn has(&self, flag: u32) -> bool {
        self.section.flags & flag != 0
    }

    fn takes_file_space(&self) -> bool {
        self.section.kind != SHT_NOBITS || self.has(SHF_TLS)
    }

    /// Its place in the file's order: constants, then thread-local variables, other variables,
    /// variables that start as zeros, and what is not loaded.
    fn rank(&self) -> u8 {
        match () {
            () if !self.has(SHF_ALLOC) => 4,
            () if self.has(SHF_TLS) => 1,
            () if !self.takes_file_space() => 3,
            () if self.has(SHF_WRITE) => 2,
            () => 0,
        }
    }
}

struct Linking<'a> {
    object: &'a Object<'a>,
    sections: Vec<Placed<'a>>,
    /// The symbols that the loader sees, by their index in the object. The first is the null symbol.
    dynamic: Vec<usize>,
    /// For each use of slots and each symbol, the offset of the slots.
    slots: BTreeMap<(Formula, usize), u64>,
    /// For each imported function, the offset of its stub.
    stubs: BTreeMap<usize, u64>,
    file: Vec<u8>,
}

/// `None` if the object needs more than this can do, or a symbol that no library has.
pub fn link(object: &Object) -> Option<Vec<u8>> {
    let mut linking = Linking::new(object);
    let symbols: Vec<_> = linking.dynamic.iter().map(|&at| &object.symbols[at]).collect();
    let mut dynamic_names = Strings::default();
    let dynamic_offsets: Vec<u32> = symbols.iter().map(|it| dynamic_names.add(it.name)).collect();
    let versions = tables::Versions::of(&symbols, &mut dynamic_names)?;
    let mut names = Strings::default();
    let offsets: Vec<u32> = object.symbols.iter().map(|symbol| names.add(symbol.name)).collect();
    let frames = object.sections.iter().position(|section| section.name == b".eh_frame");
    let records =
        frames.map_or(Some(Vec::new()), |at| tables::frame_records(object.sections[at].bytes))?;
    let hash = tables::hash(&symbols);

    // Tables that hold addresses are made twice: first for their sizes, and then with the layout.
    let relocations = linking.relocate(false)?;
    linking.set(Added::Hash, &hash);
    linking.set(Added::DynamicNames, dynamic_names.bytes());
    linking.set(Added::Versions, &versions.of_symbols);
    linking.set(Added::NeededVersions, &versions.needed);
    linking.set(Added::Names, names.bytes());
    linking.added(Added::NeededVersions).info = versions.libraries.len() as u32;
    let locals = object.symbols.iter().take_while(|symbol| symbol.raw.is_local()).count();
    linking.added(Added::Symbols).info = locals as u32;
    linking.added(Added::DynamicSymbols).info = 1;
    linking.reserve(Added::DynamicSymbols, symbols.len());
    linking.reserve(Added::Symbols, object.symbols.len());
    linking.reserve(Added::Relocations, relocations.len());
    linking.reserve(Added::Dynamic, linking.dynamic_section(&versions.libraries).len());
    linking.added(Added::FrameIndex).section.size = tables::frame_index_bytes(records.len());
    // Unwinders that walk the frames' records stop at a length of zero.
    frames.inspect(|&at| linking.sections[at].section.size += 4);
    let mut section_names = Strings::default();
    let titles: Vec<u32> =
        linking.sections.iter().map(|it| section_names.add(it.section.name)).collect();
    linking.set(Added::SectionNames, section_names.bytes());

    let section_table = linking.lay_out();
    let relocations = linking.relocate(true)?;
    linking.fill(Added::Relocations, relocations.as_flattened().as_flattened());
    linking.fill(
        Added::Dynamic,
        linking.dynamic_section(&versions.libraries).as_flattened().as_flattened(),
    );
    let table = linking.symbol_table(linking.dynamic.iter().copied().zip(dynamic_offsets));
    linking.fill(Added::DynamicSymbols, bytes_of_slice(&table));
    let table = linking.symbol_table((0..).zip(offsets));
    linking.fill(Added::Symbols, bytes_of_slice(&table));
    let frames = frames.map_or(0, |at| linking.sections[at].address);
    let index =
        tables::frame_index(&linking.file, linking.address(Added::FrameIndex), frames, &records)?;
    linking.fill(Added::FrameIndex, &index);
    linking.write_headers(section_table, &titles);
    Some(linking.file)
}

impl<'a> Linking<'a> {
    fn new(object: &'a Object<'a>) -> Self {
        let (mut slots, mut stubs, mut slot_bytes) = (BTreeMap::new(), BTreeMap::new(), 0);
        let mut is_used = vec![false; object.symbols.len()];
        for relocation in &object.relocations {
            let symbol = relocation.symbol;
            is_used[symbol] = true;
            let (formula, words) = match relocation.formula {
                Formula::Call if object.symbols[symbol].is_import() => {
                    let next = stubs.len() as u64 * STUB_BYTES;
                    stubs.entry(symbol).or_insert(next);
                    (Formula::Slot, 1)
                }
                Formula::Slot => (Formula::Slot, 1),
                formula @ (Formula::ThreadSlots | Formula::ModuleSlots) => (formula, 2),
                _ => continue,
            };
            slots.entry((formula, symbol)).or_insert_with(|| {
                slot_bytes += words * WORD;
                slot_bytes - words * WORD
            });
        }
        let is_dynamic = |&at: &usize| {
            at == 0
                || object.symbols[at].is_export()
                || (is_used[at] && object.symbols[at].is_import())
        };

        let place = |section: &Section<'a>| match section.kind {
            SHT_NULL => Placed::default(),
            _ => Placed { section: section.clone(), ..Placed::default() },
        };
        let first = object.sections.len() as u32;
        let (symbols, names) = (Some(Added::DynamicSymbols), Some(Added::DynamicNames));
        let added = [
            (".hash", SHT_HASH, SHF_ALLOC, symbols, 4),
            (".dynsym", SHT_DYNSYM, SHF_ALLOC, names, size_of::<Sym64<LE>>() as u64),
            (".dynstr", SHT_STRTAB, SHF_ALLOC, None, 0),
            (".gnu.version", SHT_GNU_VERSYM, SHF_ALLOC, symbols, 2),
            (".gnu.version_r", SHT_GNU_VERNEED, SHF_ALLOC, names, 0),
            (".rela.dyn", SHT_RELA, SHF_ALLOC, symbols, RELOCATION_BYTES),
            (".stubs", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, None, 0),
            (".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC, None, 0),
            (".got", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, None, 0),
            (".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, names, 2 * WORD),
            (".symtab", SHT_SYMTAB, 0, Some(Added::Names), size_of::<Sym64<LE>>() as u64),
            (".strtab", SHT_STRTAB, 0, None, 0),
            (".shstrtab", SHT_STRTAB, 0, None, 0),
        ];
        let added = added.map(|(name, kind, flags, link, entry_bytes)| Placed {
            section: Section {
                name: name.as_bytes(),
                kind,
                flags,
                align: WORD,
                ..Section::default()
            },
            link: link.map_or(0, |link| first + link as u32),
            entry_bytes,
            ..Placed::default()
        });
        let sections = object.sections.iter().map(place).chain(added).collect();
        let dynamic = (0..object.symbols.len()).filter(is_dynamic).collect();
        let mut linking = Self { object, sections, dynamic, slots, stubs, file: Vec::new() };
        linking.added(Added::Slots).section.size = slot_bytes;
        linking.added(Added::Stubs).section.size = linking.stubs.len() as u64 * STUB_BYTES;
        linking
    }

    fn added(&mut self, which: Added) -> &mut Placed<'a> {
        &mut self.sections[self.object.sections.len() + which as usize]
    }

    fn placed(&self, which: Added) -> &Placed<'a> {
        &self.sections[self.object.sections.len() + which as usize]
    }

    fn address(&self, which: Added) -> u64 {
        self.placed(which).address
    }

    fn set(&mut self, which: Added, bytes: &'a [u8]) {
        let section = &mut self.added(which).section;
        (section.bytes, section.size) = (bytes, bytes.len() as u64);
        // Tools refuse an empty table of versions.
        if bytes.is_empty() {
            *self.added(which) = Placed::default();
        }
    }

    fn reserve(&mut self, which: Added, entries: usize) {
        self.added(which).section.size = entries as u64 * self.placed(which).entry_bytes;
    }

    fn fill(&mut self, which: Added, bytes: &[u8]) {
        self.write(self.placed(which).offset, bytes);
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) {
        self.file[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The first address, the end of the bytes in the file, and the end of the sections of `ranks`.
    fn extent(&self, ranks: std::ops::RangeInclusive<u8>) -> Option<[u64; 3]> {
        let members = || self.sections.iter().filter(|placed| ranks.contains(&placed.rank()));
        let end = |placed: &Placed| placed.address + placed.section.size;
        let stored_end = members().filter(|placed| placed.takes_file_space()).map(end).max()?;
        Some([members().map(|it| it.address).min()?, stored_end, members().map(end).max()?])
    }

    fn largest_align(&self, flag: u32) -> u64 {
        self.sections.iter().filter(|it| it.has(flag)).map(|it| it.section.align).fold(1, u64::max)
    }

    /// Places the sections and copies their bytes. Gives the offset of the table of sections.
    ///
    /// What is loaded from the file has its offset for an address.
    fn lay_out(&mut self) -> u64 {
        let mut next = HEADER_BYTES + MOST_SEGMENTS * SEGMENT_HEADER_BYTES;
        let mut file_end = next;
        for rank in 0..=4 {
            next = match rank {
                1 => next.next_multiple_of(self.largest_align(SHF_TLS).max(PAGE_BYTES)),
                4 => file_end,
                _ => next,
            };
            let is_member = |it: &&mut Placed| it.rank() == rank && it.section.kind != SHT_NULL;
            for placed in self.sections.iter_mut().filter(is_member) {
                placed.offset = next.next_multiple_of(placed.section.align);
                placed.address = if placed.has(SHF_ALLOC) { placed.offset } else { 0 };
                next = placed.offset + placed.section.size;
                if placed.takes_file_space() {
                    placed.section.kind = match placed.section.kind {
                        SHT_NOBITS => SHT_PROGBITS,
                        kind => kind,
                    };
                    file_end = next;
                }
            }
        }
        let table = file_end.next_multiple_of(WORD);
        self.file = vec![0; (table + self.sections.len() as u64 * SECTION_HEADER_BYTES) as usize];
        for placed in self.sections.iter().filter(|placed| !placed.section.bytes.is_empty()) {
            let bytes = placed.section.bytes;
            self.file[placed.offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        table
    }

    /// A symbol's address, or for a thread-local variable its offset among those.
    fn value(&self, symbol: usize) -> u64 {
        let symbol = &self.object.symbols[symbol];
        let start = symbol.section().map(|at| &self.sections[at]).map_or(0, |placed| {
            let first = placed.has(SHF_TLS).then(|| self.extent(1..=1)).flatten();
            placed.address - first.map_or(0, |[first, ..]| first)
        });
        start + symbol.raw.st_value(LE)
    }

    /// Gives the relocations that the loader must apply. If the file `is_laid_out`, it applies the
    /// others.
    fn relocate(&mut self, is_laid_out: bool) -> Option<Vec<[[u8; 8]; 3]>> {
        let (mut for_loader, mut writes) = (Vec::new(), Vec::new());
        let address_of = |place: u64, symbol: usize, addend: u64| {
            Some(match self.object.symbols[symbol].is_import() {
                true => {
                    let number = self.dynamic.binary_search(&symbol).ok()? as u64;
                    [place, number << 32 | u64::from(x86_64::LOAD_IMPORT), addend]
                }
                false => [place, x86_64::LOAD_OWN.into(), self.value(symbol).wrapping_add(addend)],
            })
        };
        let slot = |formula, symbol| self.address(Added::Slots) + self.slots[&(formula, symbol)];
        let stub = |symbol| self.address(Added::Stubs) + self.stubs[&symbol];
        for &(formula, symbol) in self.slots.keys() {
            let place = slot(formula, symbol);
            if formula == Formula::Slot {
                for_loader.push(address_of(place, symbol, 0)?);
                continue;
            }
            (!self.object.symbols[symbol].is_import()).then_some(())?;
            for_loader.push([place, x86_64::LOAD_MODULE.into(), 0]);
            let offset = if formula == Formula::ThreadSlots { self.value(symbol) } else { 0 };
            writes.push((place + WORD, offset.to_le_bytes(), WORD as usize));
        }
        for &symbol in self.stubs.keys() {
            let code = x86_64::stub(stub(symbol), slot(Formula::Slot, symbol))?;
            writes.push((stub(symbol), code, code.len()));
        }
        for relocation in &self.object.relocations {
            let (target, symbol) = (&self.sections[relocation.section], relocation.symbol);
            let (place, addend) = (target.address + relocation.offset, relocation.addend as u64);
            let is_import = self.object.symbols[symbol].is_import();
            let value = match relocation.formula {
                Formula::Address if target.has(SHF_ALLOC) => {
                    (target.has(SHF_WRITE) && relocation.bytes == WORD as usize).then_some(())?;
                    for_loader.push(address_of(place, symbol, addend)?);
                    continue;
                }
                Formula::Call if is_import => stub(symbol).wrapping_sub(place),
                formula @ (Formula::Slot | Formula::ThreadSlots | Formula::ModuleSlots) => {
                    slot(formula, symbol).wrapping_sub(place)
                }
                _ if is_import => return None,
                Formula::Address | Formula::ThreadOffset => self.value(symbol),
                Formula::Distance | Formula::Call => self.value(symbol).wrapping_sub(place),
            };
            let value = value.wrapping_add(addend);
            (relocation.bytes == WORD as usize || i32::try_from(value as i64).is_ok())
                .then_some(())?;
            writes.push((target.offset + relocation.offset, value.to_le_bytes(), relocation.bytes));
        }
        for (offset, bytes, count) in writes.into_iter().filter(|_| is_laid_out) {
            self.write(offset, &bytes[..count]);
        }
        Some(for_loader.into_iter().map(|entry| entry.map(u64::to_le_bytes)).collect())
    }

    /// `entries` are symbols, each with the offset of its name.
    fn symbol_table(&self, entries: impl Iterator<Item = (usize, u32)>) -> Vec<Sym64<LE>> {
        let entry = |(symbol, name)| Sym64 {
            st_name: U32::new(LE, name),
            st_value: U64::new(LE, self.value(symbol)),
            ..self.object.symbols[symbol].raw
        };
        entries.map(entry).collect()
    }

    /// `libraries` are the offsets of the needed libraries' names.
    fn dynamic_section(&self, libraries: &[u32]) -> Vec<[[u8; 8]; 2]> {
        let size = |which| self.placed(which).section.size;
        let mut entries: Vec<_> =
            libraries.iter().map(|name| (DT_NEEDED, (*name).into())).collect();
        if !libraries.is_empty() {
            entries.extend([
                (DT_VERSYM, self.address(Added::Versions)),
                (DT_VERNEED, self.address(Added::NeededVersions)),
                (DT_VERNEEDNUM, libraries.len() as u64),
            ]);
        }
        entries.extend([
            (DT_HASH, self.address(Added::Hash)),
            (DT_SYMTAB, self.address(Added::DynamicSymbols)),
            (DT_SYMENT, self.placed(Added::DynamicSymbols).entry_bytes),
            (DT_STRTAB, self.address(Added::DynamicNames)),
            (DT_STRSZ, size(Added::DynamicNames)),
            (DT_RELA, self.address(Added::Relocations)),
            (DT_RELASZ, size(Added::Relocations)),
            (DT_RELAENT, RELOCATION_BYTES),
            (DT_NULL, 0),
        ]);
        entries.into_iter().map(|(tag, value)| [tag.into(), value].map(u64::to_le_bytes)).collect()
    }

    fn segments(&self) -> Vec<ProgramHeader64<LE>> {
        let alone = |which| {
            let (start, size) = (self.address(which), self.placed(which).section.size);
            Some([start, start + size, start + size])
        };
        let page = self.largest_align(SHF_ALLOC).max(PAGE_BYTES);
        let with_headers = self.extent(0..=0).map(|[_, stored, end]| [0, stored, end]);
        let segments = [
            (PT_LOAD, PF_R | PF_X, page, with_headers),
            (PT_LOAD, PF_R | PF_W, page, self.extent(1..=3)),
            (PT_TLS, PF_R, self.largest_align(SHF_TLS), self.extent(1..=1)),
            (PT_DYNAMIC, PF_R | PF_W, WORD, alone(Added::Dynamic)),
            (PT_GNU_EH_FRAME, PF_R, 4, alone(Added::FrameIndex)),
            // Without it, the loader would make every thread's stack executable.
            (PT_GNU_STACK, PF_R | PF_W, 0, Some([0; 3])),
        ];
        let header = |(kind, flags, align, extent): (u32, u32, u64, Option<[u64; 3]>)| {
            let [start, stored_end, end] = extent?;
            Some(ProgramHeader64 {
                p_type: U32::new(LE, kind),
                p_flags: U32::new(LE, flags),
                p_offset: U64::new(LE, start),
                p_vaddr: U64::new(LE, start),
                p_paddr: U64::new(LE, start),
                p_filesz: U64::new(LE, stored_end - start),
                p_memsz: U64::new(LE, end - start),
                p_align: U64::new(LE, align),
            })
        };
        segments.into_iter().filter_map(header).collect()
    }

    /// `titles` are the offsets of the sections' names.
    fn write_headers(&mut self, section_table: u64, titles: &[u32]) {
        let section_header = |(placed, title): (&Placed, &u32)| SectionHeader64 {
            sh_name: U32::new(LE, *title),
            sh_type: U32::new(LE, placed.section.kind),
            sh_flags: U64::new(LE, placed.section.flags.into()),
            sh_addr: U64::new(LE, placed.address),
            sh_offset: U64::new(LE, placed.offset),
            sh_size: U64::new(LE, placed.section.size),
            sh_link: U32::new(LE, placed.link),
            sh_info: U32::new(LE, placed.info),
            sh_addralign: U64::new(LE, placed.section.align),
            sh_entsize: U64::new(LE, placed.entry_bytes),
        };
        let sections: Vec<_> = self.sections.iter().zip(titles).map(section_header).collect();
        let segments = self.segments();
        let header = FileHeader64 {
            e_ident: Ident {
                magic: ELFMAG,
                class: ELFCLASS64,
                data: ELFDATA2LSB,
                version: EV_CURRENT,
                os_abi: ELFOSABI_NONE,
                abi_version: 0,
                padding: [0; 7],
            },
            e_type: U16::new(LE, ET_DYN),
            e_machine: U16::new(LE, x86_64::MACHINE),
            e_version: U32::new(LE, EV_CURRENT.into()),
            e_entry: U64::new(LE, 0),
            e_phoff: U64::new(LE, HEADER_BYTES),
            e_shoff: U64::new(LE, section_table),
            e_flags: U32::new(LE, 0),
            e_ehsize: U16::new(LE, HEADER_BYTES as u16),
            e_phentsize: U16::new(LE, SEGMENT_HEADER_BYTES as u16),
            e_phnum: U16::new(LE, segments.len() as u16),
            e_shentsize: U16::new(LE, SECTION_HEADER_BYTES as u16),
            e_shnum: U16::new(LE, sections.len() as u16),
            e_shstrndx: U16::new(LE, sections.len() as u16 - 1),
        };
        self.write(0, bytes_of_slice(&[header]));
        self.write(HEADER_BYTES, bytes_of_slice(&segments));
        self.write(section_table, bytes_of_slice(&sections));
    }
}
