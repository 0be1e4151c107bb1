"""An edit counts if the trial can reach it, and only then. Each `@` is edited from 1 to 2."""

from types import ModuleType

import pytest

from tasks.protocol.fingerprint import trace
from tasks.protocol.user_code import UserCode

REACHED = {
    "helper": "def g(): return @\ndef f(): return g()",
    "constant": "A = @\nB = [A]\ndef f(): return B[0]",
    "default": "A = @\ndef f(a=A): return a",
    "method": "class C:\n    def m(self): return @\ndef f(): return C().m()",
    "mutated": "T = {}\nT['a'] = @\ndef f(): return T['a']",
    "mutated by alias": "T = []\nU = T\nU += [@]\ndef f(): return T[0]",
    "set up": "def s():\n    global A\n    A = @\n_ = s()\ndef f(): return A",
    "registered": "R = []\ndef r(g): R.append(g)\n@r\ndef g(): return @\ndef f(): return R[0]()",
    "subclass": "class A: pass\nclass B(A): x = @\ndef f(): return A.__subclasses__()[0].x",
    "drawn before": "import random\nrandom.seed(0)\nA = random.sample(range(9), @)\n"
    "B = random.random()\ndef f(): return B",
    "conditional": "try:\n    import absent\nexcept ImportError:\n    A = @\ndef f(): return A",
    "globals": "def g(): return @\ndef f(): return globals()['g']()",
    "sys.modules": "import sys\nA = @\ndef f(): return getattr(sys.modules[__name__], 'A')",
    "renamed import": "from helper import K@ as K\ndef f(): return K",
    "attribute": "import helper\ndef f(): return helper.used()",
    "getattr": "import helper\ndef f(): return getattr(helper, 'unused')()",
    "star": "from helper import *\ndef f(): return used()",
    "late": "def f():\n    from helper import used\n    return used()",
    "computed": "import helper\ndef f(): return __import__('hel' + 'per').unused()",
    "package": "import box.part\ndef f(): return box.part.g()",
    "exported": "from box import g\ndef f(): return g()",
    "set from outside": "import helper\nhelper.K1 = @\nfrom helper import first as f",
    "query": "import pandas\nA = @\nT = pandas.Series([1, 2], name='x').to_frame()\n"
    "def f(): return len(T.query('x > \\x40A'))",
    "closure": "def make(a): return lambda: a\nf = make(@)",
}
UNREACHED = {
    "helper": "def g(): return @\ndef f(): return 0",
    "constant": "COLOURS = {'a': @}\ndef f(): return 0",
    "local of that name": "def g(): return @\ndef f():\n    g = 0\n    return g",
    "cached": "import functools\n@functools.lru_cache(9)\ndef g(): return @\ndef f(): return 0",
    "class": "class C:\n    def m(self): return int(@)\ndef f(): return 0",
    "script": "def f(): return 0\nif __name__ == '__main__':\n    print(f(), @)",
    "present": "from geodesica import Study\ndef f(): return 0\ndef show(r): return @\n"
    "STUDY = Study('@', dict, f, present=show)",
    "unused import": "from helper import K@\ndef f(): return 0",
    "other attribute": "import helper\ndef f(): return helper.first()",
    "late": "def f():\n    from helper import first\n    return first()",
    "docstring": "def f():\n    'Text @'\n    return 0",
}
HELPERS = {
    "helper.py": "K1, K2 = 1, 2\ndef first(): return K1\ndef used(): return @\nunused = lambda: @",
    "box/__init__.py": "from .part import g",
    "box/part.py": "from . import deep\ndef g(): return deep.A",
    "box/deep.py": "A = @",
}


def edited(project, text, digit):
    for name, source in (HELPERS | {"sims.py": text}).items():
        project.write(name, source.replace("\n@", "\n\0").replace("@", digit).replace("\0", "@"))
    with (code := UserCode(project.root)).active():
        function = code.load("sims:f")
        return trace(function, code)[0], function()


@pytest.mark.parametrize("text", REACHED.values(), ids=REACHED)
def test_an_edit_that_changes_the_result_changes_the_key(project, text):
    (key, result), (new_key, new_result) = (edited(project, text, digit) for digit in "12")
    assert result != new_result and key != new_key
    assert edited(project, text, "1")[0] == key


@pytest.mark.parametrize("text", UNREACHED.values(), ids=UNREACHED)
def test_an_edit_out_of_reach_changes_nothing(project, text):
    assert edited(project, text, "1") == edited(project, text, "2")


def test_a_notebook_reaches_only_what_it_uses_of_a_module(project):
    def key(used, unused):
        notebook, helper = ModuleType("__main__"), ModuleType("helper")
        exec(f"def g(): return {used}\ndef h(): return {unused}", vars(helper))
        notebook.helper = helper
        exec("def f(): return helper.g()", vars(notebook))
        return trace(notebook.f, UserCode(project.root))[0]

    assert key(1, 1) == key(1, 2) != key(2, 1)


@pytest.mark.parametrize(
    ("text", "reader"),
    [
        ("import numpy, pyarrow\ndef f(): return numpy.loadtxt('a')", ""),
        ("import pandas as pd\ndef f(): return pd.read_csv('a')", ""),
        ("import os\ndef f(): return os.listdir()", ""),
        ("from pandas import read_parquet as r\ndef f(): return r('a')", "pandas"),
        ("def f():\n    import pyarrow.parquet", "pyarrow"),
        ("import geodesica\ndef f(): return geodesica.read_graph('a')", "geodesica"),
        ("import sqlite3\ndef f(): return sqlite3.connect('a')", "sqlite3"),
        ("import os\ndef f(): return os.system('a')", "another program"),
    ],
)
def test_code_that_may_read_unseen_is_told_from_other_code(project, text, reader):
    project.write("sims.py", text)
    with (code := UserCode(project.root)).active():
        assert trace(code.load("sims:f"), code)[1].unseen_reader() == reader


def test_a_function_that_is_named_in_a_text_is_reached(project):
    text = "def f(): return 'helper:used'"
    assert edited(project, text, "1") != edited(project, text, "2")
