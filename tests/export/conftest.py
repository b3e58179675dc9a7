import pytest
from export import made


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    return made.wiki(tmp_path_factory.mktemp("wiki"))


@pytest.fixture(scope="session")
def posters(tmp_path_factory):
    return made.infographics(tmp_path_factory.mktemp("posters"))
