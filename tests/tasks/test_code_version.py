import pkgutil
import sys
from importlib import import_module

import pytest

from vqaforge.tasks.engine import code_version as versions
from vqaforge.tasks.engine.code_version import code_version, dependencies, library_version

STAGES = [
    f"{package}.{one.name}"
    for package in ("vqaforge.tasks.wiki", "vqaforge.tasks.infographics")
    for one in pkgutil.iter_modules(import_module(package).__path__)
]


@pytest.fixture
def version_of(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def version(source):
        (tmp_path / "own_stage.py").write_text(source)
        versions._read.cache_clear(), code_version.cache_clear(), sys.path_importer_cache.clear()
        return code_version("own_stage")

    return version


def test_a_stage_rests_on_what_it_imports_at_any_depth_and_on_no_other_stage():
    ours, libraries = dependencies("vqaforge.tasks.wiki.render")
    assert {"vqaforge.charts.drawing.render", "vqaforge.core.numbers"} <= ours  # the first is imported in a function
    assert "matplotlib" in libraries and not {"torch", "prefect", "boto3", "json"} & libraries
    assert not [name for name in ours if name.startswith(("vqaforge.tasks.engine", "vqaforge.tasks.wiki.rank"))]


@pytest.mark.parametrize(
    ("stage", "module"),
    [("infographics.generate", "llm.prompts"), ("infographics.filter", "core.numbers"), ("wiki.read", "tables.markup")],
)
def test_code_far_below_a_stage_counts(stage, module):
    assert f"vqaforge.{module}" in dependencies(f"vqaforge.tasks.{stage}")[0]


def test_a_library_that_only_a_child_process_imports_counts():
    assert {"resvg_py", "pypdfium2"} <= dependencies("vqaforge.tasks.infographics.hash")[1]


def test_every_library_that_a_stage_imports_has_a_known_version():
    libraries = {library for stage in STAGES for library in dependencies(stage)[1]}
    assert [library for library in libraries if library_version(library) is None] == []


def test_its_own_source_its_libraries_and_its_data_files_move_the_version(version_of, tmp_path, monkeypatch):
    monkeypatch.setattr(versions, "_data_files", lambda: [tmp_path / "weights.json"])
    (tmp_path / "weights.json").write_text("[1]")
    source = 'def f():\n    import numpy\n    return "weights.json"\n'
    first = version_of(source)
    assert first == version_of(source) != version_of(source + "x = 1\n")
    (tmp_path / "weights.json").write_text("[2]")
    second = version_of(source)
    monkeypatch.setattr(versions, "library_version", lambda library: "0.1")
    assert len({first, second, version_of(source)}) == 3
