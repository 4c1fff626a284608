"""The package as a whole: its layout, what importing it costs, its manual, and its samples."""

import ast
import doctest
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict
from pathlib import Path

import pytest

import toolpairs
from toolpairs.cli import main
from toolpairs.core.app_files import ROOT, SAMPLES
from toolpairs.diagnosis.findings import diagnose
from toolpairs.diagnosis.target import Options
from toolpairs.documents import open_path
from toolpairs.export.outcome import apply_plan
from toolpairs.export.plan import Plan

from .conversations import errors

PACKAGE = Path(toolpairs.__file__).parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_importing_loads_nothing_heavy():
    heavy = "{'streamlit', 'pandas', 'numpy', 'openai', 'toktok'}"
    code = f"import sys, toolpairs, toolpairs.cli; print({heavy} & sys.modules.keys())"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_all_lists_what_is_public():
    public = [name for name, value in vars(toolpairs).items() if callable(value)]

    assert sorted(public) == sorted(toolpairs.__all__)


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())

    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
    assert homes["Transcript"] == ["transcript/transcript.py"]


def test_at_most_five_modules_are_outside_the_folders():
    loose = [path.name for path in PACKAGE.glob("*.py")]

    assert 0 < len(loose) <= 5, loose


@pytest.mark.parametrize("path", [path for path in PAGES if ">>>" in path.read_text(encoding="utf-8")], ids=str)
def test_the_manuals_python_runs(path):
    result = doctest.testfile(str(path), module_relative=False, encoding="utf-8")

    assert (result.failed, result.attempted > 0) == (0, True)


def test_the_manuals_commands_print_what_it_shows(tmp_path, monkeypatch, capsys):
    shutil.copytree(SAMPLES, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    examples = [
        found
        for path in PAGES
        for found in re.findall(r"(?m)^\$ toolpairs (.*)\n((?:[^$`].*\n)*)", path.read_text(encoding="utf-8"))
    ]
    for command, shown in examples:
        status = main(shlex.split(command))

        printed = capsys.readouterr().out
        assert (status, printed if shown else "") == (int("Broken" in shown), shown)
    assert len(examples) > 4


def test_the_manuals_links_lead_somewhere():
    def leads_somewhere(page, anchor):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8")) if anchor and page.exists() else []
        anchors = [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
        return anchor in anchors if anchor else page.exists()

    links = [
        (path.parent / name if name else path, anchor)
        for path in PAGES
        for name, anchor in re.findall(r"\]\(([\w/.-]*)#?([\w-]*)\)", path.read_text(encoding="utf-8"))
    ]

    assert [link for link in links if not leads_somewhere(*link)] == []


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.json*")), ids=lambda path: path.stem)
def test_a_sample_is_as_broken_as_its_name_says_and_recover_mends_it(path):
    sources = list(open_path(path).sources())

    assert any(not diagnose(s.transcript, s.options(Options())).is_sound for s in sources) != path.stem.startswith(
        "sound"
    )
    assert [errors(apply_plan(source, Plan()).findings) for source in sources] == [[]] * len(sources)


@pytest.mark.skipif(not shutil.which("uv"), reason="building the wheel takes uv")
def test_the_wheel_holds_the_app_and_its_samples(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)

    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())

    wanted = [
        "_app/app.py",
        "_app/pages/rules.py",
        "_app/sample_data/long-agent-run.json",
        "_app/.streamlit/config.toml",
        "timeline/timeline.js",
        "ui/logo.svg",
    ]
    assert {f"toolpairs/{name}" for name in wanted} <= names
