op: ScaledAdd
signatures: {T: [float16, float32, bfloat16]}
inputs: {x1: T, x2: T}
outputs: {y: T}
attrs: {alpha: {type: float, default: 1.0}}
aicore: [{socs: [ascend910b, ascend950]}]
shapes: y = broadcast(x1, x2)
reference: return x1.astype(np.float64) + alpha * x2.astype(np.float64)
cases: {bias: {inputs: {x1: [8, 64], x2: [64]}}}
