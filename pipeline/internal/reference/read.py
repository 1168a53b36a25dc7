"""Prints, as JSON, what an installed module says of a dotted name. Arguments: the module and the name."""
import importlib
import importlib.metadata
import inspect
import json
import sys


def signature(name, value):
    try:
        return name + str(inspect.signature(value))
    except (TypeError, ValueError):
        return name + "(...)" if callable(value) else name


def members(owner):
    names = getattr(owner, "__all__", None) or [name for name in dir(owner) if not name.startswith("_")]
    return [signature(name, getattr(owner, name, None)) for name in names[:2000]]


def source(top):
    providers = getattr(importlib.metadata, "packages_distributions", dict)().get(top, [top])
    try:
        return providers[0] + " " + importlib.metadata.version(providers[0])
    except importlib.metadata.PackageNotFoundError:
        return "{} in Python {}.{}".format(top, *sys.version_info)


def describe(name, value):
    if not callable(value) and not inspect.ismodule(value) and not inspect.isdatadescriptor(value):
        return name + ": " + type(value).__name__  # a value may be a secret, as os.environ is
    text = signature(name, value) + "\n" + (inspect.getdoc(value) or "")
    if inspect.isclass(value):
        text = text[:600].rstrip() + "\nMembers:\n" + "\n".join(members(value))
    return text


def look_up(parts):
    value = importlib.import_module(parts[0])
    for count, part in enumerate(parts[1:], 2):
        if hasattr(value, part):
            value = getattr(value, part)
            continue
        try:
            value = importlib.import_module(".".join(parts[:count]))
        except ImportError:
            return {"Missing": len(parts) - count + 1, "Members": members(value)}
    return {"Text": describe(".".join(parts), value)}


path = ".".join(sys.argv[1:]).strip(".").split(".")
print("\n" + json.dumps({"Source": source(path[0]), **look_up(path)}), flush=True)
