//! The yes-or-no properties of an instruction or a constant expression.

bitflags::bitflags! {
    /// The keywords that qualify an operation.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `nuw`
        const NUW = 1;
        /// `nsw`
        const NSW = 1 << 1;
        /// `exact`
        const EXACT = 1 << 2;
        /// `disjoint`
        const DISJOINT = 1 << 3;
        /// `nneg`
        const NNEG = 1 << 4;
        /// `samesign`
        const SAMESIGN = 1 << 5;
        /// `inbounds`, which implies `nusw` without setting it.
        const INBOUNDS = 1 << 6;
        /// `nusw`
        const NUSW = 1 << 7;
        /// `reassoc`
        const REASSOC = 1 << 8;
        /// `nnan`
        const NNAN = 1 << 9;
        /// `ninf`
        const NINF = 1 << 10;
        /// `nsz`
        const NSZ = 1 << 11;
        /// `arcp`
        const ARCP = 1 << 12;
        /// `contract`
        const CONTRACT = 1 << 13;
        /// `afn`
        const AFN = 1 << 14;
        /// `volatile`
        const VOLATILE = 1 << 15;
        /// `weak`, on `cmpxchg`.
        const WEAK = 1 << 16;
        /// `tail`
        const TAIL = 1 << 17;
        /// `musttail`
        const MUST_TAIL = 1 << 18;
        /// `notail`
        const NO_TAIL = 1 << 19;
        /// `inalloca`, on `alloca`.
        const INALLOCA = 1 << 20;
        /// `swifterror`, on `alloca`.
        const SWIFTERROR = 1 << 21;
        /// `cleanup`, on `landingpad`.
        const CLEANUP = 1 << 22;
        /// `unwind to caller`, on `catchswitch`.
        const UNWINDS_TO_CALLER = 1 << 23;
        /// The location of a debug instruction is a `!DIArgList`.
        const ARG_LIST = 1 << 24;

        /// `fast`: all the fast-math flags.
        const FAST = 0x7f << 8;
        /// The flags that promise something about the operands. Dropping them is always legal.
        const PROMISES = (1 << 15) - 1;
    }
}

impl Flags {
    /// Each keyword with its flags, in the order in which they are printed.
    pub const KEYWORDS: &[(&str, Flags)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
        ("tail", Self::TAIL),
        ("musttail", Self::MUST_TAIL),
        ("notail", Self::NO_TAIL),
    ];

    /// The flags that a keyword sets.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|entry| entry.0 == keyword).map(|entry| entry.1)
    }

    /// The keywords that spell these flags.
    pub fn keywords(mut self) -> impl Iterator<Item = &'static str> {
        let mut table = Self::KEYWORDS.iter();
        std::iter::from_fn(move || {
            if self.is_empty() {
                return None;
            }
            let (keyword, flags) = table.find(|entry| self.contains(entry.1))?;
            self -= *flags;
            Some(*keyword)
        })
    }
}
