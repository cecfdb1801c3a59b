import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def binary(tmp_path_factory):
    """Build the command from this tree, unless OVERFIT_BINARY names one."""
    if "OVERFIT_BINARY" not in os.environ:
        path = tmp_path_factory.mktemp("bin") / "overfit.exe"
        subprocess.run(["go", "build", "-o", path, "./cmd/overfit"], cwd=ROOT, check=True)
        os.environ["OVERFIT_BINARY"] = str(path)
    return os.environ["OVERFIT_BINARY"]


@pytest.fixture
def command(binary):
    return lambda *words: subprocess.run([binary, *map(str, words)], capture_output=True, encoding="utf-8")


@pytest.fixture
def right():
    """60 items by 19 candidates: wide enough to be packed, and no multiple of eight."""
    return np.random.default_rng(1).random((60, 19)) < np.linspace(0.5, 0.8, 19)
