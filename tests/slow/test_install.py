"""The package as users install it, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from helpers import ROOT, needs, run

pytestmark = pytest.mark.slow


@pytest.fixture
def checkout(tmp_path):
    """The working tree as a repository of its own."""
    needs(shutil.which("git") and (ROOT / ".git").exists(), "git and a checkout")
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.splitlines()):
        (tmp_path / "checkout" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "checkout" / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "all"]):
        subprocess.run(["git", *step], cwd=tmp_path / "checkout", check=True)
    return tmp_path / "checkout"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_builds_the_same_release(way, checkout, built, tmp_path):
    target = f"git+{checkout.as_uri()}"
    if way == "wheel":  # built from the sdist, so that is tested too
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout], check=True)
        target = next((tmp_path / "dist").glob("*.whl"))
    venv.create(home := tmp_path / "venv", with_pip=True)
    subprocess.run([home / "bin" / "pip", "install", "--quiet", "--no-deps", target], check=True)
    # The dependencies are borrowed. A path file does not run the borrowed folder's own, so the checkout stays unseen.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(checkout)
    command = {"command": home / "bin" / "vqaforge", "cwd": tmp_path}
    run("demo", "--store", "store", **command)
    assert (
        json.loads(run("verify", "demo", "--store", "store", "--json", **command).stdout)["version"]
        == built[1]["version"]
    )
