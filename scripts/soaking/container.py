"""The machine under test, and a keeper beside it that holds its port and its two small disks across restarts."""

import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

DISKS = {"/data": "size=256m", "/home/desktop": "size=256m,uid=1000,gid=1000"}
PAGE_PORT, STREAM_PORT = 8000, 8001
LOOPBACK_ONLY = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
AS_IN_COMPOSE = ["--cap-drop=ALL", "--cap-add=SETUID", "--cap-add=SETGID", "--cap-add=KILL", "--restart=unless-stopped"]


def docker(*arguments: str) -> str:
    done = subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise RuntimeError(f"docker {' '.join(arguments)}: {done.stderr.strip()}")
    return done.stdout.strip()


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    group: int
    command: str


@dataclass(frozen=True)
class Footprint:
    """All but `processes` are the service's."""

    megabytes: int
    descriptors: int
    threads: int
    processes: int


@dataclass(frozen=True)
class Container:
    id: str
    keeper: str
    address: str
    token: str

    def processes(self) -> list[Process]:
        rows = docker("exec", self.id, "ps", "-eww", "-o", "pid=,ppid=,pgid=,args=").splitlines()
        fields = (row.split(maxsplit=3) for row in rows)
        return [Process(int(pid), int(parent), int(group), command) for pid, parent, group, command in fields]

    def service(self) -> int:
        return next(each.pid for each in self.processes() if each.parent == 1 and each.command.startswith("deskhand"))

    def signal(self, name: str, *pids: int) -> None:
        # A kill can take the container along, and with it this command.
        command = ["docker", "exec", self.id, "kill", "-s", name, *map(str, pids)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        if done.returncode and done.stderr.count("No such process") == len(pids):
            raise RuntimeError(done.stderr.strip())

    def footprint(self) -> Footprint:
        folder = f"/proc/{self.service()}"
        status = dict(line.split(":", 1) for line in docker("exec", self.id, "cat", f"{folder}/status").splitlines())
        descriptors = docker("exec", self.id, "ls", f"{folder}/fd").split()
        megabytes = int(status["RssAnon"].split()[0]) // 1024
        return Footprint(megabytes, len(descriptors), int(status["Threads"]), len(self.processes()))

    def fill_disks(self) -> None:
        for disk in DISKS:
            # Whatever is mounted there, no more is written than a small disk holds.
            script = 'head -c 257M /dev/zero 2>&1 >"$0/filler" | grep "No space left"'
            docker("exec", self.keeper, "sh", "-c", script, disk)

    def free_disks(self) -> None:
        docker("exec", self.keeper, "rm", *(f"{disk}/filler" for disk in DISKS))

    def warnings(self) -> list[str]:
        log = subprocess.run(["docker", "logs", self.id], capture_output=True, text=True, timeout=120).stderr
        return [line for line in log.splitlines() if '"level":"INFO"' not in line]


@contextmanager
def running(image: str, sockets: Path) -> Iterator[Container]:
    """The keeper passes two ports of the machine's loopback on to the sockets `page` and `stream` in `sockets`."""
    name, token = f"deskhand-soak-{secrets.token_hex(4)}", secrets.token_hex(16)
    keeper, mounts = f"{name}-keeper", list[str]()
    with ExitStack() as stack:

        def start(container: str, *arguments: str) -> None:
            docker("create", "--pull=never", f"--name={container}", *mounts, *arguments)
            stack.callback(docker, "rm", "--force", container)
            docker("start", container)

        for disk, options in DISKS.items():
            in_memory = ["--opt=type=tmpfs", "--opt=device=tmpfs", f"--opt=o={options}"]
            volume = docker("volume", "create", *in_memory, f"{name}-{Path(disk).name}")
            stack.callback(docker, "volume", "rm", volume)
            mounts.append(f"--volume={volume}:{disk}:nocopy")
        bridges = "".join(
            f"socat TCP-LISTEN:{port},bind=127.0.0.1,fork,nodelay UNIX-CONNECT:/sockets/{socket} & "
            for port, socket in [(PAGE_PORT, "page"), (STREAM_PORT, "stream")]
        )
        options_of_keeper = ["--publish=127.0.0.1::8722", f"--volume={sockets}:/sockets", "--no-healthcheck"]
        start(keeper, *options_of_keeper, "--entrypoint=sh", image, "-c", bridges + "wait")
        settings = [f"--env=DESKHAND_TOKEN={token}", f"--env=DESKHAND_CHROMIUM_FLAGS={LOOPBACK_ONLY}"]
        start(name, f"--network=container:{keeper}", *AS_IN_COMPOSE, *settings, image)
        yield Container(name, keeper, docker("port", keeper, "8722"), token)
