"""Each construct that the C++ reader evaluates, against what g++ makes of it, and those that it refuses."""

import random
import re

import pytest
from support.meaning import json_lines, meaning
from support.workspace import BODY, ROOT, TENSORS, cpp_def

from opgen.base.catalog import ERRORS

PAIR = "{ge::DT_INT8, ge::DT_BOOL}"
VECTOR = "std::vector<ge::DataType>"

# What stands before the class, and statements in its constructor that give `x` its dtypes or add attributes.
CONSTRUCTS = {
    "named_vector": (f"static const {VECTOR} types = {PAIR};", 'Input("x").DataType(types);'),
    "vector_named_like_a_format": (
        "static const std::vector<ge::Format> FORMAT_ND = {ge::FORMAT_NCHW, ge::FORMAT_ND};",
        f'Input("x").DataType({PAIR}).Format(FORMAT_ND);',
    ),
    "braced_fill": ("constexpr size_t n = 3;", f'{VECTOR} v{{n, ge::DT_INT8}}; Input("x").DataType(v);'),
    "fill_from_a_size": (f"{VECTOR} a = {PAIR}; {VECTOR} b(a.size(), ge::DT_INT4);", 'Input("x").DataType(b);'),
    "array_range": (
        f"const ge::DataType all[] = {PAIR};",
        f'Input("x").DataType({VECTOR}(std::begin(all), std::end(all)));',
    ),
    "std_array": (
        f"constexpr std::array<ge::DataType, 2> all = {PAIR};",
        'Input("x").DataType({all.begin(), all.end()});',
    ),
    "using": ("using namespace ge; using Types = std::vector<DataType>;", 'Input("x").DataType(Types{DT_INT8});'),
    "helper": (
        f"{VECTOR} Twice({VECTOR} v) {{ auto c = v; v.insert(v.end(), c.begin(), c.end()); return v; }}",
        f'Input("x").DataType(Twice({PAIR}));',
    ),
    "reference_parameter": (
        'void Add(ops::OpDef& op, const char* name = "x") { op.Input(name).DataType({ge::DT_INT8}); }',
        'Add(*this); Add(*this, "w");',
    ),
    "template": (
        "template <typename T, int N> std::vector<T> Many(T item) { return std::vector<T>(N, item); }",
        'Input("x").DataType(Many<ge::DataType, 3>(ge::DT_INT8));',
    ),
    "macros": (
        "#define ONE ge::DT_INT8\n#define DECLARE(n, ...) Input(#n).DataType({__VA_ARGS__})\n#define DT(t) ge::DT_##t",
        "DECLARE(x, ONE,\n DT(BOOL));",
    ),
    "conditional_compilation": ("#define LEVEL 2", '#if LEVEL > 1\nAttr("a").Int(1);\n#else\nAttr("b");\n#endif'),
    "undefined_macro": (
        "#define OLD 1\n#undef OLD\n#define NEW 2",
        '#ifdef OLD\nAttr("a");\n#elif defined(NEW) && NEW == 2\nAttr("b");\n#else\n#error none\n#endif',
    ),
    "lambda": (
        "",
        'int n = 1; auto add = [this, n](const char* s) { Attr(s).Int(n); }; n = 2; add("a");'
        '[&] { n++; }(); Attr("b").Int(n);',
    ),
    "loops": (
        "",
        f"""{VECTOR} v;
        for (auto t : {PAIR}) {{ for (int i = 0; i < 4; ++i) {{ if (i % 2) continue; v.push_back(t); }} }}
        while (v.size() > 3) v.pop_back();
        Input("x").DataType(v);""",
    ),
    "switch": (
        "int Bits(ge::DataType t) { switch (t) {"
        "case ge::DT_BOOL: case ge::DT_INT8: return 8; default: break; } return 0; }",
        'Attr("a").ListInt({Bits(ge::DT_BOOL), Bits(ge::DT_FLOAT)});',
    ),
    "map": (
        f'const std::map<std::string, {VECTOR}> byChip = {{{{"mc62", {PAIR}}}, {{"kirinx90", {{ge::DT_INT4}}}}}};',
        """for (const auto& [soc, types] : byChip) {
            OpAICoreConfig c(soc.c_str()); c.Input("x").DataType(types); AICore().AddConfig(soc.c_str(), c);
        }""",
    ),
    "struct": (
        'struct Row { const char* name; ge::DataType type; int version = 2; };const Row rows[] = {{"x", ge::DT_INT8}};',
        "for (const Row& row : rows) Input(row.name).DataType({row.type}).Version(row.version);",
    ),
    "globals_start_before_the_constructor": ("int n = 1; const int FIRST = n;", 'n = 5; Attr("a").Int(FIRST + n);'),
    "array_length": ("const int sizes[] = {1, 2, 3};", 'Attr("a").Int(sizeof(sizes) / sizeof(sizes[0]));'),
    "mixed_branches": ("", 'Attr("a").Float((true ? 1 : 2.5f) / 2);'),
    "move": ("", f'{VECTOR} v = {PAIR}; Input("x").DataType(std::move(v));'),
    "enum": ("enum class Mode { A = 3, B };", 'Attr("a").Int(static_cast<int64_t>(Mode::B));'),
    "config_changed_between_calls": (
        "",
        """OpAICoreConfig c; c.DynamicFormatFlag(true); AICore().AddConfig("mc62", c);
        OpAICoreConfig d = c; c.ExtendCfgInfo("opFile.value", "a" "b"); AICore().AddConfig("kirinx90", c);
        AICore().AddConfig("ascend950", d);""",
    ),
    "defaults": (
        "constexpr float EPS = 1e-5f;",
        """Attr("a").Int(ge::DT_INT32); Attr("b").Int(INT64_MAX); Attr("c").Float(EPS * 2); Attr("d").Int(-7 / 2);
        Attr("e").Float(-std::numeric_limits<float>::infinity()); Attr("f").Int(1U << 31); Attr("g").String(R"(\\n)");
        Attr("h").Int(0x10 + 010); Attr("i").Bool(2 > 1 ? 0 : 1); Attr("j").Int(0U - 1);""",
    ),
}


def test_constructs_are_read_as_gcc_reads_them(ws, compiled):
    paths = []
    for name, (before, body) in CONSTRUCTS.items():
        code = cpp_def(body + '\nAICore().AddConfig("ascend910b");', before=before).replace("Scale", f"Op_{name}")
        include, _, rest = code.partition("\n")
        rest = rest.replace("namespace ops {", "using namespace ::ops; namespace {")  # so that all fit in one program
        paths.append(
            ws.write(f"{name}.cpp", f"#include <array>\n#include <limits>\n{include}\nnamespace {name}_ {{\n{rest}}}")
        )
    for path, expected in zip(paths, compiled(*paths), strict=True):
        assert meaning(json_lines(ws.run("show", "--json", path, status=None).stdout)) == [expected]


def test_members_bases_and_a_constructor_outside_its_class(ws):
    path = ws.write(
        "a.cpp",
        """
        namespace ops {
        struct Base : OpDef {
            Base(const char* name, int n) : OpDef(name) { Attr("n").Int(n); }
            void Chip() { AICore().AddConfig(soc); }
            const char* soc = "mc62";
        };
        class Impl : public Base { public: explicit Impl(const char* name); };
        Impl::Impl(const char* name) : Base(name, 4) { Chip(); }
        using Scale = Impl;
        OP_ADD(Scale);
        }""",
    )
    registration = ws.show(path)
    assert (registration["op"], registration["attrs"][0]["default"], *registration["socs"]) == ("Scale", 4, "mc62")


def test_a_config_registered_outside_the_class(ws):
    after = """
        static ops::OpAICoreConfig Small() { ops::OpAICoreConfig c; c.DynamicFormatFlag(false); return c; }
        REGISTER_OP_AICORE_CONFIG(Scale, mc62, Small);
        REGISTER_OP_AICORE_CONFIG(Other, kirinx90, Small);"""
    socs = ws.show(ws.write("a.cpp", cpp_def(BODY, after=after)))["socs"]
    assert (set(socs), socs["mc62"]["config"]) == ({"ascend910b", "mc62"}, {"dynamicFormat.flag": "false"})


def test_headers_are_found_beside_the_file_and_in_include_folders(ws):
    ws.write("op/near.h", '#pragma once\n#include "common/far.h"\n')
    ws.write("inc/common/far.h", f"#ifndef FAR_H\n#define FAR_H\nconst {VECTOR} FAR = {PAIR};\n#endif\n")
    path = ws.write("op/a.cpp", cpp_def('Input("x").DataType(FAR);', before='#include "near.h"\n#include "near.h"'))
    assert ws.show(path, "-I", "inc")["inputs"][0]["dtype"] == ["int8", "bool"]
    [finding] = ws.findings("lint", path)
    assert "did not find common/far.h; pass the folder with -I" in finding["hint"]


def test_a_def_as_people_save_it(ws):
    clean = cpp_def(BODY)
    saved = "\ufeff// 均值\n" + clean.replace("    explicit", "\xa0\xa0explicit") + "// "
    path = ws.write("saved.cpp", saved.replace("\n", "\r\n").encode() + "均值".encode("gbk"))
    assert meaning(ws.show(path)) == meaning(ws.show(ws.write("clean.cpp", clean)))


@pytest.mark.parametrize(
    "statement",
    [
        'Input("w").DataType(FromElsewhere());',
        'Input("w").DataType({ge::DT_FLOAT32});',
        'Input("w").Dataype({ge::DT_FLOAT});',
        'if (std::getenv("FAST")) Attr("a");',
        'Attr("a").Int(rand());',
        'int n; Attr("a").Int(n);',
        'Attr("a").Int(1 / 0);',
        'std::vector<int> v; Attr("a").Int(v[0]);',
        'std::vector<int64_t> v{1}; auto w = std::move(v); Attr("a").ListInt(v);',
        'auto next = [n = 0]() mutable { return ++n; }; Attr("a").Int(next());',
        'struct Late { OpDef& op; ~Late() { op.Attr("a"); } }; Late late{*this};',
        "SOME_MACRO;",
        "std::map<int, int, std::greater<int>> descending;",
        "std::tuple<int, int, std::wstring> row{1, 2, {}};",
        "std::vector<int> v{1}; *std::back_inserter(v) = 2;",
        "std::vector<std::vector<int>> v; v.insert(v.end(), {3});",
        'int n = 0; Attr("a").ListInt({n, ++n});',
        'Attr("a").Int(std::size("abc"));',
        'enum { BIG = 0x80000000 }; Attr("a").Int(BIG + 0);',
        "int n = 0; decltype(auto) same = (n);",
        "int n = 0; using Link = int&; Link same = n;",
        "int n = 0; typedef int& Link; Link same = n;",
        "int n = 0; std::pair<int&, int> both{n, 1};",
        "goto end;",
        'Attr("a").Int(1',
    ],
)
def test_what_cannot_be_evaluated_is_refused_at_its_line(ws, statement):
    [finding] = ws.findings("lint", ws.write("a.cpp", cpp_def(BODY + statement)))
    assert (finding["rule"], finding["source"]) == ("unsupported-cpp", statement)


def test_a_virtual_call_is_refused(ws):
    """C++ calls the override here. Without the refusal, opgen would register the base's 1."""
    before = """
        struct Base { virtual int Size() { return 1; } int Get() { return Size(); } };
        struct Derived : Base { int Size() override { return 2; } };"""
    [finding] = ws.findings("lint", ws.write("a.cpp", cpp_def(BODY + 'Derived d; Attr("a").Int(d.Get());', before)))
    assert (finding["rule"], finding["message"]) == ("unsupported-cpp", "opgen cannot evaluate a virtual call")


def test_a_specialisation_is_not_passed_over(ws):
    before = "template <int N> int Pick() { return 1; }\ntemplate <> int Pick<2>() { return 2; }"
    assert ws.rules("lint", ws.write("a.cpp", cpp_def('Attr("a").Int(Pick<2>());', before))) == ["unsupported-cpp"]


def test_a_branch_that_is_not_taken_counts_towards_the_step_limit(ws):
    body = f"for (int i = 0; i < 1000; ++i) true ? 1 : int{{({'1, ' * 100}2)}};"
    assert ws.rules("lint", ws.write("a.cpp", cpp_def(BODY + body))) == ["limit-exceeded"]


def test_code_that_depends_on_a_build_flag_is_not_guessed(ws):
    assert ws.rules("lint", ws.write("a.cpp", cpp_def(f'{BODY}#ifdef FAST\nAttr("a");\n#endif'))) == ["unsupported-cpp"]


def test_the_refusal_of_such_code_names_the_macro(ws):
    [finding] = ws.findings("lint", ws.write("a.cpp", cpp_def(f'{BODY}#ifdef FAST\nAttr("a");\n#endif')))
    assert "-D FAST" in finding["hint"]


def test_code_that_the_op_does_not_use_is_not_in_the_way(ws):
    before = "static int Tiling(gert::TilingContext* c) { try { return c->Run<4>(); } catch (...) { throw; } }"
    path = ws.write("a.cpp", cpp_def(BODY + "AICore().SetTiling(Tiling);", before=before))
    assert ws.show(path)["callbacks"] == ["tiling"]


def test_a_finding_points_at_the_call(ws):
    path = ws.write("a.cpp", cpp_def(BODY + TENSORS.replace('"x"', '"w"').split(",")[0] + "});"))
    [finding] = ws.findings("lint", path)
    assert (finding["rule"], finding["source"][finding["column"] - 1 :]) == (
        "unequal-lengths",
        "DataType({ge::DT_FLOAT16});",
    )


def test_a_damaged_def_is_read_or_reported(ws):
    rng = random.Random(0)
    samples = [cpp_def(BODY + body, before=before) for before, body in CONSTRUCTS.values()]
    samples.append((ROOT / "generated/op_host/dynamic_stitch_def.cpp").read_text())
    for _ in range(300):
        pieces = re.findall(r"\w+|\s+|.", rng.choice(samples))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(pieces))
            pieces[at : at + rng.randint(0, 3)] = rng.sample(pieces, rng.randint(0, 2))
        result = ws.run("import", "--force", ws.write("a_def.cpp", "".join(pieces)), status=None)
        assert (result.exit_code == 1) == ("error[" in result.stderr)


def test_recorded_probes(ws, reference_data):
    """What CANN built is read as it registered it, and what it broke on gets a finding of the right weight."""
    probes = json_lines((reference_data / "recorded/probes.jsonl").read_text())
    assert probes
    for probe in probes:
        path = ws.write(f"{probe['name']}.cpp", probe["source"])
        rules = set(ws.rules("lint", path))
        assert "unsupported-cpp" not in rules, path
        if "registration" in probe:
            assert meaning(json_lines(ws.run("show", "--json", path, status=None).stdout)) == [
                meaning(probe["registration"])
            ]
        elif probe["verdict"] == "error_with_aclnn":
            assert rules & ERRORS or any(rule.startswith("aclnn-") for rule in rules), path
        else:
            assert rules & ERRORS, path
