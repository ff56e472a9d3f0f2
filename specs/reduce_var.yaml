op: ReduceVar
header: |
  Follows the definition of ReduceVar by Huawei Technologies Co., Ltd., which is published
  under the CANN Open Software License Agreement Version 2.0.
brief: Computes the variance and the mean of a tensor over some of its axes.

signatures:
  dataType: [float16, float32, bfloat16]
  format: ND
defaults: {dtype: dataType, format: null, unknown_shape_format: format}
inputs:
  x: {doc: The values. A tensor of rank 0 counts as one element.}
outputs:
  var: {doc: "sum((x - mean)^2) / max(0, n - correction), for the n elements that are reduced."}
  mean: {doc: The mean. It is left unwritten unless is_mean_out is true.}
attrs:
  dim: {type: list_int, optional: true, doc: "The axes to reduce, without repeats. An empty list means all."}
  correction: {type: int, optional: true, implied_default: 1, doc: The number to subtract from n in the divisor.}
  keepdim: {type: bool, default: false, doc: Whether a reduced axis stays with extent 1.}
  is_mean_out: {type: bool, default: true, doc: Whether mean is written.}

aicore:
  - socs: [ascend950]
    config: {dynamic_format: null, need_check_support: null, precision_reduce: null, opFile.value: reduce_var_apt}
cpp: {tables: static}

shapes: |
  axes = [axis % max(rank(x), 1) for axis in dim]
  assert all(axes[i] not in axes[:i] for i in range(len(axes))), "dim names an axis twice"
  var = mean = reduce(x, dim if len(dim) > 0 else range(rank(x)), keepdim)

reference: |
  rank = max(x.ndim, 1)
  axes = tuple({axis % rank for axis in dim}) or tuple(range(rank))
  if len(axes) < len(dim) or not all(-rank <= axis < rank for axis in dim):
      raise ValueError(f"dim must name distinct axes of a tensor of rank {x.ndim}, but is {dim}")

  values = np.atleast_1d(x).astype(np.float64)
  n = np.prod([values.shape[axis] for axis in axes], dtype=np.float64)
  mean = values.sum(axes, keepdims=True) / n
  var = np.square(values - mean).sum(axes, keepdims=True) / (max(0.0, n - correction) if n else np.nan)

  shape = [1 if axis in axes else extent for axis, extent in enumerate(x.shape) if keepdim or axis not in axes]
  return var.reshape(shape), mean.reshape(shape) if is_mean_out else None

torch: |
  var, mean = torch.var_mean(x, dim or None, correction=correction, keepdim=keepdim)
  return var, mean if is_mean_out else None
tolerance: stat_rel_err

cases:
  rows:
    inputs: {x: [4, 16]}
    attrs: {dim: [1], correction: 1, keepdim: true}
  by_hand:
    inputs: {x: {value: [[1, 2], [3, 5]]}}
    attrs: {dim: [1], correction: 1}
    outputs: {var: {value: [0.5, 2]}, mean: {value: [1.5, 4]}}
  two_axes:
    inputs: {x: [2, 3, 4]}
    attrs: {dim: [0, 2]}
  unknown_rows:
    inputs: {x: [-1, 16]}
    attrs: {dim: [1]}
    outputs: {var: [-1], mean: [-1]}
  axis_twice:
    inputs: {x: [4, 16]}
    attrs: {dim: [1, -1]}
    fails: true
