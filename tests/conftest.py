import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from helpers import INFOGRAPHICS, ROOT, SAMPLE, build, build_images, needs

os.environ.pop("VQAFORGE_CONTACT", None)  # with one, a build of real pages would fetch their images
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The shipped sample, built once by the real command with the real reranker: its store and its report."""
    store = tmp_path_factory.mktemp("store")
    return store, build(store, SAMPLE, "--workers", 2)


@pytest.fixture(scope="session")
def pictured(tmp_path_factory):
    """Likewise the shipped infographics, with the real OCR."""
    store = tmp_path_factory.mktemp("pictured")
    return store, build_images(store, INFOGRAPHICS, "--workers", 2)


@pytest.fixture
def release_copy(built, tmp_path):
    return Path(shutil.copytree(built[1]["release"], tmp_path / "release"))


@pytest.fixture(scope="session")
def corpus():
    folder = (ROOT / os.environ.get("VQAFORGE_CORPUS", "../shared/corpus") / "wiki").resolve()
    needs(folder.is_dir(), "real articles in $VQAFORGE_CORPUS/wiki")
    return folder
