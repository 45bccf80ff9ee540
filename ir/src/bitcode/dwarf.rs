//! The names that debug metadata gives to numbers, as far as LLVM 3.7 knows them.

/// Names that share a prefix, in runs of consecutive numbers. `-` stands for a number that has no name.
pub(super) struct Names {
    prefix: &'static str,
    runs: &'static [(u64, &'static str)],
}

impl Names {
    fn entries(&self) -> impl Iterator<Item = (u64, &'static str)> {
        self.runs.iter().flat_map(|&(first, names)| (first..).zip(names.split(' '))).filter(|entry| entry.1 != "-")
    }

    pub(super) fn name(&self, number: u64) -> Option<String> {
        let &(first, names) = self.runs.iter().rfind(|run| run.0 <= number)?;
        let name = names.split(' ').nth(usize::try_from(number - first).ok()?).filter(|&name| name != "-")?;
        Some([self.prefix, name].concat())
    }

    pub(super) fn number(&self, name: &str) -> Option<u64> {
        let name = name.strip_prefix(self.prefix)?;
        self.entries().find(|entry| entry.1 == name).map(|entry| entry.0)
    }
}

pub(super) const TAG_BASE_TYPE: u64 = 0x24;
pub(super) const TAG_TEMPLATE_VALUE: u64 = 0x30;
pub(super) const TAG_AUTO_VARIABLE: u64 = 0x100;

pub(super) const TAGS: Names = Names {
    prefix: "DW_TAG_",
    runs: &[
        (0x01, "array_type class_type entry_point enumeration_type formal_parameter - - imported_declaration"),
        (0x0a, "label lexical_block - member - pointer_type reference_type compile_unit string_type structure_type"),
        (0x15, "subroutine_type typedef union_type unspecified_parameters variant common_block common_inclusion"),
        (0x1c, "inheritance inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt"),
        (0x23, "access_declaration base_type catch_block const_type constant enumerator file_type friend namelist"),
        (0x2c, "namelist_item packed_type subprogram template_type_parameter template_value_parameter thrown_type"),
        (0x32, "try_block variant_part variable volatile_type dwarf_procedure restrict_type interface_type namespace"),
        (0x3a, "imported_module unspecified_type partial_unit imported_unit - condition shared_type type_unit"),
        (0x42, "rvalue_reference_type template_alias coarray_type generic_subrange dynamic_type"),
        (0x100, "auto_variable arg_variable"),
        (0x4081, "MIPS_loop"),
        (0x4101, "format_label function_template class_template"),
        (0x4106, "GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack"),
        (0x4200, "APPLE_property"),
    ],
};

pub(super) const LANGUAGES: Names = Names {
    prefix: "DW_LANG_",
    runs: &[
        (0x01, "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95"),
        (0x0f, "PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml"),
        (0x1c, "Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08"),
        (0x8001, "Mips_Assembler"),
    ],
};

pub(super) const ENCODINGS: Names = Names {
    prefix: "DW_ATE_",
    runs: &[
        (1, "address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float"),
        (10, "packed_decimal numeric_string edited signed_fixed unsigned_fixed decimal_float UTF"),
    ],
};

pub(super) const VIRTUALITIES: Names = Names { prefix: "DW_VIRTUALITY_", runs: &[(0, "none virtual pure_virtual")] };

pub(super) const OP_DEREF: u64 = 0x06;
pub(super) const OP_PLUS: u64 = 0x22;
pub(super) const OP_BIT_PIECE: u64 = 0x9d;

pub(super) const OPERATIONS: Names =
    Names { prefix: "DW_OP_", runs: &[(OP_DEREF, "deref"), (OP_PLUS, "plus"), (OP_BIT_PIECE, "bit_piece")] };

/// The low two bits of a node's flags.
const ACCESS: Names = Names { prefix: "DIFlag", runs: &[(1, "Private Protected Public")] };

/// The other flags, by bit.
const FLAG_BITS: Names = Names {
    prefix: "DIFlag",
    runs: &[
        (2, "FwdDecl AppleBlock BlockByrefStruct Virtual Artificial Explicit Prototyped ObjcClassComplete"),
        (10, "ObjectPointer Vector StaticMember LValueReference RValueReference"),
    ],
};

/// `DIFlagPublic | DIFlagVector`, or `None` if no flag has a name.
pub(super) fn flags_text(flags: u64) -> Option<String> {
    let bits = FLAG_BITS.entries().map(|entry| entry.0).filter(|bit| flags >> bit & 1 == 1);
    let mut words: Vec<_> =
        ACCESS.name(flags & 3).into_iter().chain(bits.filter_map(|bit| FLAG_BITS.name(bit))).collect();
    let unnamed = FLAG_BITS.entries().fold(flags & !3, |rest, (bit, _)| rest & !(1 << bit));
    words.extend((unnamed != 0 && !words.is_empty()).then(|| unnamed.to_string()));
    (!words.is_empty()).then(|| words.join(" | "))
}

pub(super) fn parse_flags(text: &str) -> Option<u64> {
    text.split('|').map(str::trim).try_fold(0, |flags, word| {
        let named = ACCESS.number(word).or_else(|| Some(1 << FLAG_BITS.number(word)?));
        Some(flags | named.or_else(|| word.parse().ok())?)
    })
}
