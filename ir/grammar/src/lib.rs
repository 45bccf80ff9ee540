//! The pest grammar of LLVM IR text, in the DXIL and current dialects.
