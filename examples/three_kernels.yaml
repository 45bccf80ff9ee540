# Runs the histogram of three_kernels.ll, at the registers that `-emit=bindings` reports.
Shaders:
  - Stage: Compute
    Entry: histogram
    DispatchSize: [2, 1, 1]
Buffers:
  - Name: input
    Format: Hex32
    Data: [
      0xf0000000, 0x80000002, 0x175be01a, 0xf369d035, 0x80000005, 0x3a65b041, 0xf6d3a06a, 0x80000008,
      0x5d6f8068, 0xfa3d709f, 0x8000000b, 0x8079508f, 0xfda740d4, 0x8000000e, 0xa38320b6, 0x1111109,
      0x80000011, 0xc68cf0dd, 0x47ae13e, 0x80000014 ]
  - Name: arguments
    Format: UInt32
    Data: [ 20 ]
  - Name: output
    Format: Hex64
    FillSize: 128
  - Name: expected
    Format: Hex64
    Data: [
      0x58bf247, 0x175be01a, 0x0, 0x3a65b041, 0x0, 0x5d6f8068, 0x0, 0x0,
      0x4007950dc, 0x0, 0xa38320b6, 0x0, 0xc68cf0dd, 0x0, 0x0, 0x4d2222212 ]
Results:
  - Result: sums
    Rule: BufferExact
    Actual: output
    Expected: expected
DescriptorSets:
  - Resources:
    - Name: input
      Kind: ByteAddressBuffer
      DirectXBinding: { Register: 2, Space: 0 }
    - Name: output
      Kind: RWByteAddressBuffer
      DirectXBinding: { Register: 2, Space: 0 }
    - Name: arguments
      Kind: ConstantBuffer
      DirectXBinding: { Register: 2, Space: 0 }
