"""Builds the kernels.

GSPX_REQUIRE_EXTENSION=1 makes a failed build an error; GSPX_CHECKED=1 turns bounds checks on.
"""

import multiprocessing
import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

CHECKED = os.environ.get("GSPX_CHECKED") == "1"
REQUIRED = CHECKED or os.environ.get("GSPX_REQUIRE_EXTENSION") == "1"
ABI3 = not sysconfig.get_config_var("Py_GIL_DISABLED")
# Each kind has its own C files, objects and libraries, since only their dates say when they are stale.
BUILD = "build/checked" if CHECKED else "build/fast"
# Cython's code for memoryviews is most of each kernel's C. In a module of its own, it is compiled once.
SHARED = "gspx._util._memoryviews"
# This kernel is imported only if the processor has these instructions.
VECTORS = "_avx512"
VECTOR_FLAGS = ["-mbmi2", *(f"-mavx512{name}" for name in ("bw", "dq", "vl", "vbmi", "vbmi2", "vpopcntdq"))]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "show_performance_hints": False,
}


class BuildKernels(build_ext):
    def run(self) -> None:
        self.parallel = self.parallel or min(os.cpu_count() or 1, 8)
        self.for_wheel = not self.inplace
        self.force = self.force or self.for_wheel  # the compiler or its flags may have changed
        if self.inplace and not self.editable_mode:
            self.build_lib = f"{BUILD}/inplace"  # or it would take what a wheel's build left
        super().run()

    def try_compiler(self) -> None:
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        self.compiler.compile([str(probe)], output_dir=self.build_temp)

    def build_extensions(self) -> None:
        try:
            self.try_compiler()  # first, as translating takes long
        except (BaseError, CCompilerError) as error:
            if REQUIRED:
                raise
            self.warn(f"the kernels are left out: {error}")
            return
        # Workers that are not forked would run this file again.
        forks = multiprocessing.get_start_method() == "fork"
        translated = cythonize(
            self.extensions,
            build_dir=BUILD,
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            force=self.force,
            nthreads=self.parallel if forks and self.parallel > 1 else 0,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
            if self.compiler.compiler_type != "msvc":
                # Line tables serve profilers and sanitizers, and would only weigh a wheel down.
                lines = "-g0" if self.for_wheel and not CHECKED else "-g1"
                extension.extra_compile_args = ["-O1" if CHECKED else "-O3", lines]
                extension.extra_compile_args += VECTOR_FLAGS if extension.name.endswith(VECTORS) else []
        super().build_extensions()

    def copy_extensions_to_source(self) -> None:
        self.force = True  # what is there may be newer, but of the other kind
        super().copy_extensions_to_source()


def extension(name: str, *sources: str) -> Extension:
    macros = [("Py_LIMITED_API", "0x030B0000")] if ABI3 else []
    return Extension(name, list(sources), define_macros=macros, py_limited_api=ABI3, optional=not REQUIRED)


setup(
    ext_modules=[
        extension(SHARED),
        *(
            extension(".".join(source.relative_to("src").with_suffix("").parts), source.as_posix())
            for source in sorted(Path("src").rglob("*.pyx"))
            if source.stem != VECTORS or sysconfig.get_platform() == "linux-x86_64"
        ),
    ],
    cmdclass={"build_ext": BuildKernels},
    options={"build": {"build_base": BUILD}, "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {}},
)
