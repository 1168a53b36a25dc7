"""Reads Python source from standard input and answers in JSON. It never runs that source."""
import ast
import json
import sys


def errors(source):
    try:
        compile(source, "<source>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return [{"Line": error.lineno or 0, "Message": error.msg}]
    except ValueError as error:
        return [{"Message": str(error)}]
    return []


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def constants(tree):
    """Maps each name that is bound once in the file, and to a string, to that string's node."""
    bindings, values = {}, {}
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            bindings[node.arg] = bindings.get(node.arg, 0) + 1
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            bindings[name_of(node)] = bindings.get(name_of(node), 0) + 1
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and is_text(node.value):
            for target in getattr(node, "targets", None) or [node.target]:
                values[name_of(target)] = node.value
    return {name: value for name, value in values.items() if name and bindings.get(name) == 1}


def strings(source):
    """Lists the whole string constants, each with the database method that it is passed to."""
    tree = ast.parse(source)
    known, methods, parts = constants(tree), {}, set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.JoinedStr, ast.BinOp, ast.Attribute, ast.Expr)):
            parts.update(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call) and node.args and isinstance(node.func, ast.Attribute):
            if node.func.attr in ("execute", "executemany", "executescript"):
                methods[known.get(name_of(node.args[0]), node.args[0])] = node.func.attr
    found = [node for node in ast.walk(tree) if is_text(node) and node not in parts]
    found.sort(key=lambda node: (node.lineno, node.col_offset))
    return [
        {"Line": node.lineno, "End": node.end_lineno, "Text": node.value, "Method": methods.get(node, "")}
        for node in found
    ]


json.dump({"compile": errors, "strings": strings}[sys.argv[1]](sys.stdin.buffer.read()), sys.stdout)
