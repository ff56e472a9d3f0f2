"""The generated inference of this project's specs, compiled and run on their own cases."""

from dataclasses import replace

import yaml
from support import inference
from support.workspace import ROOT

from opgen.model.shape_inference import registered_call
from opgen.shapes.evaluator import ShapeError, evaluate
from opgen.spec.build import read_spec


def with_dtypes(definition, call):
    """A graph gives each tensor a dtype, although a case need not."""
    dtypes = {port.name: port.dtypes[0] for port in definition.ports}
    return call.with_each_tensor(lambda name, tensor: replace(tensor, dtype=tensor.dtype or dtypes[name]))


def test_the_cpp_agrees_with_the_rule_on_every_case(build_cache, tmp_path):
    texts = {path: path.read_text("utf-8") for path in sorted(ROOT.glob("specs/*.yaml"))}
    specs = {path: yaml.safe_load(text) for path, text in texts.items()}
    program = inference.build(build_cache, tmp_path, list(specs.values()))
    for path, text in texts.items():
        definition = read_spec(text, path, {})
        rule = definition.shapes
        assert definition.testing.cases, path
        for case in definition.testing.cases:
            call = with_dtypes(definition, registered_call(definition, case.call))
            try:
                expected = evaluate(rule, call)
            except ShapeError:
                expected = None
            lists = [output.name for output in rule.interface.outputs if output.arity.name == "DYNAMIC"]
            call = replace(call, output_counts={name: len((expected or {}).get(name) or [0]) for name in lists})
            if expected is not None:
                expected = evaluate(rule, call)
            assert program.answer(inference.Request(specs[path], call)).outputs == expected, (path.name, case.name)
