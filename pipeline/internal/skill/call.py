"""Calls FUNCTION of FILE with the JSON on standard input, and prints what it returns as JSON."""
import sys

# The working folder holds the repository and the model's code, which must not shadow a module.
sys.path = [entry for entry in sys.path if entry]

import importlib.util
import json
import os
import traceback

# Keep in step with cannotLoad in program.go.
CANNOT_LOAD = 78

file, name = sys.argv[1:3]
result = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.path.insert(0, os.path.dirname(file))


def fail(code):
    kind, error, frames = sys.exc_info()
    traceback.print_exception(kind, error, frames.tb_next)
    sys.exit(code)


try:
    spec = importlib.util.spec_from_file_location("pullwright_skill", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name)
except Exception:
    fail(CANNOT_LOAD)

try:
    output = function(json.loads(sys.stdin.buffer.read()))
except Exception:
    fail(1)

if output is None or output is True:
    output = {}
elif output is False:
    output = {"errors": [name + " returned False"]}
try:
    result.write(json.dumps(output))
except Exception:
    fail(CANNOT_LOAD)
result.close()
