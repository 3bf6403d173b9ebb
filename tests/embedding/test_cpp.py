import json

import imkern as ik
from tests.processes import QUICK_BUILD, ROOT, run

CARELESS = ["-DCMAKE_CXX_FLAGS=-ffast-math", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]
WITHOUT_PYTHON = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Python", "Python3")]


def configure(folder, *options):
    run("cmake", "-GNinja", "-S", ROOT / "examples/cpp", "-B", folder, *options)


def what_the_example_prints(isa):
    return [
        f"instruction set: {isa}",
        "glcm: 2 2 2 1 0 1 1 0 0",
        "reconstruct: 0 0 1 2 0 1 0 2 1 0 0 1",
        "assign: 0 0 0 1",
        "histogram: 6 6",
        f"curvelets: {ik.Curvelet((16, 23)).size} in 9 blocks give 7",
        "refused: counts must be int64 of shape (2), in C order",
    ]


def test_the_example_builds_without_python_whatever_the_parents_flags():
    folder = ROOT / "build/cpp-example"  # kept, so that a later run compiles only what has changed
    configure(folder, *CARELESS, *WITHOUT_PYTHON, "-DCMAKE_BUILD_TYPE=Release", f"-D{QUICK_BUILD}")
    run("cmake", "--build", folder, "--parallel", ik.info()["workers"])

    supported = ik.info()["supported_isas"]
    for cap, chosen in [("", supported[-1]), *zip(supported, supported, strict=True)]:
        printed = run(folder / "example", IMKERN_ISA=cap)
        assert printed.splitlines() == what_the_example_prints(chosen)


def test_the_kernels_are_optimised_and_exact_in_a_parents_debug_build(tmp_path):
    debug = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
    configure(tmp_path, *CARELESS, *debug, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    steps = json.loads((tmp_path / "compile_commands.json").read_text("utf-8"))
    commands = [step["command"].split() for step in steps if "example.cpp" not in step["file"]]
    assert commands
    for flags in commands:  # of two flags that disagree, the later holds
        assert [flag for flag in flags if flag.startswith("-O")][-1] == "-O3"
        assert [flag for flag in flags if flag.endswith("fast-math")][-1] == "-fno-fast-math"
        assert not [flag for flag in flags if flag.startswith("-flto")]
