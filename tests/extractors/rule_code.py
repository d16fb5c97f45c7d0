"""A hash of the code that a rule runs, which is the same on every Python and every system.

It is taken from syntax trees, so comments, docstrings, formatting and line endings are no part of
it. Nothing is imported or run.
"""

import ast
import hashlib
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = "extractors"
PIPELINE = "extractors.extraction"
"""This module parses the evidence for every rule, and makes a reading of what the rule finds."""
_LAYOUT_FIELDS = ("ctx", "kind", "type_comment", "type_ignores")


def code_hash(module, root=ROOT):
    """The hash of a rule's module, of all that it runs in the package, and of their data files."""
    total = hashlib.sha256()
    for name in files_run_by(module, root):
        data = (root / name).read_bytes().replace(b"\r\n", b"\n")
        content = ascii(_outline(ast.parse(data))).encode() if name.endswith(".py") else data
        total.update(name.encode() + hashlib.sha256(content).digest())
    return total.hexdigest()[:16]


def files_run_by(module, root=ROOT):
    """Paths from the root. Any other file in the folder of a module counts as its data."""
    # Names are looked up here, since a file system may ignore case and take a class for a module.
    modules = {
        ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (root / PACKAGE).rglob("*.py")
    }
    found, waiting = set(), [module, PIPELINE]
    while waiting:
        name = waiting.pop()
        if (path := modules.get(name)) and path not in found:
            found.add(path)
            waiting += [name.rpartition(".")[0], *_imports(path, root)]
    data = {file for folder in {path.parent for path in found} for file in _data_files(folder)}
    return sorted(path.relative_to(root).as_posix() for path in found | data)


def _data_files(folder):
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.suffix in (".py", ".typed"):
            continue
        if path.is_file():
            yield path
        elif not (path / "__init__.py").exists():
            yield from _data_files(path)


def _imports(path, root):
    """Every name that the file imports, in functions too. Some of the names are not modules."""
    package = path.parent.relative_to(root).parts
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) - node.level + 1] if node.level else ()
            module = ".".join(filter(None, [*above, node.module]))
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _outline(node):
    """`ast.dump` differs between Pythons, which add fields. Those are empty in older syntax."""
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant):
        return "Constant", node.value
    if isinstance(node, ast.JoinedStr):
        return "JoinedStr", list(_pieces(node))
    if not isinstance(node, ast.AST):
        return node
    fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
    kept = [name for name in sorted(fields) if fields[name] and name not in _LAYOUT_FIELDS]
    return type(node).__name__, [(name, fields[name]) for name in kept]


def _pieces(node):
    """Pythons differ in where they split the plain text of an f-string."""
    for is_text, parts in groupby(node.values, lambda part: isinstance(part, ast.Constant)):
        if not is_text:
            yield from map(_outline, parts)
        elif text := "".join(part.value for part in parts):
            yield text


def _is_docstring(node):
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)
