"""Numbers, containers and references in the C++ reader, against what g++ computes."""

from support.workspace import cpp_def

HEADERS = "algorithm array cstdint cstring functional limits map set string tuple unordered_map vector"

# Each is the body of a function that returns a `V`, which is a vector of int64_t.
BODIES = {
    "operators": "return {-7 % 3, -8 >> 1, 5 & 3, 5 | 3, 5 ^ 3, ~5, !5, 1'000, 0b101, (int64_t)0x1p4, 1 || 0, 0 && 1};",
    "narrow_integers": "uint8_t a = 255; auto b = a; b += 1; return {b, a + a, -a, a << 4};",
    "unsigned": "size_t n = 0; return {n - 1 > 0, (int)(n - 1) / 2, (short)70000};",
    "floats": "float f = 0.1f; return {f == 0.1, f == 0.1f, (int64_t)(f * 1e9f)};",
    "limits": "return {std::numeric_limits<int32_t>::min(), std::numeric_limits<uint8_t>::max()};",
    "branches": "float f = 2; int n = 0; return {(int64_t)((true ? 1 : f * 2) / 2 * 2), n ? 1 / n : 0};",
    "branch_not_taken": "std::map<int, int> m; int n = true ? 1 : m[3]; return {n, (int64_t)m.size()};",
    "enums": """
        enum class Small : uint8_t { A = 255 }; enum Unsigned : unsigned { B = 1, C = B * 4 };
        return {(int64_t)Small::A, B - 2, C, (int64_t)static_cast<Small>(256)};""",
    "explicit_template_arguments": """
        auto pair = std::make_pair<double, int>(1, 2);
        return {std::max<int64_t>(INT32_MAX, 1) + 1, (int64_t)std::min<size_t>(-1, 2), (int64_t)(pair.first / 2 * 2)};
        """,
    "strings": """
        std::string s = "a"; s += std::to_string(12);
        return {(int64_t)s.size(), (int64_t)std::strlen(s.c_str()), std::strcmp(s.c_str(), "a12") == 0, s < "b"};""",
    "insert": "V v{1, 2}; v.insert(v.begin() + 1, 9); v.insert(v.end(), 2, 7); v.insert(v.begin(), {4, 5}); return v;",
    "erase": """
        V v{1, 2, 3, 4, 5, 6, 8}; v.erase(v.begin() + 4, v.end() - 1);
        for (auto it = v.begin(); it != v.end();) { if (*it % 2) it = v.erase(it); else ++it; }
        return v;""",
    "resize": "V v{1, 2, 3}; v.resize(2); v.resize(3); v.resize(5, 4); return V(v.rbegin(), v.rend());",
    "assign": "V v, w{1}; v.assign(2, 3); v.emplace_back(w.back()); w.clear(); v.at(1) = w.empty(); return v;",
    "arrays": """
        int a[2][3] = {{1, 2, 3}, {4}}; int* p = a[1]; *(p + 1) = 6; std::array<int, 2> b{}; b.fill(2); b[1]++;
        return {a[0][2], a[1][1], a[1][2], b[0], b[1]};""",
    "tuples": "auto t = std::make_tuple(1, 2); auto [a, b] = t; std::get<0>(t) = 7; return {a, b, std::get<0>(t)};",
    "maps": """
        std::map<int, int> m{{3, 1}, {1, 2}}; m[2] = 5; m.insert({1, 9}); m.emplace(0, 4); V v;
        for (const auto& p : m) v.insert(v.end(), {p.first, p.second});
        if (auto it = m.find(3); it != m.end()) v.push_back(it->second + m.at(1));
        return v;""",
    "sets": "std::set<int> s{3, 1, 3}; s.insert(2); V v; for (int n : s) v.push_back(n + s.count(n + 1)); return v;",
    "algorithms": """
        V v{1, 2, 3}, w; std::reverse(v.begin(), v.end()); std::copy(v.begin(), v.end(), std::back_inserter(w));
        std::fill_n(std::back_inserter(w), 2, std::find(v.begin(), v.end(), 1) - v.begin());
        std::fill(w.begin(), w.begin() + 1, 0); std::for_each(w.begin(), w.end(), [](int64_t& n) { n += 1; });
        return w;""",
    "transform_sees_what_it_wrote": """
        V v{1, 2, 3}; std::transform(v.begin(), v.end(), v.begin(), [&](int64_t n) { return n + v[0]; }); return v;""",
    "entries_of_a_map_by_reference": """
        std::map<int, V> m{{1, {1}}};
        for (auto [key, v] : m) v.push_back(key + 1);
        for (auto& [key, v] : m) v.push_back(key + 2);
        auto& entry = *m.find(1); entry.second.push_back(4);
        return m.at(1);""",
    "references": """
        V a{1}; V& r = a; V copy = r; r.push_back(2); V* p = &a; p->push_back(a == copy);
        const auto& most = std::max(a[0], a[1]); a[1] = 9; a[0] = most; return a;""",
    "copies_of_structs": """
        struct S { int own; int& shared; }; int n = 1; S s{1, n}; S t = s; t.own = t.shared = 4; return {s.own, n};""",
    "assigned_structs": "struct P { int a, b = 2; }; P p{1}, q{5}; p = q; q.b = 7; auto& [a, b] = p; return {a, ++b};",
    "captures": "int n = 1; auto a = [=] { return n; }; auto b = [=, &n] { return n; }; n = 2; return {a(), b()};",
    "functions": "std::function<void(V&)> add = [](V& v) { v.push_back(1); }; V v; add(v); return v;",
    "static_locals": "auto next = []() -> double { static int n = 0; return ++n; }; next(); return {next() / 4 > 0};",
    "jumps": """
        V v; int n = 0;
        do { switch (n) { case 0: v.push_back(1); [[fallthrough]]; case 1: continue; default: v.push_back(n); } }
        while (++n < 4);
        return v;""",
}


def test_values_are_those_that_gcc_computes(ws, compiled):
    includes = "".join(f"#include <{name}>\n" for name in HEADERS.split())
    functions = "".join(f"V {name}_() {{ {body} }}\n" for name, body in BODIES.items())
    attrs = "".join(f'Attr("{name}_").ListInt({name}_());\n' for name in BODIES)
    path = ws.write("a.cpp", cpp_def(attrs, before=f"{includes}using V = std::vector<int64_t>;\n{functions}"))
    [expected] = compiled(path)
    assert ws.show(path)["attrs"] == expected["attrs"]
