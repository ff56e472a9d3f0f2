"""Inputs that grow in one way. Each function gives the files of op `number` at a size, by their paths."""

import json
from itertools import cycle, islice, product

import yaml
from projects import DTYPES, EVERY_OUTPUT


def spec(number, **keys):
    """A small spec that gives every output, with some keys replaced."""
    usual = {
        "op": f"Op{number}",
        "brief": "Scales a tensor.",
        "signatures": {"T": ["float16", "float32"]},
        "inputs": {"x": "T"},
        "outputs": {"y": "T"},
        "aicore": [{"socs": ["ascend950"]}],
        "shapes": "y = x",
        "reference": "return x * 2",
        "cases": {"small": {"inputs": {"x": [2, 3]}}},
    }
    text = yaml.dump(usual | keys, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None)
    return {"opgen.yaml": EVERY_OUTPUT, f"specs/op{number}.yaml": text}


def rule_statements(number, size):
    steps = [f"n{step + 1} = n{step} + {number + 1}" for step in range(size)]
    return spec(number, shapes="\n".join(["n0 = rank(x)", *steps, f'assert n{size} > 0, "too small"', "y = x"]))


def cases(number, size):
    shapes = [[1 + case // 32, 1 + case % 32, 1 + number] for case in range(size)]
    return spec(number, cases={f"case{index}": {"inputs": {"x": shape}} for index, shape in enumerate(shapes)})


def signatures(number, size):
    rows = [list(row) for row in islice(product(DTYPES, repeat=4), size)]
    return spec(
        number,
        signatures={"A, B, C, D": rows},
        inputs={"x": "A", "weight": "B", "bias": "C"},
        outputs={"y": "D"},
        cases={"small": {"inputs": {"x": [2, 3], "weight": [3], "bias": [3]}}},
    )


def tensors(number, size):
    names = ["x", *(f"x{index}" for index in range(size))]
    return spec(number, inputs=dict.fromkeys(names, "T"), cases={"small": {"inputs": {name: [2] for name in names}}})


def attributes(number, size):
    return spec(number, attrs={f"attr{index}": {"type": "int", "default": index} for index in range(size)})


def prose(number, size):
    english = " ".join(f"Sentence {index} says what op {number} does to `x`." for index in range(size))
    chinese = "".join(f"第{index}句说明算子{number}的输入。" for index in range(size))
    text = {"en": english, "zh": chinese}
    return spec(number, brief=text, inputs={"x": {"dtype": "T", "doc": dict(text)}})


def code_around_region(number, size):
    functions = "".join(f"static int Tile{index}(int size) {{ return size / {index + 1}; }}\n" for index in range(size))
    code = f"namespace ops {{\n{functions}// opgen:begin\n// opgen:end\nOP_ADD(Op{number});\n}}\n"
    return spec(number, files={"def": f"../op_host/op{number}.cpp"}) | {f"op_host/op{number}.cpp": code}


def regions_in_one_file(_, size):
    texts = {}
    for number in range(size):
        texts |= spec(number, files={"def": "../op_host/ops.cpp"})
    regions = "".join(f"// opgen:begin Op{number}\n// opgen:end\nOP_ADD(Op{number});\n" for number in range(size))
    return texts | {"opgen.yaml": "version: 1\n", "op_host/ops.cpp": f"namespace ops {{\n{regions}}}\n"}


def text_around_readme_region(number, size):
    text = f"# Op{number}\n\n{paragraphs(size)}<!-- opgen:begin products -->\n<!-- opgen:end -->\n"
    return spec(number) | {f"generated/readme/op{number}/README.md": text}


def paragraphs(count):
    return "".join(
        f"## 第{index}节\n\n- 这一节说明`x`的约束。见[文档](docs/{index}.md)。\n\n" for index in range(count)
    )


def hand_written(number, other_files, inputs=("x",), statements=()):
    """An op's folder as in CANN's repos. Its def has float16 and float32 on ascend950."""
    lists = ".DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND})"
    body = [f'this->Input("{name}").ParamType(REQUIRED){lists};' for name in inputs]
    body += [f'this->Output("y").ParamType(REQUIRED){lists};', *statements, 'this->AICore().AddConfig("ascend950");']
    new_line = "\n        "
    code = f"""\
#include "register/op_def_registry.h"
namespace ops {{
class Op{number} : public OpDef {{
public:
    explicit Op{number}(const char* name) : OpDef(name)
    {{
        {new_line.join(body)}
    }}
}};
OP_ADD(Op{number});
}}
"""
    texts = {f"op_host/op{number}_def.cpp": code} | other_files
    return {f"math/op{number}/{name}": text for name, text in texts.items()}


def def_tensors(number, size):
    return hand_written(number, {}, inputs=[f"x{index}" for index in range(size)])


# Each of the op's other files ends with a mistake. Its finding shows that `lint` read that far.


def parameter_table(rows):
    lines = [f"| {name} | 输入 | 输入张量。 | {dtypes} | ND |\n" for name, dtypes in rows]
    header = (
        "## 参数说明\n\n| 参数名 | 输入/输出/属性 | 描述 | 数据类型 | 数据格式 |\n| --- | --- | --- | --- | --- |\n"
    )
    return header + "".join(lines) + "| y | 输出 | 输出张量。 | FLOAT16 | ND |\n"


def readme_text(number, size):
    return hand_written(number, {"README.md": paragraphs(size) + parameter_table([("x", "FLOAT16、FLOAT")])})


def readme_rows(number, size):
    names = [f"x{index}" for index in range(size)]
    table = parameter_table((name, "FLOAT16、FLOAT") for name in names)
    return hand_written(number, {"README.md": table}, inputs=names)


def dtypes_and_a_wrong_one(count):
    return [*islice(cycle(["float16", "float32"]), count), "int8"]


def csv_rows(number, size):
    rows = ["testcase_name,op_name,input_shapes,input_dtypes,attributes,output_shapes,output_dtypes\n"]
    for index, dtype in enumerate(dtypes_and_a_wrong_one(size)):
        tensor = f'"(({index + 1}, 16),)","(\'{dtype}\',)"'
        rows.append(f"case{index},op{number},{tensor},{{}},{tensor}\n")
    return hand_written(number, {f"tests/st/ttk_kernel_op{number}_st.csv": "".join(rows)})


def kernel_list_entries(number, size):
    kernels = []
    for index, dtype in enumerate(dtypes_and_a_wrong_one(size)):
        tensor = {"index": 0, "dtype": dtype, "format": "ND", "paramType": "required", "shape": [-2]}
        tensors = {"inputs": [{"name": "x"} | tensor], "outputs": [{"name": "y"} | tensor]}
        kernels.append({"bin_filename": f"Op{number}_{index}"} | tensors)
    text = json.dumps({"op_type": f"Op{number}", "op_list": kernels}, indent=2)
    return hand_written(number, {f"op_host/config/ascend950/op{number}_binary.json": text})


def prototype(op, inputs):
    macros = "".join(f"    .INPUT({name}, TensorType({{DT_FLOAT16, DT_FLOAT}}))\n" for name in inputs)
    comment = "".join(f" * @li {name}: A tensor of float16 or float32.\n" for name in inputs)
    output = "    .OUTPUT(y, TensorType({DT_FLOAT16}))\n"
    return f"/**\n * @par Inputs:\n{comment} */\nREG_OP({op})\n{macros}{output}    .OP_END_FACTORY_REG({op})\n"


def prototype_tensors(number, size):
    names = [f"x{index}" for index in range(size)]
    return hand_written(number, {f"op_graph/op{number}_proto.h": prototype(f"Op{number}", names)}, inputs=names)


def prototypes_in_header(number, size):
    ops = [*(f"Other{index}" for index in range(size)), f"Op{number}"]
    return hand_written(number, {f"op_graph/op{number}_proto.h": "\n".join(prototype(op, ["x"]) for op in ops)})


def cmake_commands(number, size):
    commands = [f'# Part {index}\nlist(APPEND SOURCES "part{index}.cpp")\n' for index in range(size)]
    commands.append('set(SUPPORT_COMPUTE_UNIT "ascend910b")\n')
    commands.append(f"add_modules_sources(OPTYPE op{number} ACLNNTYPE aclnn COMPUTE_UNIT ${{SUPPORT_COMPUTE_UNIT}})\n")
    return hand_written(number, {"CMakeLists.txt": "".join(commands)})


def findings(number, size):
    statements = [f'this->Attr("attr{index}").AttrType(REQUIRED).Int({index});' for index in range(size)]
    return hand_written(number, {}, statements=statements)


def unused_baseline_entries(number, size):
    file = f"math/op{number}/op_host/op{number}_def.cpp"
    entries = [{"file": file, "rule": "required-default", "message": f"finding {index}"} for index in range(size)]
    return hand_written(number, {}) | {"opgen-baseline.json": json.dumps({"version": 1, "findings": entries}, indent=2)}
