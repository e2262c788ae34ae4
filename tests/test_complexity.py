"""No function branches more than a newcomer can follow.

Ruff's limit counts only statements. Radon also counts `and`, `or`, comprehensions and conditional expressions.
"""

import ast

from radon.visitors import ComplexityVisitor

from tests.support import CHECKOUT

LIMIT = 15


def too_complex(source):
    """The name, line and complexity of each function above the limit, methods and nested functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            [function] = ComplexityVisitor.from_ast(node).functions
            if function.complexity > LIMIT:
                yield function.name, function.lineno, function.complexity


def test_no_function_is_above_the_limit():
    paths = sorted((CHECKOUT / "linter").rglob("*.py"))
    assert paths
    found = []
    for path in paths:
        for name, line, complexity in too_complex(path.read_text("utf-8")):
            found.append(f"{path.relative_to(CHECKOUT)}:{line}: {name} has a complexity of {complexity}")
    assert not found, "\n".join([f"split these into named steps; the limit is {LIMIT}", *found])


def test_a_nested_function_is_found_once_it_passes_the_limit():
    def source(complexity):
        return f"class A:\n def outer():\n  def inner(x):\n   return {' or '.join('x' * complexity)}\n"

    assert list(too_complex(source(LIMIT))) == []
    assert list(too_complex(source(LIMIT + 1))) == [("inner", 3, LIMIT + 1)]
