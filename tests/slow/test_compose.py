"""The files in docker/, as far as they can be checked without a Docker engine."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path, PurePosixPath

import pytest

from helpers import ROOT, SAMPLE, needs
from vqaforge.flows.hosting.schedule_file import read_schedule

pytestmark = pytest.mark.slow
DOCKER = ROOT / "docker"


def compose():
    path = os.pathsep.join((os.environ.get("PATH", ""), str(ROOT / "build" / "programs" / "bin")))
    if alone := shutil.which("docker-compose", path=path):
        return [alone]
    docker = shutil.which("docker", path=path)
    works = docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0
    return needs(works and [docker, "compose"], "docker compose")


def services(**variables):
    """As Compose reads them, without the developer's own variables and .env."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "DOCKER_CONFIG") if name in os.environ}
    arguments = ["--file", DOCKER / "compose.yaml", "--env-file", os.devnull, "config", "--format", "json"]
    done = subprocess.run([*compose(), *arguments], capture_output=True, text=True, env=kept | variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def test_only_the_two_apps_are_published_and_on_loopback():
    found = services(REVIEW_PORT="5300")
    ports = {(name, port["host_ip"], port["published"]) for name in found for port in found[name].get("ports", ())}
    assert ports == {("prefect", "127.0.0.1", "4200"), ("review", "127.0.0.1", "5300")}
    assert not any("network_mode" in service for service in found.values())
    assert "--url http://127.0.0.1:5300/" in found["review"]["command"][-1]


def test_a_password_reaches_its_server_and_every_client():
    found = services(POSTGRES_PASSWORD="first", S3_PASSWORD="second")
    assert "change-me" not in json.dumps(found)
    assert found["postgres"]["environment"]["POSTGRES_PASSWORD"] == "first"
    assert found["prefect"]["environment"]["PREFECT_SERVER_DATABASE_PASSWORD"] == "first"
    for name in ("s3", "bucket", "scheduler", "review"):
        assert found[name]["environment"]["AWS_SECRET_ACCESS_KEY"] == "second"


def test_the_image_does_not_run_as_root():
    users = [line.split()[1] for line in (DOCKER / "Dockerfile").read_text().splitlines() if line.startswith("USER ")]
    assert users[-1].partition(":")[0] not in ("root", "0")
    assert not any("user" in service for service in services().values())


def test_the_build_context_holds_every_folder_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = {PurePosixPath(folder).parts[0] for folder in project["tool"]["setuptools"]["package-dir"].values()}
    needed = {*folders, project["project"]["readme"], *project["project"]["license-files"], "constraints.txt"}
    assert {f"!{name}" for name in needed} <= set((DOCKER / "Dockerfile.dockerignore").read_text().splitlines())


@pytest.mark.parametrize("uncommented", [False, True])
def test_the_example_schedule_is_read(tmp_path, uncommented):
    text = (DOCKER / "schedule.toml").read_text()
    head, mark, rest = text.partition("# [datasets.")
    (tmp_path / "schedule.toml").write_text(head + f"\n{mark}{rest}".replace("\n# ", "\n") if uncommented else text)
    shutil.copytree(SAMPLE, tmp_path / "sample")
    datasets = read_schedule(str(tmp_path / "schedule.toml"), str(tmp_path / "store")).datasets
    assert {one.request.name: list(map(Path, one.request.sources)) for one in datasets} == {
        "demo": [tmp_path / "sample"],
        **({"monthly": [tmp_path / "input" / "*.ndjson.gz"]} if uncommented else {}),
    }
