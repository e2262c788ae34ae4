"""Definitions and values in each language."""

import pytest

from memtend.checks import symbols
from memtend.checks.values import canonical

DEFINED = [
    ("a.py", "async def target(): ..."),
    ("a.py", "class A:\n    target: int\n"),
    ("a.py", "class A:\n    def __init__(self):\n        self.target = []\n"),
    ("a.py", "other, target = pair()\n"),
    ("a.js", "export default async function* target() {}"),
    ("a.js", "class A {\n  static async target(a, b = f()) {\n  }\n}"),
    ("a.jsx", "export const target = () => <p>It's here</p>;"),
    ("a.js", "module.exports = { a: 1, target: 2 };"),
    ("a.ts", "class A {\n  private target<T>(a: T): Promise<void> {}\n}"),
    ("a.ts", "interface A {\n  target(a: string): void;\n}"),
    ("a.ts", "abstract class A {\n  abstract target(): void;\n}"),
    ("a.ts", "export enum Colour { Red, target }"),
    ("a.tsx", "const A = () => <p>Don't</p>;\nexport function target() {}\n"),
    ("A.java", "class A {\n  @Override public <T> Map<String, List<T>> target(int a) throws X { }\n}"),
    ("A.java", "interface A { int[] target(); }"),
    ("A.java", "class A {\n  private static final Map<String, String>\n      target;\n}"),
    ("A.java", "enum A implements B {\n  ONE(1),\n  target(2);\n}"),
    ("a.kt", "suspend fun <T> List<T>.target(): Int = 1"),
    ("a.kt", "data class A(val target: Int)"),
    ("a.go", "func (s *Server[T]) target() error { return nil }"),
    ("a.go", "const (\n\tfirst = iota\n\ttarget\n)"),
    ("a.go", "type A struct {\n\ttarget []string\n}"),
    ("a.rs", "impl<'a> A<'a> { pub(crate) async fn target(&'a self) {} }"),
    ("a.rs", "macro_rules! target { () => {} }"),
    ("a.c", "static char *\ntarget(int a)\n{\n}"),
    ("a.c", "typedef struct { int a; } target;"),
    ("a.c", "typedef void (*target)(int);"),
    ("a.h", "#define target(x) (x)"),
    ("a.cpp", "std::vector<int> Cache::target(int a) const {\n}"),
    ("a.cpp", "class EXPORT target {\n};"),
    ("a.cs", "class A {\n  public int? target { get; set; }\n}"),
    ("a.cs", "class A {\n  public async Task<int> target<T>() => 1;\n}"),
    ("a.cs", "class A {\n  public (int, int) target() => (1, 2);\n}"),
    ("a.rb", "class A\n  def self.target?\n  end\nend"),
    ("a.rb", "class A\n  attr_reader :other, :target\nend"),
    ("a.php", "<?php\nclass A { public static function target() {} }"),
    ("a.php", "<?php\nclass A { private ?int $target; }"),
    ("a.sh", "target() {\n  :\n}"),
    ("deploy", "#!/usr/bin/env bash\nfunction target {\n  :\n}"),
    ("Makefile", "target: other\n\techo hi\n"),
    ("a.sql", "CREATE TABLE target (id int);"),
    ("a.yml", "jobs:\n  target:\n    runs-on: linux\n"),
]
ONLY_USED = [
    ("a.py", "from b import (\n    other,\n    target,\n)\nx = target(1)\nf(target=2)\nif target == 2: pass"),
    ("a.py", "__all__ = ['target']"),
    ("a.py", "if (other and\n    target):\n    pass\n"),
    ("a.js", "import { target } from 'b';\nconst { target } = require('b');\nif (target(1)) {\n}\ntarget(2);"),
    ("a.js", "const target = require('./target');\n"),
    ("a.ts", "import {\n  type target,\n} from 'b';\nexport { target };\nlet a: target = f();"),
    ("A.java", "import b.target;\nclass A { int f() { target(); return target(1) + b.target(); } }"),
    ("a.kt", "import b.target\nfun f() {\n  target(1) { }\n}"),
    ("a.go", "func f() {\n\tdefer target()\n\tif target() {\n\t}\n}"),
    ("a.rs", "use crate::b::{other, target};\nimpl target for A {}\nfn f(a: &mut target) { target(); }"),
    ("a.c", "int f(struct target *p) {\n  if (a) target(1);\n  else target(2);\n  return 2 * target(3);\n}"),
    ("a.cpp", "void f() {\n  Cache::target(1);\n  out << target(2);\n}"),
    ("a.cs", "class A : target {\n  void F() { await target(); var a = new target(); }\n}"),
    ("a.rb", "target(1)\nb.target do\nend"),
    ("a.php", "<?php\nuse B\\target;\n$a = target(1);"),
    ("a.sh", 'target "$1"\necho "$target"'),
]
ONLY_IN_COMMENTS = [
    ("a.py", '"""target = 5"""\n# def target():\n'),
    ("a.js", "/* function target() {}\n*/ // target = 5"),
    ("a.ts", "/** target */"),
    ("A.java", "/** {@link target} */ class A {}"),
    ("a.kt", "// val target = 5"),
    ("a.go", "// func target() {}"),
    ("a.rs", "/// fn target() {}\n/* /* */ target */"),
    ("a.c", "#if 0\nint target = 5;\n#endif\n#define A 1 /* target */\n"),
    ("a.cs", "/// <summary>target</summary>"),
    ("a.rb", "=begin\ndef target\n=end\n# target\n"),
    ("a.php", "<?php\n# target\n// target"),
    ("a.sh", "# target=5"),
    ("a.json", '{\n// "target": 5\n"a": [1,],}'),
    ("a.yml", "a: 1 # target: 5"),
    ("a.toml", "# target = 5"),
    ("a.properties", "! target=5\n# target=5"),
]
THIRTY = [
    ("a.py", "LIMIT: Final[int] = (\n    30  # seconds\n)\n"),
    ("a.py", "def f(a, LIMIT: int | None = 30, b=1): ..."),
    ("a.py", "SETTINGS = {'LIMIT': 30}"),
    ("a.py", "port = os.environ.get('LIMIT', '30')"),
    ("a.py", "USUAL = 30\nLIMIT = USUAL\n"),
    ("a.py", "LIMIT = 3 * 10"),
    ("a.js", "export const LIMIT =\n  30\nconst b = 2"),
    ("a.ts", "export default { a: 1, LIMIT: 30 as const };"),
    ("A.java", "class A { static final long LIMIT = 30L; }"),
    ("a.kt", "const val LIMIT: Int = 0x1E"),
    ("a.go", "const (\n\tLIMIT int64 = 30 // s\n\tb = 1\n)"),
    ("a.rs", "pub const LIMIT: &'static u32 = 3_0u32;"),
    ("a.c", "#define LIMIT (30) /* s */\n#define B 2"),
    ("a.c", "#define LIMIT 30\n*p = 2;"),
    ("a.cpp", "constexpr int LIMIT{30};"),
    ("a.cs", "class A { public int LIMIT { get; set; } = 30; }"),
    ("a.rb", "LIMIT = 30\n"),
    ("a.rb", "OPTIONS = { :LIMIT => 30 }"),
    ("a.php", "<?php define('LIMIT', 30);"),
    ("a.php", "<?php return ['LIMIT' => 30];"),
    ("a.sh", "export LIMIT=30 B=2"),
    ("a.sh", 'LIMIT="${LIMIT:-30}"'),
    ("Dockerfile", "FROM a\nENV LIMIT=30 B=2\n"),
    ("Makefile", "LIMIT ?= 30\nB = 2\n"),
    ("pom.xml", "<a><LIMIT>30</LIMIT></a>"),
    ("a.json", '{"a": [{"LIMIT": 30}]}'),
    ("tsconfig.json", '{"LIMIT": 30,}'),
    ("a.yml", "base: &base\n  LIMIT: '30'\n"),
    ("a.yml", "{{- if .Values.a }}\nLIMIT: 30\n{{- end }}\n"),
    ("a.toml", "a = { LIMIT = 30 }"),
    ("a.properties", "LIMIT : 30"),
    ("a.ini", "[a]\nLIMIT = 30 ; seconds"),
    (".env.example", "export LIMIT='30'"),
]


@pytest.mark.parametrize(("path", "text"), DEFINED)
def test_a_definition_is_found(path, text):
    assert symbols.read(path, text).defines("target")
    assert symbols.read(path, text).may_define("target")


@pytest.mark.parametrize(("path", "text"), ONLY_USED)
def test_a_use_is_no_definition(path, text):
    found = symbols.read(path, text)
    assert (found.uses("target"), found.defines("target")) == (True, False)


@pytest.mark.parametrize(("path", "text"), ONLY_IN_COMMENTS)
def test_a_name_in_a_comment_is_gone(path, text):
    found = symbols.read(path, text)
    assert (found.uses("target"), found.defines("target"), found.values("target")) == (False, False, [])


@pytest.mark.parametrize(("path", "text"), THIRTY)
def test_a_value_is_read(path, text):
    assert "30" in map(canonical, symbols.read(path, text).values("LIMIT"))


def test_a_member_belongs_to_its_class_or_to_one_that_it_extends():
    text = (
        "class Base:\n    def close(self): ...\nclass Client(Base):\n    pass\nclass Other:\n    def send(self): ...\n"
    )
    found = symbols.read("net.py", text)
    assert [found.defines(name) for name in ("Client.close", "Client.send", "net.Other")] == [True, False, True]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("['a', 'b',]", '[ "a","b" ]', True),
        ("1 << 10", "1_024", True),
        ("1e3", "1000.0", True),
        ("True", "true", True),
        ("3.10", "3.1", False),
        ("-1", "1", False),
        ('"a b"', '"ab"', False),
        ("30 * time.Second", "30 * time.Minute", False),
    ],
)
def test_spellings_of_a_value(first, second, is_same):
    assert (canonical(first) == canonical(second)) == is_same


def test_a_config_file_that_aliases_make_huge_is_read_as_plain_text():
    levels = "".join(f"a{level}: &a{level} [{f'*a{level - 1}, ' * 9}]\n" for level in range(1, 12))
    assert symbols.read("app.yml", f"a0: &a0 [x]\n{levels}port: 80\n").uses("port")
