op: MaxPool
brief: Takes the largest element of each window of an image. A window that contains NaN gives NaN.

signatures:
  T: [float16, float32, bfloat16]
defaults: {dtype: T, format: NCHW}
inputs:
  x: {doc: "The images, with shape [N, C, H, W]. H and W must be positive."}
outputs:
  y: {doc: The largest element of each window that fits in the padded image.}
attrs:
  window: {type: list_int, doc: The height and the width of a window.}
  strides: {type: list_int, default: [1, 1], doc: The steps along the height and the width.}
  pads:
    type: list_int
    default: [0, 0]
    doc: The padding at both ends of the height and of the width, at most half of the window. It counts as -inf.

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  x: [N, C, H, W]
  [window_h, window_w] = window
  [stride_h, stride_w] = strides
  [pad_h, pad_w] = pads
  assert H > 0 and W > 0 and min(window + strides) > 0, "H, W, window and strides must be positive"
  assert 0 <= 2 * pad_h <= window_h and 0 <= 2 * pad_w <= window_w, "pads must be from 0 to half of the window"
  assert window_h <= H + 2 * pad_h and window_w <= W + 2 * pad_w, "the window must fit in the padded image"
  y = [N, C, (H + 2 * pad_h - window_h) // stride_h + 1, (W + 2 * pad_w - window_w) // stride_w + 1]

reference: |
  (stride_h, stride_w), (pad_h, pad_w) = strides, pads
  if min(strides) < 1 or 2 * pad_h > window[0] or 2 * pad_w > window[1]:
      raise ValueError("strides must be positive, and pads must be at most half of the window")
  x = np.pad(x.astype(np.float64), [(0, 0), (0, 0), (pad_h, pad_h), (pad_w, pad_w)], constant_values=-np.inf)
  windows = np.lib.stride_tricks.sliding_window_view(x, window, (2, 3))[:, :, ::stride_h, ::stride_w]
  return windows.max((4, 5))

torch: |
  planes = x.flatten(0, 1).unsqueeze(1)  # PyTorch accepts an empty batch, but not 0 channels
  y = torch.nn.functional.max_pool2d(planes, window, strides, pads)
  return y.reshape(x.shape[:2] + y.shape[2:])
tolerance: exact

cases:
  halve:
    inputs: {x: [2, 4, 16, 16]}
    attrs: {window: [3, 3], strides: [2, 2], pads: [1, 1]}
    outputs: {y: [2, 4, 8, 8]}
  padding_is_not_zero:
    inputs: {x: {shape: [1, 1, 1, 3], value: [-3, -1, -2]}}
    attrs: {window: [1, 2], pads: [0, 1]}
    outputs: {y: {shape: [1, 1, 1, 4], value: [-3, -1, -1, -2]}}
  nan:
    inputs: {x: {shape: [1, 1, 2, 3], value: [.nan, 2, 3, 4, 5, 6]}}
    attrs: {window: [2, 2]}
    outputs: {y: {shape: [1, 1, 1, 2], value: [.nan, 6]}}
  largest_pads:
    inputs: {x: [1, 2, 5, 6]}
    attrs: {window: [2, 4], pads: [1, 2]}
  largest_window:  # as large as the padded image
    inputs: {x: [1, 2, 1, 1]}
    attrs: {window: [7, 9], pads: [3, 4]}
  unknown_height:
    inputs: {x: [1, 64, -1, 112]}
    attrs: {window: [2, 2], strides: [2, 2]}
    outputs: {y: [1, 64, -1, 56]}
  window_too_large:
    inputs: {x: [1, 1, 2, 2]}
    attrs: {window: [3, 3]}
    fails: true
