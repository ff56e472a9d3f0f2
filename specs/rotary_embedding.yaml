op: RotaryEmbedding
brief: |
  Encodes the position of each token by rotating pairs of its features (RoPE).

  A pair (a, b) becomes (a * cos - b * sin, b * cos + a * sin).

signatures:
  T: [float16, float32, bfloat16]
defaults: {dtype: T}
inputs:
  x: {doc: "The queries or keys, with shape [batch, tokens, heads, D]. D must be even."}
  cos: {doc: "The cosine of the angle for each token and pair, with shape [tokens, D / 2]."}
  sin: {doc: "The sine of the same angles, with the shape of cos."}
outputs:
  y: {doc: "The rotated features, with the shape of x."}
attrs:
  interleaved:
    type: bool
    default: false
    doc: If true, pair i is features 2i and 2i + 1. If false, it is features i and i + D / 2.

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  x: [_, tokens, _, D]
  assert D % 2 == 0, "the last extent of x must be even"
  cos: [tokens, D // 2]
  sin: cos
  y = x

reference: |
  _, tokens, _, size = x.shape
  pairs = size // 2
  if size % 2 != 0 or not cos.shape == sin.shape == (tokens, pairs):
      raise ValueError(f"the last extent of x must be even, and cos and sin must have shape {(tokens, pairs)}")
  if interleaved:
      first, second = np.s_[..., 0::2], np.s_[..., 1::2]
  else:
      first, second = np.s_[..., :pairs], np.s_[..., pairs:]

  x = x.astype(np.float64)
  cos, sin = cos.astype(np.float64)[:, None], sin.astype(np.float64)[:, None]  # the same for all heads
  y = np.empty_like(x)
  y[first] = x[first] * cos - x[second] * sin
  y[second] = x[second] * cos + x[first] * sin
  return y

torch: |
  # A rotation is a product of complex numbers.
  pairs = cos.shape[1]
  axis, split = (-1, (pairs, 2)) if interleaved else (-2, (2, pairs))
  points = torch.complex(*x.double().unflatten(-1, split).unbind(axis))
  rotated = points * torch.complex(cos.double(), sin.double())[:, None]
  return torch.stack([rotated.real, rotated.imag], axis).flatten(-2)
tolerance: stat_rel_err

cases:
  prefill:
    inputs: {x: [2, 8, 4, 32], cos: {shape: [8, 16], range: [-1, 1]}, sin: {shape: [8, 16], range: [-1, 1]}}
  halves:  # the first pair is rotated by 90 degrees, and the second is not rotated
    inputs: {x: {value: [[[[1, 2, 3, 4]]]]}, cos: {value: [[0, 1]]}, sin: {value: [[1, 0]]}}
    outputs: {y: {value: [[[[-3, 2, 1, 4]]]]}}
  neighbours:
    inputs: {x: {value: [[[[1, 2, 3, 4]]]]}, cos: {value: [[0, 1]]}, sin: {value: [[1, 0]]}}
    attrs: {interleaved: true}
    outputs: {y: {value: [[[[-2, 1, 3, 4]]]]}}
  unknown_tokens:
    inputs: {x: [2, -1, 4, 32], cos: [-1, 16], sin: [-1, 16]}
    outputs: {y: [2, -1, 4, 32]}
  odd_size:
    inputs: {x: [1, 2, 1, 5], cos: [2, 2], sin: [2, 2]}
    fails: true
