"""The C++ library, built for other systems. `./dev cross` runs these."""

import shutil
import sys
import sysconfig

import pytest

import imkern as ik
from tests.embedding.test_cpp import configure, what_the_example_prints
from tests.processes import QUICK_BUILD, ROOT, run

# On its first use for a system, zig compiles that system's C++ library too.
pytestmark = [pytest.mark.cross, pytest.mark.timeout(3600)]

MACOS, WINDOWS, ARM_LINUX = "aarch64-macos", "x86_64-windows-gnu", "aarch64-linux-gnu"
# The first bytes of a program: 64-bit Mach-O for Arm, and PE.
SIGNATURES = {MACOS: b"\xcf\xfa\xed\xfe\x0c\0\0\x01", WINDOWS: b"MZ"}
ZIG = ["--toolchain", ROOT / "native/zig.cmake"]
# Windows's wheels come from this compiler, so that build is optimised as they are.
OPTIONS = {
    MACOS: [*ZIG, f"-DIMKERN_TARGET={MACOS}", f"-D{QUICK_BUILD}"],
    WINDOWS: [*ZIG, f"-DIMKERN_TARGET={WINDOWS}"],
    ARM_LINUX: [
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
        f"-DCMAKE_CXX_COMPILER={ARM_LINUX}-g++",
        "-DCMAKE_EXE_LINKER_FLAGS=-static",
        f"-D{QUICK_BUILD}",
    ],
}


def build_example(target):
    folder = ROOT / "build/cross" / target  # kept, so that a later run compiles only what changed
    configure(folder, *OPTIONS[target], "-DCMAKE_BUILD_TYPE=Release", "-DIMKERN_WERROR=ON")
    run("cmake", "--build", folder, "--parallel", ik.info()["workers"])
    return folder / ("example.exe" if target == WINDOWS else "example")


def compile_one(source, target, *options):
    output = source.with_suffix(".o")
    run("python-zig", "c++", "-target", target, "-std=c++17", *options, "-c", source, "-o", output)
    return output


def needs(program):
    reason = f"{program} is not installed"
    return pytest.mark.skipif(not shutil.which(program), reason=reason)


@pytest.mark.parametrize("target", SIGNATURES)
def test_the_example_compiles_and_links(target):
    assert build_example(target).read_bytes().startswith(SIGNATURES[target])


@needs("wine")
def test_the_example_runs_on_windows():
    example = build_example(WINDOWS)
    wine = {"WINEPREFIX": str(ROOT / "build/wine"), "WINEDEBUG": "-all"}
    supported = ik.info()["supported_isas"]
    for cap, chosen in [("", supported[-1]), *zip(supported, supported, strict=True)]:
        printed = run("wine", example, IMKERN_ISA=cap, **wine)
        assert printed.splitlines() == what_the_example_prints(chosen)


@needs("qemu-aarch64")
@needs(f"{ARM_LINUX}-g++")
def test_the_example_runs_on_arm():
    printed = run("qemu-aarch64", build_example(ARM_LINUX))
    assert printed.splitlines() == what_the_example_prints("baseline")


@pytest.mark.skipif(sys.platform != "linux", reason="borrows Linux's Python.h")
def test_the_bindings_compile_for_macos(tmp_path):
    """This Python's headers stand in for a Mac's, whose types have the same sizes."""
    source, name = tmp_path / "module.cpp", ["--module-name", "imkern._imkern_native"]
    bindings = ROOT / "native/bindings/module.pyx"
    run("cython", "--cplus", "-3", *name, "-I", ROOT / "src", bindings, "-o", source)
    folders = [ROOT / "native", ROOT / "native/include", sysconfig.get_path("include")]
    compiled = compile_one(source, MACOS, "-O0", *(f"-I{folder}" for folder in folders))
    assert b"_PyInit__imkern_native" in compiled.read_bytes()


@pytest.mark.parametrize("target", SIGNATURES)
@pytest.mark.parametrize(
    "reader", ["ZIG=python-zig", pytest.param("NM=llvm-nm", marks=needs("llvm-nm"))]
)
def test_code_that_escapes_its_instruction_set_is_caught(tmp_path, target, reader):
    """A Mac's nm is llvm-nm."""

    def check(prefix, fails):
        (source := tmp_path / "kernel.cpp").write_text(f"""
            [[gnu::noinline]] {prefix} int helper(int x) {{ return 2 * x; }}
            namespace imkern::avx2 {{ int kernel(int x) {{ return helper(x); }} }}
        """)
        (listing := tmp_path / "objects.txt").write_text(str(compile_one(source, target, "-O1")))
        options = [f"-D{reader}", "-DISA=avx2", f"-DLIST={listing}"]
        return run("cmake", *options, "-P", ROOT / "native/check_symbols.cmake", fails=fails)

    check("static", fails=False)
    assert "_Z6helperi" in check("inline", fails=True)
