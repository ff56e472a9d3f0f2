# The sampled mutants that are equivalent, each with the reason. They are model-labelled, from their text alone.
# A mutant is equivalent if its rule accepts the same calls and gives the same shapes, and its reference gives the same
# results for those calls.
"broadcast_to reference: if (shape < -2).any():": The rule rejects an extent of -2.
"dynamic_stitch reference: if (N < 1 and (not N == len(indices) == len(x))):": The rule makes both conditions false.
"max_pool reference: if (min(strides) < 1 and 2 * pad_h > window[0] and (2 * pad_w > window[1])):":
  The rule makes all three conditions false.
"max_pool reference: if max(strides) < 1 or 2 * pad_h > window[0] or 2 * pad_w > window[1]:":
  The rule rejects a stride below 1.
"reduce_var shapes: axes = [(axis - 1) % max(rank(x), 1) for axis in dim]":
  The list is used only to find repeats, and a shift keeps those.
"reduce_var reference: if (len(axes) < len(dim) and (not all((-rank <= axis < rank for axis in dim)))):":
  The rule makes both conditions false.
"reduce_var reference: n = np.prod([values.shape[axis] for axis in axes])": An int64 holds the number of elements too.
"reduce_var reference: var = np.square(values - mean).sum(axes) / (max(0.0, n - correction) if n else np.nan)":
  The result is reshaped afterwards.
"split reference: if split_dim.size != 1 or not (-x.ndim <= split_dim.item() <= x.ndim):":
  The rule rejects an axis that equals the rank.
