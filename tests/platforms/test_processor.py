import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

import imkern as ik
from tests.processes import ROOT, run

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or platform.machine() != "x86_64", reason="reads x86's /proc/cpuinfo"
)

AVX2 = {"avx", "avx2", "fma", "bmi1", "bmi2", "popcnt"}
AVX512 = AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}
NEEDS = {
    "avx2": AVX2,
    "avx512": AVX512,
    "ice_lake": AVX512 | {"avx512_vpopcntdq", "avx512vbmi", "avx512_vbmi2"},
    "vnni": AVX512 | {"avx512_vnni"},
}
ASK = """
#include <cstdio>
#include "core/processor.cpp"
int main() {
  const imkern::Processor& can = imkern::kProcessor;
  std::printf("%d %d %d %d", can.avx2, can.avx512, can.ice_lake, can.vnni);
}
"""


@pytest.fixture(scope="module")
def by_linux():
    flags = re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[1]
    return [name for name, needed in NEEDS.items() if needed <= set(flags.split())]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    if not (ROOT / "native").is_dir():
        pytest.skip("needs the C++ source")
    (source := tmp_path_factory.mktemp("processor") / "ask.cpp").write_text(ASK)
    run("c++", "-I", ROOT / "native", source, "-o", program := source.with_suffix(""))
    return lambda *emulator: [
        name for name, can in zip(NEEDS, run(*emulator, program).split(), strict=True) if int(can)
    ]


def test_every_instruction_set_that_linux_lists_is_used(by_linux):
    wide = [name for name in by_linux if name.startswith("avx")]
    assert ik.info()["supported_isas"] == ["baseline", *wide]


def test_this_processor(ask, by_linux):
    assert ask() == by_linux


@pytest.mark.skipif(not shutil.which("qemu-x86_64"), reason="qemu-x86_64 is not installed")
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("Nehalem", []),
        ("SandyBridge", []),
        ("Haswell", ["avx2"]),
        ("Haswell,-bmi2", []),
        ("Haswell,-xsave", []),
    ],
)
def test_older_processors(ask, model, expected):
    assert ask("qemu-x86_64", "-cpu", model) == expected
