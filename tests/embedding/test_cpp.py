import imkern as ik
from tests.processes import ROOT, run


def test_the_example_builds_without_python_whatever_the_parents_flags():
    folder = ROOT / "build/cpp-example"  # kept, so that a later run compiles only what has changed
    careless = ["-DCMAKE_CXX_FLAGS=-ffast-math", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"]
    without = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Python", "Python3")]
    run("cmake", "-GNinja", "-S", ROOT / "examples/cpp", "-B", folder, *careless, *without)
    run("cmake", "--build", folder, "--parallel", ik.info()["workers"])

    supported = ik.info()["supported_isas"]
    for cap, chosen in [("", supported[-1]), *zip(supported, supported, strict=True)]:
        assert run(folder / "example", IMKERN_ISA=cap).splitlines() == [
            f"instruction set: {chosen}",
            "glcm: 2 2 2 1 0 1 1 0 0",
            "reconstruct: 0 0 1 2 0 1 0 2 1 0 0 1",
            "assign: 0 0 0 1",
            "histogram: 6 6",
            f"curvelets: {ik.Curvelet((16, 23)).size} in 9 blocks give 7",
            "refused: counts must be int64 of shape (2), in C order",
        ]
