"""Builds the kernels.

GSPX_REQUIRE_EXTENSION=1 makes a failed build an error; GSPX_CHECKED=1 turns bounds checks on.
"""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("GSPX_CHECKED") == "1"
REQUIRED = CHECKED or os.environ.get("GSPX_REQUIRE_EXTENSION") == "1"
ABI3 = not sysconfig.get_config_var("Py_GIL_DISABLED")

extensions = cythonize(
    [
        Extension(
            ".".join(source.relative_to("src").with_suffix("").parts),
            [source.as_posix()],
            define_macros=[("Py_LIMITED_API", "0x030B0000")] if ABI3 else [],
            py_limited_api=ABI3,
            extra_compile_args=[] if os.name == "nt" else ["-O3", "-g1"],
        )
        for source in sorted(Path("src").rglob("*.pyx"))
    ],
    build_dir="build/checked" if CHECKED else "build/fast",
    compiler_directives={
        "language_level": 3,
        "boundscheck": CHECKED,
        "initializedcheck": CHECKED,
        "wraparound": False,
        "cdivision": True,
        "show_performance_hints": False,
    },
)
for extension in extensions:
    extension.optional = not REQUIRED  # cythonize drops this flag

setup(ext_modules=extensions, options={"bdist_wheel": {"py_limited_api": "cp311"}} if ABI3 else {})
