"""`make test-dist` runs these tests, on what `make dist` built."""

import os
import subprocess
import zipfile

import pytest
from released import WINE_PREFIX, Wine, artefact


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    """The program of the plain zip."""
    folder = tmp_path_factory.mktemp("unzipped")
    zipfile.ZipFile(artefact("*-windows-x86_64.zip")).extractall(folder)
    (program,) = folder.glob("*/npuprof.exe")
    os.environ |= {
        "WINEPREFIX": str(WINE_PREFIX),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
        "LC_ALL": "C.UTF-8",
    }
    WINE_PREFIX.mkdir(exist_ok=True)
    # Started first, so that Wine's own programs hold none of a test's pipes open.
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    subprocess.run(["wineserver", "--persistent=60"], **quiet)
    subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
    yield Wine(program)
    subprocess.run(["wineserver", "--kill"])  # only that of this prefix


@pytest.fixture(scope="session")
def linux_program(tmp_path_factory):
    """The program of the Linux wheel."""
    wheel = zipfile.ZipFile(artefact("*linux*.whl"))
    (name,) = [name for name in wheel.namelist() if name.endswith("/scripts/npuprof")]
    program = wheel.extract(name, tmp_path_factory.mktemp("unzipped"))
    os.chmod(program, 0o755)
    return program
