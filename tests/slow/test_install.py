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


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_is_whole_and_builds_the_same_release(way, checkout, built, tmp_path):
    sources = files_in(checkout / "src" / "vqaforge")
    target = f"git+{checkout.as_uri()}"
    if way == "wheel":  # built from the sdist, so that is tested too
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout], check=True)
        target = next((tmp_path / "dist").glob("*.whl"))
    venv.create(home := tmp_path / "venv", with_pip=True)
    subprocess.run([home / "bin" / "pip", "install", "--quiet", "--no-deps", target], check=True)
    # The dependencies are borrowed. A path file does not run the borrowed folder's own, so the checkout stays unseen.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert files_in(next(home.glob("lib/*/site-packages/vqaforge"))) >= sources
    shutil.rmtree(checkout)
    command, store = {"command": home / "bin" / "vqaforge", "cwd": tmp_path}, built[0]
    if way == "wheel":  # the files are the same either way, so one build tries them
        run("demo", "--store", store := "store", **command)
    verified = run("verify", "demo" if way == "wheel" else built[1]["release"], "--store", store, "--json", **command)
    assert json.loads(verified.stdout)["version"] == built[1]["version"]
