"""The docs list the findings that are declared, and the source gives each."""

import re

from support import ROOT

CODE = r"[a-z0-9]+(?:-[a-z0-9]+)*"
DECLARATIONS = (ROOT / "host" / "base" / "findings.def").read_text()
DECLARED = re.findall(rf'^FINDING\((\w+), "({CODE})", (\w+),', DECLARATIONS, re.M)
CODES = {code for name, code, _ in DECLARED if name != "OTHER"}
LISTED = re.findall(rf"^\| `({CODE})` \| (\w*)", (ROOT / "docs" / "findings.md").read_text(), re.M)
OF_COMPARISONS = re.findall(rf"`({CODE})`", (ROOT / "docs" / "diff.md").read_text())


def test_every_code_is_listed():
    assert {"capture-loss", "zero-counter", "move-weights", "bound-sram"} <= CODES
    assert sorted(CODES - {*dict(LISTED), *OF_COMPARISONS}) == []


def test_every_listed_code_is_declared_and_listed_once():
    assert [code for code, _ in LISTED if code not in CODES] == []
    assert len(LISTED) == len(dict(LISTED))


def test_listed_severities_are_the_declared_ones():
    declared = {code: severity.lower() for _, code, severity in DECLARED}
    stated = {code: word for code, word in LISTED if word in set(declared.values())}
    assert len(stated) > 50
    assert stated == {code: declared[code] for code in stated}


def test_every_declared_finding_is_given_somewhere():
    source = "".join(path.read_text() for path in (ROOT / "host").rglob("*.c"))
    given = set(re.findall(r"\bFINDING_(\w+)", source))
    assert [name for name, _, _ in DECLARED if name not in given] == []
