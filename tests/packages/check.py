"""check.py PACKAGE: installs one package on this system, uses it and removes it. Start it with `run`."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path, PurePosixPath

sys.path.append(str(Path(__file__).parents[1] / "desktop"))
from transcripts import FINE, FULL, Session  # noqa: E402

SCREEN = Path("target/screen.png")
SCREENSHOT_ON_WINDOWS = f"""Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$size = [Windows.Forms.Screen]::PrimaryScreen.Bounds.Size
$picture = New-Object Drawing.Bitmap $size.Width, $size.Height
[Drawing.Graphics]::FromImage($picture).CopyFromScreen(0, 0, 0, 0, $size)
$picture.Save('{SCREEN.absolute()}')"""


def run(*command, status=0, **options):
    ran = subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8", timeout=300, **options)
    assert ran.returncode == status, f"{command} ended with {ran.returncode}:\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def until(condition, failure):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.2)


class User:
    """A home folder with one session that is nearly full."""

    def __init__(self, home):
        self.home, self.claude, self.data = home, home / ".claude", home / "freeboard"
        folders = {"CLAUDE_CONFIG_DIR": self.claude, "CODEX_HOME": home / ".codex", "FREEBOARD_HOME": self.data}
        self.env = os.environ | {name: str(folder) for name, folder in (folders | {"HOME": home}).items()}
        self.session = Session(self.claude, PurePosixPath("/work/shop"), "Discount codes")
        self.session.say("Never touch the payments table.").reply(FINE).say("Carry on.").grow(FULL)

    def has_hooks(self):
        return "PreCompact" in json.loads((self.claude / "settings.json").read_text("utf-8")).get("hooks", {})

    def uses_command(self, *program):
        sessions = json.loads(run(*program, "check", "--json", status=1, env=self.env))
        assert self.session.id in json.dumps(sessions), sessions
        run(*program, "pin", "Keep the old API.", "--session", self.session.id, env=self.env)
        run(*program, "install", env=self.env)
        assert self.has_hooks()

    def stored(self, table):
        with contextlib.suppress(sqlite3.OperationalError):
            uri = (self.data / "freeboard.db").as_uri() + "?mode=ro"
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as store:
                return store.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
        return 0

    def compacts(self):
        """The app is watching if a compaction reaches its history."""
        before = self.stored("past_compactions")
        self.session.compact("Carry on.").reply(FINE).save()
        until(lambda: self.stored("past_compactions") > before, "the app did not see a compaction")

    @contextlib.contextmanager
    def app(self, *program):
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(program, env=self.env, stderr=log, start_new_session=True)
            try:
                until(lambda: self.stored("preferences WHERE key = 'welcomed'"), "the first window did not open")
                self.compacts()
                yield
                self.compacts()
                assert process.poll() is None, "the app quit"
            finally:
                process.kill() if os.name == "nt" else os.killpg(process.pid, 9)
                process.wait()
                log.seek(0)
                print(errors := log.read(), end="", file=sys.stderr)
            assert "panicked" not in errors


def archive(package, user):
    with tarfile.open(package) as packed:
        packed.extractall(user.home)
    folder = user.home / package.name.removesuffix(".tar.gz")
    assert (folder / "manual/freeboard.1").exists() and (folder / "LICENSE").exists()
    program = shutil.which("freeboard", path=folder)
    if sys.platform != "linux":
        return user.uses_command(program)
    # The home folder becomes the root: no C library, no /etc and no /dev. /proc tells a program where it lies.
    user.env = {"HOME": "/", "FREEBOARD_HOME": "/freeboard"}
    (user.home / "proc").mkdir()
    alone = [shutil.which("unshare"), "--net", "--pid", "--fork", "--mount-proc", f"--root={user.home}"]
    user.uses_command(*alone, f"/{folder.name}/freeboard")


def deb(package, user):
    old = package.with_name("old.deb")
    if not old.exists():
        run("dpkg-deb", "--raw-extract", package, user.home / "old")
        run("sed", "-i", "s/^Version: .*/Version: 0.0.0/", user.home / "old/DEBIAN/control")
        run("dpkg-deb", "-Znone", "--build", user.home / "old", old)
    run("dpkg", "--install", old)
    user.uses_command("/usr/bin/freeboard")
    with user.app("/usr/bin/freeboard-tray"):
        run("dpkg", "--install", package)
    assert run("dpkg-query", "-Wf", "${Version}", "freeboard") == run("freeboard", "--version").split()[-1]
    assert run("dpkg", "--verify", "freeboard") == ""
    assert user.has_hooks() and user.stored("pins") == 1
    with user.app("/usr/bin/freeboard-tray"):
        run("freeboard", "uninstall", env=user.env)
    assert not user.has_hooks()

    files = [path for path in map(Path, run("dpkg", "--listfiles", "freeboard").splitlines()) if path.is_file()]
    assert {"freeboard", "freeboard-tray", "freeboard.1", "Freeboard.desktop"} <= {path.name for path in files}, files
    run("apt-get", "purge", "-y", "freeboard")
    assert not [path for path in files if path.exists()]
    assert user.stored("pins") == 1


def appimage(package, user):
    package.chmod(0o755)
    with user.app(package, "--appimage-extract-and-run"):
        run(package, "--appimage-extract", cwd=user.home)
        user.uses_command(user.home / "squashfs-root/usr/bin/freeboard")


def dmg(package, user):
    volume, app = user.home / "volume", Path("/Applications/Freeboard.app")
    run("hdiutil", "attach", package, "-nobrowse", "-mountpoint", volume, input="Y\n")
    run("ditto", volume / app.name, app)
    run("hdiutil", "detach", volume, "-force")
    # A downloaded bundle that fails this is "damaged", with no Open Anyway.
    run("codesign", "--verify", "--deep", "--strict", app)
    user.uses_command(app / "Contents/MacOS/freeboard")
    with user.app(app / "Contents/MacOS/freeboard-tray"):
        time.sleep(5)
        subprocess.run(["screencapture", "-x", SCREEN], check=False)
    shutil.rmtree(app)


def nsis(package, user):
    folder = Path(os.environ["LOCALAPPDATA"]) / "Freeboard"
    run(package, "/S", env=user.env)
    user.uses_command(folder / "freeboard.exe")
    assert b"vcruntime140" not in (folder / "freeboard.exe").read_bytes().lower()
    with user.app(folder / "freeboard-tray.exe"):
        time.sleep(5)
        subprocess.run(["powershell", "-NoProfile", "-Command", SCREENSHOT_ON_WINDOWS], check=False)

    # This is how a newer installer runs the uninstaller. NSIS wants its last argument unquoted.
    subprocess.run(f'"{folder}\\uninstall.exe" /S _?={folder}', env=user.env, check=True)
    run(package, "/S", env=user.env)
    assert user.has_hooks()
    run(folder / "uninstall.exe", "/S", env=user.env)
    until(lambda: not (folder / "freeboard.exe").exists(), "the uninstaller left the command")
    assert not user.has_hooks()


if __name__ == "__main__":
    package = Path(sys.argv[1])
    check = {".gz": archive, ".deb": deb, ".AppImage": appimage, ".dmg": dmg, ".exe": nsis}[package.suffix]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        check(package, User(Path(home).resolve()))
    print(f"{package.name}: ok")
