op: MatrixDiag
header: |
  Follows the definition of MatrixDiag by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: Turns the last axis of a tensor into the diagonal of a square matrix.

signatures:
  valueDataType: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, bool, float16, bfloat16, float32,
                  complex64, hifloat8, float8_e5m2, float8_e4m3fn]
  dataFormat: ND
defaults: {format: dataFormat}
inputs:
  x:
    dtype: valueDataType
    doc: The diagonals, with shape [..., n] and rank 1 or more.
outputs:
  y:
    dtype: valueDataType
    doc: The matrices, with shape [..., n, n] and zeros off the diagonal.

aicore:
  - socs: [ascend950]
    config: {dynamic_format: false, precision_reduce: null, opFile.value: matrix_diag_apt}
cpp: {tables: static, config_name: aicore_config}

allow: [binding-incomplete]  # PyTorch has no hifloat8

shapes: |
  x: [*batch, n]
  y = [*batch, n, n]

reference: |
  if x.ndim == 0:
      raise ValueError("x must have at least one axis")
  diagonal = np.arange(x.shape[-1])
  y = np.zeros(x.shape + x.shape[-1:], x.dtype)
  y[..., diagonal, diagonal] = x  # multiplying by an identity matrix would spread NaN
  return y

torch: |
  return torch.diag_embed(x)
tolerance: exact

cases:
  batch:
    inputs: {x: [4, 8]}
  by_hand:
    inputs: {x: {value: [1, 2]}}
    outputs: {y: {value: [[1, 0], [0, 2]]}}
  unknown_batch:
    inputs: {x: [-1, 8]}
    outputs: {y: [-1, 8, 8]}
  scalar:
    inputs: {x: []}
    fails: true
