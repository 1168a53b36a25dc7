"""Reads a JSON list of Python sources, and answers with each one's undefined names. It never runs them."""
import ast
import builtins
import json
import symtable
import sys

GIVEN = set(dir(builtins)) | set("""__file__ __path__ __builtins__ __annotations__ __cached__ __class__ __module__ __qualname__
WindowsError ExceptionGroup BaseExceptionGroup aiter anext EncodingWarning PythonFinalizationError get_ipython reveal_type""".split())


def scopes(table):
    yield table
    for child in table.get_children():
        yield from scopes(child)


def undefined(source):
    try:
        nodes, top = list(ast.walk(ast.parse(source))), symtable.symtable(source, "<source>", "exec")
    except (SyntaxError, ValueError, RecursionError):
        return []  # the syntax check reports it
    loads = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    if any(isinstance(node, ast.alias) and node.name in ("*", "builtins") for node in nodes):
        return []
    if any(node.id in ("globals", "locals", "vars", "exec", "NameError") for node in loads):
        return []  # it makes names, or expects some to be missing
    bound, used = set(GIVEN), set()
    for scope in scopes(top):
        for symbol in scope.get_symbols():
            if scope is not top and (not symbol.is_global() or symbol.is_local()):
                continue
            if symbol.is_assigned() or symbol.is_imported() or symbol.is_namespace():
                bound.add(symbol.get_name())
            elif symbol.is_referenced():
                used.add(symbol.get_name())
    lines = {}
    for node in sorted(loads, key=lambda node: node.lineno):
        if node.id in used and node.id not in bound:
            lines.setdefault(node.id, node.lineno)
    return [{"Name": name, "Line": line} for name, line in lines.items()]


json.dump([undefined(source) for source in json.loads(sys.stdin.buffer.read())], sys.stdout)
