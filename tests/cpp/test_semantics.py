"""Rules of C++ that a reader which only follows values could miss. Each is read as g++ reads it, or is refused."""

from pathlib import Path

import pytest
from support.snippets import definition_of, gcc_results, reader_result
from support.workspace import cpp_def

from opgen.base.findings import OpgenError
from opgen.cpp.read import read_defs


def run(body, before=""):
    return f"{before}\nV run() {{ {body} }}"


def overloads(first, second):
    return f"int f({first}) {{ return 1; }} int f({second}) {{ return 2; }}"


def counter(parameters):
    return f"template <class T> int f({parameters}) {{ static int n; return ++n; }}"


FAILING_REGISTRAR = "struct Registrar { Registrar() { names.push_back(rand()); } }; static Registrar registrar;"

READ = {
    # Overloads
    "literal_prefers_bool": run('return {f("a"), f(std::string("a"))};', overloads("bool", "std::string")),
    "two_kinds_of_string": run(
        'std::string s = "a"; return {f("a"), f(s), f(s.c_str())};', overloads("const char*", "const std::string&")
    ),
    "exact_match": run("return {f(1), f(1L)};", overloads("int", "long")),
    "one_better_argument": run("return {f(1, 1)};", overloads("int, long", "double, double")),
    "defaults_are_not_ranked": run("return {f(1)};", overloads("long, int = 0, int = 0", "int")),
    "reference_needs_a_variable": run("return {f(1)};", overloads("int&", "long")),
    "shared_reference": run("V v; return {f(v, 1), f(v, 1.0)};", overloads("V&, int", "V&, double")),
    "lists_of_enums": run(
        "return {f({ge::DT_INT8, ge::DT_INT8, ge::DT_BOOL}), f({ge::FORMAT_ND, ge::FORMAT_NCHW, ge::FORMAT_ND})};",
        overloads("std::vector<ge::DataType>", "std::vector<ge::Format>"),
    ),
    "only_the_chosen_default_runs": run("f(1); return {n};", "int n = 0;" + overloads("int", "long, int = ++n")),
    "template_or_function": run(
        "return {f(1), f<long>(1L)};", "template <class T> int f(T) { return 1; } int f(long) { return 2; }"
    ),
    "prototypes": run("return {f(1), f(1L)};", "int f(int32_t); int f(int64_t, int = 5);")
    + "int f(int) { return 1; } int f(long, int n) { return n; }",
    "later_overload": run("return {f(1)};", "int f(long) { return 1; }") + "int f(int) { return 2; }",
    "two_namespaces": run(
        "return {f(1), f(1L)};",
        "namespace a { int f(long) { return 1; } } namespace b { int f(int) { return 2; } }"
        "using namespace a; using namespace b;",
    ),
    "using_declarations": run(
        "return {f(1), f(1L), a::f(1)};",
        "namespace a { int f(long); } int f(int) { return 2; } using a::f; int a::f(long) { return 1; }",
    ),
    "namespace_of_the_argument": run(
        "return {f(a::X)};", "namespace a { enum E { X }; int f(E) { return 1; } } int f(int) { return 2; }"
    ),
    "constructors": run(
        'S a, b(1), c("x"); return {a.n, b.n, c.n};',
        "struct S { int n = 7; S() = default; S(int) : n(1) {} S(const char*) : n(2) {} };",
    ),
    # Static variables and templates
    "static_in_a_template": run(
        "return {f<1>(), f<2>(), f<1>()};", "template <int N> int f() { static int n = N * 10; return ++n; }"
    ),
    "static_by_deduced_type": run(
        "return {f(1), f(1L), f(2)};", "template <class T> int f(T) { static int n; return ++n; }"
    ),
    "static_in_a_generic_lambda": run(
        "auto f = [](auto) { static int n = 0; return ++n; }; return {f(1), f(1.0), f(1)};"
    ),
    "static_is_not_captured": run("static int n = 1; auto f = [=] { return n; }; n = 2; return {f()};"),
    "type_of_a_template_value": run("return {f<1>()};", "template <unsigned N> long f() { return N - 2; }"),
    "deduced_pointee": run(
        "uint8_t a[] = {200}; return {f(a), f(&a[0])};", "template <class T> int f(T* p) { T x = *p + 100; return x; }"
    ),
    # Global objects
    "global_constructor": run("return v;", "V v; struct Init { Init() { v.push_back(4); } }; static Init init;"),
    "constructor_outside_its_class": run(
        "return v;", "V v; struct Init { Init(); }; Init::Init() { v.push_back(4); } using Alias = Init; Alias init;"
    ),
    "field_initialiser": run("return {n};", "int n = 0; struct Init { int first = ++n; } init;"),
    "registry_function": run(
        "return All();", "V& All() { static V v; return v; } bool b = (All().push_back(1), true);"
    ),
    "static_member": run("return {S::n};", "struct S { static inline int n = 0; S() { ++n; } }; S a, b;"),
    "pointer_to_const": run(
        "return {(int64_t)strlen(s)};", 'const char* s = "a"; int f() { s = "abc"; return 0; } int n = f();'
    ),
    "change_through_a_global_reference": run("return {n};", "int n = 0; int* const p = &n; const int k = ++*p;"),
    "unrelated_registration": run("return {n};", "int n = 1; V names;" + FAILING_REGISTRAR),
    # Operators and bit-fields that the op does not use
    "unrelated_operators": run(
        "return {A + 1, ge::DT_INT8 == ge::DT_INT8, 1 << 2, V{1} == V{1}};",
        """enum E { A }; enum F { B }; struct Shape { unsigned rank : 3; };
        int operator+(F, int) { return 9; } bool operator==(const Shape&, const Shape&) { return false; }
        template <class T> Shape& operator<<(Shape& shape, const T&) { return shape; }""",
    ),
    # Names
    "lambda_before_a_shadow": run("int n = 1; { auto f = [&] { return n; }; int n = 2; return {f(), n}; }"),
    "later_class": "struct S { int n = 1; }; namespace a { int f() { return S{}.n; } struct S { int n = 2; }; }"
    + run("return {a::f()};"),
    "later_using": """const int N = 1; namespace b { namespace a { const int N = 2; }
        int f() { return N; } using namespace a; }"""
    + run("return {b::f()};"),
    "using_is_not_the_closest": """namespace a { const int N = 1; }
        namespace b { const int N = 2; int f() { using namespace a; return N; } }"""
    + run("return {b::f()};"),
    "inherited_static": run(
        "return {D::f()};",
        "const int N = 1; struct B { static const int N = 2; }; struct D : B { static int f() { return N; } };",
    ),
    "local_class": run("struct S { int n = 2; } s; return {s.n};", "struct S { int n = 1; };"),
    "inline_namespace": "const int N = 1; namespace a { inline namespace b { const int N = 2; } int f() { return N; } }"
    + run("return {a::f()};"),
    # Arrays and pointers
    "auto_points_at_an_array": run(
        "int a[] = {1}; auto p = a; p[0] = 2; auto [copy] = a; a[0]++; return {a[0], copy};"
    ),
    "array_by_value": run("int a[] = {1}; f(a); return {a[0]};", "template <class T> void f(T p) { p[0] = 2; }"),
    "std_array_is_copied": run("std::array<int, 1> a{1}; auto b = a; b[0] = 2; return {a[0]};"),
    "pointer_is_reassigned": run("int a[] = {1}, b[] = {1}; int* p = a; p = b; *p = 3; return {a[0], b[0]};"),
    "bits": run(
        """std::vector<bool> v{true}; auto a = v[0]; int n = a; const bool& b = v[0];
        for (auto&& bit : v) bit = false;
        return {n, b, v[0]};"""
    ),
    "cast_to_a_reference": run("int n = -1; return {static_cast<const unsigned&>(n)};"),
    "literals_by_address": run(
        """const char* s = "a"; std::map<const char*, int> m{{"a", 1}};
        return {s == "a", s == "b", m.at(s), std::string("a") == s};"""
    ),
    "reference_in_braces": run(
        "int n = 1; int& r{n}; struct S { int& r; S(int& x) : r{x} {} }; S s(r); s.r = 2; return {n};"
    ),
    # Objects and containers
    "assignment_keeps_references": run(
        "O o{{1}, {{1}}}, p{{2}, {{3}}}; int& a = o.i.a; int& b = o.all[0].a; o = p; return {a, b};",
        "struct I { int a; }; struct O { I i; I all[1]; };",
    ),
    "member_of_a_base": run(
        "D d; B* p = &d; return {p->f(), d.B::f(), static_cast<B&>(d).f(), d.f()};",
        "struct B { int f() { return 1; } }; struct D : B { int f() { return 2; } };",
    ),
    "explicit_constructor": run(
        "S a = 1, b(1); return {a.n, b.n, static_cast<S>(1).n};",
        "struct S { int n; explicit S(int) : n(1) {} S(long) : n(2) {} };",
    ),
    "each_item_is_constructed_once": run(
        "std::vector<S> v(2); v.resize(3); std::map<int, S> m; m[1]; m[1]; return {n, v[1].a, v[2].a};",
        "int n = 0; struct S { int a = ++n; };",
    ),
    "deduced_copy": run("std::vector v{V{1, 2}}; return v;"),
    "enumerator_inside_its_enum": run("enum E { A = 1u, B = A - 2 > 0 }; return {B};"),
    # The type of ?:
    "branch_with_a_temporary": run("V v{1}; const V& r = true ? v : V{}; v[0] = 2; return r;"),
    "branch_with_a_call": run(
        "return {true ? -1 : f(), true ? -1 : g(1u)};", "unsigned f(); auto g = [](auto n) { return n; };"
    )
    + "unsigned f() { return 0; }",
    "branch_with_a_subscript": run("std::map<int, unsigned> m; return {true ? -1 : m[0], (int64_t)m.size()};"),
    "branch_with_an_assignment": run("unsigned n = 0; return {true ? -1 : (n = 2), true ? -1 : n++, n};"),
    "branch_that_divides_by_zero": run("unsigned n = 0; return {n ? 1 / n : -1};"),
    "branch_with_an_enumerator": run("enum E { A }; return {(true ? A : 1u) - 1};"),
    "recursion": run("return {f(4)};", "int f(int n) { return n < 2 ? 1 : n * f(n - 1); }"),
    "branch_with_a_call_is_a_copy": run(
        """int n = 1; V v{1}; std::string s = "a"; S o{1};
        const int& a = true ? n : f(); const V& b = true ? v : g(); const auto& c = true ? s : std::to_string(1);
        const S& d = true ? o : S{}; const int& e = true ? n : (f()); const int& h = true ? n : n++;
        n = v[0] = o.n = 2; s = "abc"; return {a, b[0], (int64_t)c.size(), d.n, e, h};""",
        "int f() { return 0; } V g() { return {}; } struct S { int n; };",
    ),
    "branch_with_a_reference": run(
        """int n = 1; std::vector<int> v{1}; const int& a = true ? n : f(); const int& b = true ? n : v.at(0);
        const int& c = true ? n : g(); n = 2; return {a, b, c};""",
        "int m; int& f() { return m; } int&& g() { return std::move(m); }",
    ),
    "branch_with_a_bit": run(
        """std::vector<bool> v{true}; bool b = true; const bool& r = true ? b : v[0];
        const bool& s = true ? b : v.back(); b = false; return {r, s};"""
    ),
    "branch_with_a_constant": run("E e = A; const E& r = true ? e : B; e = B; return {r};", "enum E { A, B };"),
    "branch_with_an_array": run("int a[] = {1}; int* p = true ? a : nullptr; *p = 2; return {a[0]};"),
    "branch_with_the_end": run(
        """std::map<int, ge::DataType> m; auto it = m.find(1); std::vector<unsigned> v; auto at = v.end();
        return {it != m.end() ? it->second : ge::DT_INT8, false ? *at : -1};"""
    ),
    # long long, char and const
    "long_long_has_its_own_statics": run(
        "return {f(1L), f(1LL), f(int64_t{1}), f(1L + 1LL), f(1UL), f(1ULL), f(1UL + 1LL), f(LLONG_MAX)};",
        "template <class T> int f(T) { static int n; return ++n; }",
    ),
    "long_long_overload": run("return {f(1L), f(1LL)};", overloads("long", "long long")),
    "long_long_is_copied": run("long long n = 1; const long& r = n; n = 2; return {r, -1LL < 1UL, 1LL << 40};"),
    "ascii_char": run("char c = 127; return {c, c + 1};"),
    "entry_is_copied": run(
        """std::map<int, int> m{{1, 1}}; const std::pair<int, int>& a = *m.find(1);
        const std::pair<const int, int>& b = *m.find(1); const auto& c = *m.find(1); m[1] = 2;
        std::pair<int, int> p{b}; const std::pair<const int, int>& d = p; const std::pair<int, int>& e = p;
        p.second = 3; return {a.second, b.second, c.second, d.second, e.second};"""
    ),
    "const_alias": run("C v{1}; T n = 2; return {v[0], n};", "using C = const V; typedef const int T;"),
    "forwarding": run(
        "int n = 1; f(n); return {n};",
        "void g(int& n) { ++n; } template <class T> void f(T&& x) { T&& y = x; ++y; g(std::forward<T>(x)); }",
    ),
    # Standard functions
    "own_function_hides_the_standard_one": run(
        "return {max(1L, 2L)};", "using namespace std; int max(int, int) { return 9; }"
    ),
    "own_function_fits_exactly": run("return {max(1, 2)};", "int max(int, int) { return 9; } using std::max;"),
    # std::function
    "function_converts": run(
        """std::function<uint8_t(int)> f = [](int n) { return n; };
        std::function<long(uint8_t)> g = [](long n) { return n; };
        std::function<void(V)> h = [](const V&) {}; h({1}); return {f(300), g(300)};"""
    ),
}

# The snippet, and words from the message.
REFUSED = {
    "promotion": (run("short n = 1; return {f(n)};", overloads("int", "long")), "which overload"),
    "char": (run("char c = 1; return {f(c)};", overloads("signed char", "int")), "which overload"),
    "const_variable": (run("const int n = 1; return {f(n)};", overloads("int&", "long")), "which overload"),
    "ellipsis": (run("enum class E { A }; return {f(E::A)};", overloads("int", "...")), "which overload"),
    "body_elsewhere": (run("return {f(1)};", "int f(int); int f(long) { return 2; }"), "the body of"),
    "constructor_elsewhere": (run("S s; return {s.n};", "struct S { S(); int n = 1; };"), "the body of"),
    "overloads_of_a_base": (
        run("return {D{}.f(1)};", "struct B { int f(int); }; struct D : B { using B::f; int f(long) { return 2; } };"),
        "which overload",
    ),
    "list_constructor": (
        run("return {S{1}.n};", "struct S { int n = 0; S(int) {} S(std::initializer_list<int>) : n(1) {} };"),
        "initializer_list",
    ),
    "copy_constructor": (
        run("S a; S b = a; return {b.n};", "struct S { int n = 0; S() {} S(const S&) : n(1) {} };"),
        "copy constructor",
    ),
    "virtual_outside_its_class": (
        run(
            "return {D{}.g()};",
            "struct B { virtual int f(); int g() { return f(); } }; int B::f() { return 1; }"
            "struct D : B { int f() { return 2; } };",
        ),
        "virtual",
    ),
    "overridden_twice": (
        run(
            "return {C{}.g()};",
            "struct A { virtual int f() = 0; }; struct B : A { int f() { return 1; }"
            "int g() { return f(); } }; struct C : B { int f() { return 2; } };",
        ),
        "virtual",
    ),
    "static_for_each_lambda": (
        run("return {f([] {}), f([] {})};", "template <class T> int f(T) { static int n; return ++n; }"),
        "static variable",
    ),
    "changed_by_unknown_code": (run("return names;", "V names;" + FAILING_REGISTRAR), "'rand'"),
    "changed_behind_a_reference": (run("return r;", "V names; const V& r = names;" + FAILING_REGISTRAR), "'rand'"),
    "before_main": (run("return {n};", "int n; __attribute__((constructor)) void f() { n = 1; }"), "before main"),
    "bit_field": (run("S s{}; s.n = 9; return {s.n};", "struct S { unsigned n : 3; };"), "bit-field"),
    "binary_operator": (run("return {A + A};", "enum E { A }; int operator+(E, E) { return 9; }"), "operator+"),
    "unary_operator": (run("return {~A};", "enum E { A }; int operator~(E) { return 9; }"), "operator~"),
    "operator_template": (
        run("return {A * 2};", "enum E { A }; template <class T> int operator*(T, int) { return 9; }"),
        "operator*",
    ),
    "order_of_a_map": (
        run("std::set<E> s{A, B}; return {};", "enum E { A, B }; bool operator<(E a, E b) { return +a > +b; }"),
        "operator<",
    ),
    "nested_label": (run("switch (2) { case 1: { case 2: return {2}; } default: return {9}; }"), "case label"),
    "growing_set": (
        run("std::set<int> s{1, 3}; for (int n : s) s.insert(2); return {};"),
        "the set that it iterates over",
    ),
    "moved_object": (run("struct S { V v; }; S a{{1}}; S b = std::move(a); return a.v;"), "no value"),
    "pointer_cast": (run("int n = -1; void* p = &n; return {*(unsigned*)p};"), "cannot cast"),
    "pointer_to_an_overload": (
        run("return {call(f)};", overloads("int", "long") + "int call(int (*g)(long)) { return g(3); }"),
        "function pointer",
    ),
    "order_of_arguments": (run("int n = 0; auto f = [&] { return ++n; }; return V(f(), f());"), "order of evaluation"),
    "order_of_operands": (
        run("V v; auto f = [&] { v.push_back(1); return 0; }; return {(int64_t)v.size() + f()};"),
        "order of evaluation",
    ),
    "local_extern": (run("extern int n; n = 2; return {f()};", "int n; int f() { return n; }"), "extern"),
    "bit_is_assigned": (run("std::vector<bool> v{true}; auto b = v[0]; b = false; return {v[0]};"), "vector<bool>"),
    "bit_changes": (run("std::vector<bool> v{true}; auto b = v[0]; v[0] = false; return {b};"), "vector<bool>"),
    "unknown_branch": (run("return {true ? -1 : Elsewhere()};"), "branch of ?:"),
    "unknown_branch_of_an_enumerator": (
        run("enum E { A }; return {(true ? A : sizeof(int)) - 1 > 0};"),
        "branch of ?:",
    ),
    "unknown_branch_of_a_variable": (run("V v; const V& r = true ? v : Elsewhere(); return r;"), "branch of ?:"),
    "number_of_an_end_marker": (run("return {ge::DT_MAX - 1};"), "version of CANN"),
    "long_double": (run("return {0.1L == 0.1};"), "long double"),
    "sign_of_char": (run("char c = 100; c += 100; return {c};"), "depends on the machine"),
    "limit_of_char": (run("return {std::numeric_limits<char>::max()};"), "numeric_limits<char>"),
    "static_for_const": (run("return {f<int>(), f<const int>()};", counter("")), "static variable"),
    "static_for_a_const_alias": (
        run("using C = const int; return {f<int>(), f<C>()};", counter("")),
        "static variable",
    ),
    "static_for_deduced_const": (run("int a; const int b = 1; return {f(a), f(b)};", counter("T&")), "static variable"),
    "static_for_auto_const": (
        run("auto f = [](auto&) { static int n; return ++n; }; int a; const int b = 1; return {f(a), f(b)};"),
        "static variable",
    ),
    "const_item_by_alias": (run("using C = const int; std::pair<C, int> p; return {};"), "is const"),
    "const_pointer_overload": (
        run("int n; return {f(&n)};", "int f(int*); int f(const int*) { return 2; }"),
        "which overload",
    ),
    "const_method": (run("return {S{}.f()};", "struct S { int f(); int f() const { return 2; } };"), "which overload"),
    "deduced_reference": (
        run("int n = 1; f(n); return {n};", "template <class T> void f(T&& x) { T y = x; y = 2; }"),
        "is a reference",
    ),
    "deduced_reference_by_alias": (
        run("int n = 1; f(n); return {n};", "template <class T> void f(T&& x) { using U = T; U y = x; y = 2; }"),
        "is a reference",
    ),
    "using_a_standard_function": (
        run("return {max(1L, 2L)};", "using std::max; int max(int, int) { return 9; }"),
        "or std::max",
    ),
    "standard_function_of_the_argument": (
        run(
            "V v{1}; return {count(v.begin(), v.end(), 1)};",
            "template <class A, class B> long count(A, B, long) { return 9; }",
        ),
        "or std::count",
    ),
    "own_function_of_the_argument": (
        run("return {max(a::X, a::X)};", "using std::max; namespace a { enum E { X }; int max(E, E) { return 9; } }"),
        "or std::max",
    ),
    "addresses": (run('std::string s = "a"; return {s.c_str() == "a"};'), "const char*"),
    "addresses_of_arrays": (run("int a[] = {1}, b[] = {1}; return {a == b};"), "iterator"),
    "order_of_addresses": (
        run('std::map<const char*, int> m{{"b", 1}, {"a", 2}}; for (auto& p : m) return {p.second};'),
        "const char*",
    ),
}


def test_snippets_are_read_as_gcc_reads_them(ws, compiled):
    expected = dict(zip(READ, gcc_results(list(READ.values()), ws, compiled), strict=True))
    assert {name: reader_result(snippet) for name, snippet in READ.items()} == expected


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_construct(name):
    snippet, words = REFUSED[name]
    assert words in reader_result(snippet)


@pytest.mark.parametrize(("result", "warns"), [("Used()", True), ("{1}", False)])
def test_an_initialiser_under_a_build_flag_gets_a_warning_if_the_op_depends_on_it(result, warns):
    before = "V& Used() { static V v; return v; }\n#ifdef EXTRA\nbool added = (Used().push_back(1), true);\n#endif"
    findings = definition_of(run(f"return {result};", before)).findings
    assert any(finding.rule == "build-flag" and "EXTRA" in finding.message for finding in findings) == warns


def default_of(expression, before):
    text = cpp_def(f'Attr("a").Int({expression});', before=before + "\n")
    [definition] = read_defs(text, Path("a.cpp"), lambda path: None)
    return definition.op.attrs[0].default


@pytest.mark.parametrize(
    "before",
    [
        "using namespace std; int max(int, int) { return 9; }",
        "namespace a { int max(int, int) { return 9; } } using namespace std; using namespace a;",
    ],
)
def test_a_global_function_does_not_hide_the_standard_one(before):
    assert default_of("max(1, 2)", before) == 9
    with pytest.raises(OpgenError, match="or std::max"):
        default_of("max(1L, 2L)", before)


@pytest.mark.parametrize(
    "use",
    [
        "RAISE(level)",
        "RAISE(level);",
        "RAISE(level, 2)\nstatic int other = 0;",
        "RAISE(level) { return 1; }",
        "RAISE;",
        "RAISE\nV other;",
        "RAISE\nvoid f() {}",
        "raise_to(level);",
        "namespace a { RAISE() }",
        "struct S { struct Inner { RAISE(level); }; };",
        "int DECLARE(other);",
        "int other = RAISE();",
    ],
)
def test_an_unknown_macro_may_change_any_variable_but_no_constant(use):
    before = f"static int level = 1;\nconst int fixed = 3;\n{use}"
    assert default_of("fixed", before) == 3
    with pytest.raises(OpgenError, match="does not know the macro"):
        default_of("level", before)


def test_registering_callbacks_changes_no_variable():
    before = "int level = 1; struct ABC { ABC(); }; ABC f(); int ONE() { return 1; } int n = ONE();"
    before += "IMPL_OP_INFERSHAPE(A).InferShape(Infer);"
    assert default_of("level", before) == 1
