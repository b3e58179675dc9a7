import pytest
from reviewing import wiki_release

from vqaforge.release.versions import open_release


@pytest.fixture(scope="session")
def demo(built):
    return open_release(built[1]["release"])


@pytest.fixture(scope="session")
def proved(demo):
    return list(demo.questions())


@pytest.fixture
def few(tmp_path, demo, proved):
    """Makes a release of the first few questions, with the next ones as the filter's rejects."""
    return lambda count=1, refused=0: wiki_release(tmp_path, demo, proved[:count], proved[count : count + refused])
