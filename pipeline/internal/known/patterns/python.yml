version: 1
issues:
  - id: python.foreign-literal
    severity: error
    match: 'NameError: name ''(?P<name>true|false|null)'' is not defined'
    cause: Python has no ${name}.
    hint: Write True, False and None.
    fix:
      names: {"true": "True", "false": "False", "null": "None"}
  - id: python.undefined-name
    severity: error
    match: ['NameError: name ''(?P<name>\w+)'' is not defined', 'F821 [Uu]ndefined name [`''](?P<name>\w+)']
    cause: ${name} is neither defined nor imported where it is used.
    hint: Import or define it in that file, above its first use. Inside a class, reach methods and fields through self.
    fix:
      # Only names with one meaning: datetime, string and time are also classes or common variables.
      imports:
        argparse: import argparse
        asyncio: import asyncio
        base64: import base64
        bisect: import bisect
        collections: import collections
        contextlib: import contextlib
        csv: import csv
        dataclasses: import dataclasses
        functools: import functools
        hashlib: import hashlib
        heapq: import heapq
        io: import io
        itertools: import itertools
        json: import json
        logging: import logging
        math: import math
        os: import os
        pathlib: import pathlib
        random: import random
        re: import re
        shutil: import shutil
        sqlite3: import sqlite3
        statistics: import statistics
        subprocess: import subprocess
        sys: import sys
        tempfile: import tempfile
        textwrap: import textwrap
        threading: import threading
        typing: import typing
        unicodedata: import unicodedata
        unittest: import unittest
        Any: from typing import Any
        Callable: from typing import Callable
        Decimal: from decimal import Decimal
        Dict: from typing import Dict
        Enum: from enum import Enum
        Iterable: from typing import Iterable
        List: from typing import List
        Optional: from typing import Optional
        OrderedDict: from collections import OrderedDict
        Tuple: from typing import Tuple
        Union: from typing import Union
        dataclass: from dataclasses import dataclass
        defaultdict: from collections import defaultdict
        deque: from collections import deque
        lru_cache: from functools import lru_cache
        namedtuple: from collections import namedtuple
        timedelta: from datetime import timedelta
  - id: python.no-module
    severity: error
    match: 'ModuleNotFoundError: No module named ''(?P<name>[\w.]+)'''
    cause: There is no module ${name}.
    hint: Import a file of this repository by its real path, as the other files do. Otherwise use the standard library.
  - id: python.import-name
    severity: error
    match: 'ImportError: cannot import name ''(?P<name>\w+)'' from ''(?P<module>[\w.]+)'''
    cause: ${module} defines no ${name}.
    hint: If that module is yours to write, define the name at its top level. Otherwise import a name that it has.
  - id: python.circular-import
    severity: error
    match: 'most likely due to a circular import'
    cause: Two modules import each other, or a file has the name of a module that it imports.
    hint: Remove one of the imports, or move it into the function that needs it.
  - id: python.relative-import
    severity: error
    match: 'ImportError: attempted relative import (with no known parent package|beyond top-level package)'
    cause: The file is not loaded as part of a package.
    hint: Import without the leading dot.
  - id: python.module-attribute
    severity: error
    match: 'AttributeError: module ''(?P<module>[\w.]+)'' has no attribute ''(?P<name>\w+)'''
    cause: ${module} has no ${name}.
    hint: Use a name that the module has, or write the helper yourself.
  - id: python.none-value
    severity: error
    match: '(AttributeError|TypeError): .*''?NoneType''? object '
    cause: A value is None where an object was expected.
    hint: Look for a function without a return, a failed re.match or get, or the result of sort or append, which is None.
  - id: python.arguments
    severity: error
    match: 'TypeError: (?P<name>[\w.]+)\(\) (missing \d+ required|takes .*(was|were) given|got an unexpected keyword|got multiple values)'
    cause: A call of ${name} does not fit its signature.
    hint: Make them agree, and keep to how the tests call it. A method's first parameter is self.
  - id: python.unbound-local
    severity: error
    match: 'UnboundLocalError: .*variable ''(?P<name>\w+)'''
    cause: ${name} is read before this function has assigned it.
    hint: Give it a value before every branch. To change an outer variable, declare it nonlocal or global.
  - id: python.mixed-types
    severity: error
    match: ['TypeError: can only concatenate \w+ \(not ', 'TypeError: unsupported operand type', 'TypeError: ''[<>]=?'' not supported between']
    cause: An operator got values of different types.
    hint: Convert one of them, as in int(text) or str(number). What is read from files and arguments is text.
  - id: python.recursion
    severity: error
    match: 'RecursionError: maximum recursion depth exceeded'
    cause: A function calls itself without end.
    hint: Add a base case that every input reaches. Check that it does not hide the function that it means to call.
  - id: python.indentation
    severity: error
    match: 'expected an indented block|unexpected indent$|unindent does not match any outer|inconsistent use of tabs and spaces'
    cause: The indentation is wrong.
    hint: Write the whole definition again, with four spaces a level and a statement after every colon.
  - id: python.unused-import
    severity: warning
    match: 'F401 (\[\*\] )?[`''](?P<name>[\w.]+)[`''] imported but unused'
    cause: ${name} is imported and never used.
    hint: Remove that import.
