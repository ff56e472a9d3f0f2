op: Attention
brief: |
  Computes softmax(scale * query @ key^T) @ value for each head.

  B is the batch size, N the number of heads, S the number of queries, L the number of keys, and D and E are the sizes
  of a head. Shapes are given for the layout BNSD. In BSND, axes 1 and 2 of query, key, value and y are swapped.

signatures:
  T: [float16, float32, bfloat16]
inputs:
  query: {dtype: T, doc: "The queries, with shape [B, N, S, D]."}
  key: {dtype: T, doc: "The keys, with shape [B, N, L, D]."}
  value: {dtype: T, doc: "The values, with shape [B, N, L, E]."}
  mask:
    dtype: bool
    param_type: optional
    doc: True where a query must ignore a key. It must broadcast to [B, N, S, L], in both layouts.
outputs:
  y: {dtype: T, doc: "The result, with shape [B, N, S, E]. A query that sees no key gives zeros."}
attrs:
  scale: {type: float, default: 1.0, doc: The factor of the scores. It is usually 1 / sqrt(D).}
  layout: {type: string, default: BNSD, doc: "The order of the axes: BNSD or BSND."}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  if layout == "BNSD":
      query: [B, N, S, D]
      key: [B, N, L, D]
      value: [B, N, L, E]
      y = [B, N, S, E]
  else:
      assert layout == "BSND", "layout must be BNSD or BSND"
      query: [B, S, N, D]
      key: [B, L, N, D]
      value: [B, L, N, E]
      y = [B, S, N, E]
  if mask is not None:
      assert broadcast(mask, [B, N, S, L]) == [B, N, S, L], "mask must broadcast to [B, N, S, L]"

reference: |
  if layout not in ("BNSD", "BSND"):
      raise ValueError(f"layout must be BNSD or BSND, but is {layout!r}")
  order = (0, 1, 2, 3) if layout == "BNSD" else (0, 2, 1, 3)
  query, key, value = (tensor.astype(np.float64).transpose(order) for tensor in (query, key, value))
  if query.shape[:2] != key.shape[:2] or key.shape[:3] != value.shape[:3]:
      raise ValueError("query, key and value must agree on B and N, and key and value on L")

  scores = scale * (query @ key.swapaxes(2, 3))
  if mask is not None:
      scores += np.where(mask, -np.inf, 0)
  # Subtracting the largest score keeps exp from overflowing. It is -inf for a query that sees no key.
  peak = scores.max(-1, keepdims=True, initial=-np.inf)
  weights = np.exp(scores - np.where(peak == -np.inf, 0, peak))
  total = weights.sum(-1, keepdims=True)
  return (weights / np.where(total == 0, 1, total) @ value).transpose(order)

torch: |
  heads = layout.index("N")
  query, key, value = (tensor.double().movedim(heads, 1) for tensor in (query, key, value))
  visible = None if mask is None else ~mask.expand(*query.shape[:3], key.shape[2])
  return torch.nn.functional.scaled_dot_product_attention(query, key, value, visible, scale=scale).movedim(1, heads)
tolerance: cross_check

cases:
  masked:
    inputs: {query: [2, 4, 8, 16], key: [2, 4, 12, 16], value: [2, 4, 12, 16], mask: [8, 12]}
    attrs: {scale: 0.25}
  decode:
    inputs: {query: [2, 1, 4, 16], key: [2, 12, 4, 16], value: [2, 12, 4, 8]}
    attrs: {scale: 0.25, layout: BSND}
    outputs: {y: [2, 1, 4, 8]}
  by_hand:  # all scores are equal, so each query gets the mean of the values that it sees
    inputs:
      query: {shape: [1, 1, 3, 1], value: [1, 2, 3]}
      key: {shape: [1, 1, 2, 1], value: [0, 0]}
      value: {shape: [1, 1, 2, 1], value: [2, 6]}
      mask: {value: [[false, false], [false, true], [true, true]]}
    outputs: {y: {shape: [1, 1, 3, 1], value: [4, 2, 0]}}
  unknown_lengths:
    inputs: {query: [-1, 4, -1, 16], key: [2, 4, -1, 16], value: [2, 4, -1, 8]}
    outputs: {y: [2, 4, -1, 8]}
  bad_layout:
    inputs: {query: [1, 1, 2, 4], key: [1, 1, 2, 4], value: [1, 1, 2, 4]}
    attrs: {layout: TND}
    fails: true
