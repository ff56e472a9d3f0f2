op: UpsampleNearest
brief: Resizes images by scale factors. Each element of the result is a copy of an element of the input.

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, format: NCHW, doc: "The images, with shape [N, C, H, W]."}
  scales:
    dtype: float32
    value_depend: optional
    doc: The factors for the height and the width. The new sizes are rounded down, and must be at least 1.
outputs:
  y:
    dtype: T
    format: NCHW
    doc: The resized images. Row i of H' rows is a copy of row floor(i * H / H') of x, and likewise for the columns.

aicore:
  - socs: [ascend910b, ascend950]

skip: [binding]  # PyTorch's macros cannot pass scales, a list of floats

shapes: |
  x: [N, C, H, W]
  scales: [2]
  sizes = [floor(size * scale) for size, scale in zip([H, W], values(scales))]
  assert all(size > 0 for size in sizes), "the new height and width must be at least 1"
  y = replace(x, [2, 3], sizes)

reference: |
  for axis, scale in zip((2, 3), scales.tolist(), strict=True):
      old = x.shape[axis]
      new = int(old * scale)
      if new < 1:
          raise ValueError("the new height and width must be at least 1")
      # The positions are computed in 32 bits, as in PyTorch.
      positions = np.arange(new, dtype=np.float32) * np.float32(old / new)
      x = x.take(np.minimum(positions.astype(np.int64), old - 1), axis)
  return x

torch: |
  planes = x.flatten(0, 1).unsqueeze(1).float()  # PyTorch accepts an empty batch, but not 0 channels
  y = torch.nn.functional.interpolate(planes, scale_factor=scales.tolist(), recompute_scale_factor=True)
  return y.reshape(x.shape[:2] + y.shape[2:]).to(x.dtype)
tolerance: exact

cases:
  double:
    inputs: {x: [2, 3, 8, 8], scales: {value: [2, 2]}}
    outputs: {y: [2, 3, 16, 16]}
  fraction:
    inputs: {x: {shape: [1, 1, 1, 3], value: [1, 2, 3]}, scales: {value: [1, 1.5]}}
    outputs: {y: {shape: [1, 1, 1, 4], value: [1, 1, 2, 3]}}
  scale_has_32_bits:  # 0.7 is stored as 0.69999999
    inputs: {x: [1, 1, 10, 10], scales: {value: [0.7, 1.1]}}
    outputs: {y: [1, 1, 6, 11]}
  unknown_height:
    inputs: {x: [1, 64, -1, 20], scales: {value: [2, 2.5]}}
    outputs: {y: [1, 64, -1, 50]}
  scales_not_constant:
    inputs: {x: [-1, 64, 20, 20], scales: [2]}
    outputs: {y: [-1, 64, -1, -1]}
  no_rows_left:
    inputs: {x: [1, 1, 3, 3], scales: {value: [0.25, 1]}}
    fails: true
  infinite_scale:
    inputs: {x: [1, 1, 3, 3], scales: {value: [.inf, 1]}}
    fails: true
