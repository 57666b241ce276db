"""A real sshd on loopback, whose logins have a scratch home. It reads nothing of this machine's own set-up."""

import os
import signal
import socket
import subprocess
from pathlib import Path

from headless import until


class Sshd:
    def __init__(self, unpacked, folder, variables):
        self.program, self.folder, self.process = Path(unpacked, "usr/sbin/sshd"), folder, None
        folder.mkdir()
        for key in ["host", "user", "stranger"]:
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = {
            "ListenAddress": f"127.0.0.1:{self.port}",
            "HostKey": folder / "host",
            "AuthorizedKeysFile": folder / "user.pub",
            "PidFile": "none",
            "StrictModes": "no",
            "Banner": folder / "banner",
            "PermitUserRC": "no",
            "SetEnv": " ".join(f"{name}={value}" for name, value in variables.items()),
        }
        # Since OpenSSH 9.8, sshd is several programs.
        for setting, name in {"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"}.items():
            for path in Path(unpacked).rglob(name):
                settings[setting] = path
        (folder / "banner").write_text("Never share your password.\n")
        (folder / "config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
        (folder / "known").write_text(f"[127.0.0.1]:{self.port} {(folder / 'host.pub').read_text()}")

    def start(self):
        log = self.folder / "log"
        log.write_text("")
        self.process = subprocess.Popen([self.program, "-D", "-f", self.folder / "config", "-E", log], env={})
        until(lambda: "Server listening" in log.read_text(), log.read_text)

    def logins(self):
        return (self.folder / "log").read_text().count("Accepted publickey")

    def connections(self):
        """The processes that serve the open connections."""

        def below(pid):
            try:
                children = [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
                servers = [child for child in children if Path(f"/proc/{child}/comm").read_text().startswith("sshd")]
            except (FileNotFoundError, ProcessLookupError):
                # A connection closed meanwhile.
                return below(pid) if Path(f"/proc/{pid}").exists() else []
            return [one for server in servers for one in [*below(server), server]]

        return below(self.process.pid)

    def freeze(self):
        """The connections stay open and carry nothing, as when a network drops."""
        for pid in self.connections():
            os.kill(pid, signal.SIGSTOP)

    def stop(self):
        if self.process:
            for pid in self.connections():
                subprocess.run(["sh", "-c", f"kill -9 {pid} 2>/dev/null"], check=False)
            self.process.kill()
            self.process.wait()
            self.process = None

    def command(self, program, key="user", known="known", settings="none"):
        options = [f"UserKnownHostsFile={self.folder / known}", "GlobalKnownHostsFile=none", "IdentitiesOnly=yes"]
        flags = [word for option in [*options, "IdentityAgent=none"] for word in ["-o", option]]
        return [
            "ssh",
            "-F",
            str(settings),
            *flags,
            "-i",
            str(self.folder / key),
            "-p",
            str(self.port),
            "127.0.0.1",
            str(program),
        ]
