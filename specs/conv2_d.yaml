op: Conv2D
brief: Convolves a batch of images with a set of filters. As usual in neural networks, the filters are not flipped.

signatures:
  T: [float16, float32, bfloat16]
  Layout: [NCHW, NHWC]
defaults: {dtype: T, format: Layout}
inputs:
  x: {doc: "The images, with shape [N, C, H, W] in NCHW or [N, H, W, C] in NHWC."}
  filter: {doc: "K filters of R by S, with shape [K, C / groups, R, S] in NCHW or [K, R, S, C / groups] in NHWC."}
  bias: {param_type: optional, format: ND, doc: "Added to each output channel, with shape [K]."}
outputs:
  y: {doc: "The images with K channels, in the format of x."}
attrs:
  strides: {type: list_int, default: [1, 1], doc: The steps along the height and the width.}
  pads: {type: list_int, default: [0, 0], doc: The zeros to add at both ends of the height and of the width.}
  groups: {type: int, default: 1, doc: The number of groups of channels. Each filter reads only its own group.}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  if format(x) == "NHWC":
      x: [N, H, W, C]
      filter: [K, R, S, group_channels]
  else:
      x: [N, C, H, W]
      filter: [K, group_channels, R, S]
  bias: [K]
  [stride_h, stride_w] = strides
  [pad_h, pad_w] = pads
  assert min(strides) > 0 and min(pads) >= 0, "strides must be positive, and pads must not be negative"
  assert groups > 0 and C == group_channels * groups and K % groups == 0, "the channels do not match groups"
  assert prod(filter) > 0, "filter must not be empty"
  assert R <= H + 2 * pad_h and S <= W + 2 * pad_w, "the filter must fit in the padded image"
  out_h = (H + 2 * pad_h - R) // stride_h + 1
  out_w = (W + 2 * pad_w - S) // stride_w + 1
  y = [N, out_h, out_w, K] if format(x) == "NHWC" else [N, K, out_h, out_w]

reference: |
  if x.ndim != 4 or filter.ndim != 4 or filter.size == 0:
      raise ValueError("x and filter must have rank 4, and filter must not be empty")
  if bias is not None and bias.shape != filter.shape[:1]:
      raise ValueError(f"bias must have shape {filter.shape[:1]}, but has {bias.shape}")
  channels_last = format_of(x) == "NHWC"
  if channels_last:
      x, filter = x.transpose(0, 3, 1, 2), filter.transpose(0, 3, 1, 2)
  if min(strides) < 1 or x.shape[1] != filter.shape[1] * groups:
      raise ValueError(f"strides must be positive, and x must have {filter.shape[1] * groups} channels")

  (stride_h, stride_w), (pad_h, pad_w) = strides, pads
  x = np.pad(x.astype(np.float64), [(0, 0), (0, 0), (pad_h, pad_h), (pad_w, pad_w)])
  windows = np.lib.stride_tricks.sliding_window_view(x, filter.shape[2:], (2, 3))[:, :, ::stride_h, ::stride_w]
  pairs = zip(np.split(windows, groups, 1), np.split(filter.astype(np.float64), groups))
  y = np.concatenate([np.einsum("nchwrs,kcrs->nkhw", part, weights) for part, weights in pairs], 1)
  if bias is not None:
      y += bias.astype(np.float64)[:, None, None]
  return y.transpose(0, 2, 3, 1) if channels_last else y

torch: |
  channels_last = format_of(x) == "NHWC"
  if channels_last:
      x, filter = x.movedim(3, 1), filter.movedim(3, 1)
  x = torch.nn.functional.pad(x.double(), [pads[1], pads[1], pads[0], pads[0]])
  y = torch.conv2d(x, filter.double(), None if bias is None else bias.double(), strides, groups=groups)
  return y.movedim(1, 3) if channels_last else y
tolerance: cross_check

cases:
  strided:
    inputs: {x: {shape: [2, 3, 16, 16], format: NCHW}, filter: [8, 3, 3, 3], bias: [8]}
    attrs: {strides: [2, 2], pads: [1, 1]}
    outputs: {y: [2, 8, 8, 8]}
  depthwise:
    inputs: {x: {shape: [1, 8, 6, 4], format: NHWC}, filter: [4, 3, 3, 1]}
    attrs: {groups: 4}
    outputs: {y: [1, 6, 4, 4]}
  by_hand:
    inputs:
      x: {shape: [1, 1, 2, 3], value: [1, 2, 3, 4, 5, 6], format: NCHW}
      filter: {shape: [1, 1, 2, 2], value: [1, 0, 0, 2]}
      bias: {value: [0.5]}
    outputs: {y: {shape: [1, 1, 1, 2], value: [11.5, 14.5]}}
  smallest_filter:
    inputs: {x: {shape: [1, 1, 2, 3], format: NCHW}, filter: [1, 1, 1, 1]}
  largest_filter:  # as large as the padded image
    inputs: {x: {shape: [1, 2, 1, 2], format: NCHW}, filter: [2, 2, 7, 10]}
    attrs: {pads: [3, 4]}
  unknown_batch:
    inputs: {x: {shape: [-1, 224, 224, 3], format: NHWC}, filter: [64, 7, 7, 3]}
    attrs: {strides: [2, 2], pads: [3, 3]}
    outputs: {y: [-1, 112, 112, 64]}
  channels_differ:
    inputs: {x: {shape: [1, 3, 8, 8], format: NCHW}, filter: [4, 2, 3, 3]}
    fails: true
