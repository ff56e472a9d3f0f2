op: Softmax
brief:
  en: Turns scores into probabilities that sum to 1 along one axis.
  zh: 沿指定轴将分数归一化为概率，各概率之和为1。
formula: y_i = \frac{e^{x_i}}{\sum_j e^{x_j}}

signatures:
  T: [float16, float32, bfloat16]
inputs:
  x: {dtype: T, doc: {en: The scores., zh: 输入的分数。}}
outputs:
  y: {dtype: T, doc: {en: exp(x) / sum(exp(x))., zh: 归一化后的概率，shape与x一致。}}
attrs:
  axis:
    type: int
    default: -1
    doc: {en: The axis to sum over. A negative axis counts from the end., zh: 求和的轴，负数表示从最后一维倒数。}

aicore:
  - socs: [ascend910b, ascend950]

shapes: |
  assert -rank(x) <= axis < rank(x), "axis is out of range"
  y = x

reference: |
  if not -x.ndim <= axis < x.ndim:
      raise ValueError(f"a tensor of rank {x.ndim} has no axis {axis}")
  x = x.astype(np.float64)
  # Subtracting the largest score keeps exp from overflowing.
  powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
  return powers / powers.sum(axis, keepdims=True)

torch: |
  return torch.softmax(x, axis)
tolerance: stat_rel_err

cases:
  scores:
    inputs: {x: {shape: [2, 8, 64], range: [-5, 5]}}
  large_scores:
    inputs: {x: {value: [[1024, 0], [1024, 1]]}}
    attrs: {axis: 0}
    outputs: {y: {value: [[0.5, 0.26894142], [0.5, 0.73105858]]}}
  lowest_axis:
    inputs: {x: [4, 8]}
    attrs: {axis: -2}
  unknown_rows:
    inputs: {x: [-1, 64]}
    outputs: {y: [-1, 64]}
  wrong_axis:
    inputs: {x: [4, 64]}
    attrs: {axis: 2}
    fails: true
