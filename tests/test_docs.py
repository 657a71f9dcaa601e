"""The docs' examples run, the reference is complete, and the example package installs."""

import doctest
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from drawn import writing
from PIL import Image

import hwdemog
from hwdemog.cli import main
from hwdemog.hookspecs import KINDS
from hwdemog.plugins import registry

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
# A `console` block needs the network or data that the tests lack, and is not run.
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run(*command, cwd, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, **variables}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


RELEASED = ROOT / "tests/fixtures/release_0_1/examples"
EXAMPLES = {name: BLOCK.findall(text) for name, text in TEXTS.items() if BLOCK.search(text)}
for path in sorted(RELEASED.glob("*.md")):
    blocks = BLOCK.findall(path.read_text(encoding="utf-8"))
    if blocks not in EXAMPLES.values():
        EXAMPLES[f"{path.name} of 0.1.0"] = blocks


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples_run(tmp_path, folder, name):
    shutil.copytree(folder, tmp_path / "my_data")
    Image.fromarray(writing()).save(tmp_path / "scan.png")
    for language, code in EXAMPLES[name]:
        if file := re.match(r"# (\w+\.(py|toml))\n", code):
            (tmp_path / file[1]).write_text(code, encoding="utf-8")
        else:
            shell = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
            run(*shell, code, cwd=tmp_path, HWDEMOG_DATA="demo:writers=40")
    if name == "paper.md":
        check_the_paper(tmp_path)


def check_the_paper(folder):
    """Every file that its LaTeX names was made, and the new descriptor is scored and cited."""
    named = re.findall(r"\\(?:input|includegraphics|bibliography)\{(.*)\}", TEXTS["paper.md"])
    files = {name: (folder / name).read_bytes() for name in named}
    assert re.search(rb"gaps & \S*[01]\.\d{3} \(", files["study/tables.tex"])
    assert b"Corrected p" in files["test/tables.tex"]
    assert rb"\cite{gaps}" in files["study/methods.tex"]
    assert b"@unpublished{gaps," in files["study/references.bib"]
    assert rb"\cite{gaps}" in (folder / "test/methods.tex").read_bytes()  # Through the fused run.


def test_the_public_functions_have_examples_that_run(tmp_path, folder, monkeypatch):
    shutil.copytree(folder, tmp_path / "my_data")
    Image.fromarray(writing()).save(tmp_path / "scan.png")
    (tmp_path / "idea.py").write_text(BLOCK.search(TEXTS["plugins.md"])[2])
    monkeypatch.chdir(tmp_path)
    public = {name: getattr(hwdemog, name) for name in hwdemog.__all__}
    runner, finder = doctest.DocTestRunner(), doctest.DocTestFinder(recurse=False)
    for name, thing in public.items():
        if inspect.isfunction(thing):
            assert all(f"{part}\n---" in thing.__doc__ for part in ("Parameters", "Examples"))
        if inspect.isfunction(thing) or inspect.isclass(thing):
            for example in finder.find(thing, name, globs={"hwdemog": hwdemog, **public}):
                runner.run(example)
    assert runner.tries > 20
    assert runner.failures == 0


def test_the_tutorials_target_finds_the_age_bands_of_csafe(tmp_path):
    (tmp_path / "idea.py").write_text(BLOCK.search(TEXTS["plugins.md"])[2])
    hwdemog.load_plugin(tmp_path / "idea.py")
    hwdemog.testing.check_target("generation", [({"agegroup": "61+"}, "old")])


def test_every_command_option_hook_plugin_and_name_is_documented():
    options = [o for c in main.commands.values() for o in c.params if isinstance(o, click.Option)]
    plugins = [plugin for kind in KINDS for plugin in registry.registry().of_kind(kind)]
    wanted = {
        "commands.md": [*main.commands, *(option.opts[0] for option in options)],
        "python.md": hwdemog.__all__,
        "plugins.md": KINDS,
        "methods.md": [p.name for p in plugins if p.kind in KINDS[:7] and p.package == "hwdemog"],
        "data.md": [p.name for p in plugins if p.kind in KINDS[7:] and p.package == "hwdemog"],
    }
    for page, names in wanted.items():
        assert [
            name for name in names if not re.search(rf"`(@?hwdemog\.|Page\.)?{name}\b", TEXTS[page])
        ] == []


def test_links_lead_somewhere():
    for name, text in TEXTS.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            goal = PAGES[name].parent / file if file else PAGES[name]
            assert goal.exists(), f"{name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", goal.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [h.lower().replace(" ", "-") for h in headings], (
                    f"{name}: {anchor}"
                )


def test_the_example_package_installs_and_runs_through_the_command_line(tmp_path):
    source = shutil.copytree(ROOT / "examples/hwdemog-example", tmp_path / "source")
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", "site", source, cwd=tmp_path)
    job = "--feature run_lengths --classifier forest --protocol holdout --target generation"
    command = ["hwdemog", "run", *job.split(), "--data", "demo:writers=120", "--json"]
    summary = json.loads(run(*command, cwd=tmp_path, PYTHONPATH="site"))
    assert summary["classes"] == ["old", "young"]
    assert summary["versions"]["hwdemog-example"] == "0.1.0"
    run("pytest", source / "test_example.py", cwd=tmp_path, PYTHONPATH="site")
