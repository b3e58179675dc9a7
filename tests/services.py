"""Real servers on loopback: Prefect, S3 and Ray, and a relay that can be cut."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import boto3
import psutil
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from vqaforge.store.opening import open_store

PROGRAMS = Path(__file__).parent.parent / "build" / "programs" / "bin"
AWS = {
    "AWS_ACCESS_KEY_ID": "made-up",
    "AWS_SECRET_ACCESS_KEY": "made-up-for-a-test",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_TOKEN": uuid.uuid4().hex,
}


def program(name):
    return shutil.which(name, path=f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def until(found, seconds=240):
    """The first value that is true."""
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.5)
    return value


def kill_all(process):
    with suppress(psutil.Error):
        for one in (root := psutil.Process(process.pid), *root.children(recursive=True)):
            with suppress(psutil.Error):
                one.send_signal(signal.SIGKILL)
    process.wait()


@cache
def prefect_url():
    """One server for all builds of this process that do not look at their store's own, which is slow to start."""
    from vqaforge.flows.hosting.server import serve

    atexit.register((stack := ExitStack()).close)
    home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    address, wait = stack.enter_context(serve(open_store(home)))
    wait()
    return f"{address}/api"


def s3_client(endpoint):
    keys = {"aws_access_key_id": AWS["AWS_ACCESS_KEY_ID"], "aws_secret_access_key": AWS["AWS_SECRET_ACCESS_KEY"]}
    config = Config(retries={"total_max_attempts": 1}, request_checksum_calculation="when_required")
    return boto3.client("s3", "us-east-1", endpoint_url=endpoint, config=config, **keys)


@contextmanager
def s3_server(folder, weed=None):
    """SeaweedFS if its program is given, else moto. Yields the address of a server that has the bucket `forge`."""
    port, *others = free_ports(8)
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    if weed:
        parts = [f"{part}.port{rpc}" for part in ("master", "volume", "filer") for rpc in ("", ".grpc")]
        ports = [f"-{part}={number}" for part, number in zip([*parts, "s3.port.grpc"], others, strict=True)]
        command = [weed, "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", f"-s3.port={port}"]
        command += [*ports, "-s3.port.iceberg=0", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]
        command += ["-volume.max=64"]
    client = s3_client(endpoint := f"http://127.0.0.1:{port}")

    def ready():
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="forge")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="forge", Key="ready", Body=b"yes")

    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | AWS, stdout=log, stderr=log)
    try:
        until(ready)
        yield endpoint
    finally:
        kill_all(server)


class Machines:
    """A new store in a bucket, as several machines see it: each has a working folder of its own."""

    def __init__(self, endpoint, folder, monkeypatch):
        self.prefix = f"stores/{uuid.uuid4().hex}"
        self.url, self.client = f"s3://forge/{self.prefix}", s3_client(endpoint)
        self._folder, self._patch = folder, monkeypatch
        for name, value in (AWS | {"AWS_ENDPOINT_URL_S3": endpoint}).items():
            monkeypatch.setenv(name, value)

    def on(self, machine):
        """The store as that machine sees it. Commands and library calls now run there."""
        from vqaforge.store.opening import open_store

        self._patch.setenv("VQAFORGE_WORK", str(self._folder / machine))
        return open_store(self.url)

    def keys(self, below=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket="forge", Prefix=f"{self.prefix}/{below}")
        return {one["Key"].removeprefix(f"{self.prefix}/") for page in pages for one in page.get("Contents", ())}

    def put(self, key, content):
        self.client.put_object(Bucket="forge", Key=f"{self.prefix}/{key}", Body=content)


class Relay:
    """Passes connections on to a port of this machine, until it is cut."""

    def __init__(self, url):
        self._target, [self._port], self._open = int(url.split(":")[2].split("/")[0]), free_ports(1), []
        self.url = url.replace(f":{self._target}", f":{self._port}")
        self.mend()

    def mend(self):
        self._open.append(listener := socket.create_server(("127.0.0.1", self._port)))
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def cut(self, seconds=None):
        while self._open:
            with suppress(OSError), closing(self._open.pop(0)) as one:
                one.shutdown(socket.SHUT_RDWR)
        if seconds:
            threading.Timer(seconds, self.mend).start()

    def _accept(self, listener):
        with suppress(OSError):
            while near := listener.accept()[0]:
                self._open += [near, far := socket.create_connection(("127.0.0.1", self._target))]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


@contextmanager
def ray_cluster():
    """A head that does no work, and two nodes with a CPU and a working folder each. Yields its address and them."""
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder, ExitStack() as stack:
        # Without this file the head asks cloud providers' metadata services where it runs, whatever else it is told.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        models = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
        clean = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
        # Ray would replace 127.0.0.1 by the machine's outer address.
        address, quick = f"127.0.0.2:{free_ports(1)[0]}", {"RAY_health_check_period_ms": "1000"}
        quick["RAY_worker_niceness"] = "0"  # else the tests beside it starve its workers

        def start(name, host, *options):
            own = {"HOME": folder, "HF_HOME": models, "VQAFORGE_WORK": f"{folder}/{name}", "PYTHONUNBUFFERED": "1"}
            command = [Path(sys.executable).with_name("ray"), "start", "--block", *options]
            command += [f"--node-ip-address={host}", "--object-store-memory=100000000", "--disable-usage-stats"]
            with (log := Path(folder, f"{name}.log")).open("w") as file:
                node = subprocess.Popen(command, env=clean | RAY | quick | own, stdout=file, stderr=file)
            stack.callback(kill_all, node)
            until(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None)
            assert node.poll() is None, log.read_text()
            return node

        ports = (f"--port={address.split(':')[1]}", f"--ray-client-server-port={free_ports(1)[0]}")
        start(
            "head", "127.0.0.2", "--head", "--num-cpus=0", *ports, "--include-dashboard=false", f"--temp-dir={folder}"
        )
        yield address, [start(f"node{n}", f"127.0.0.{n}", "--num-cpus=1", f"--address={address}") for n in (3, 4)]
