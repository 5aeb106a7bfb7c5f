"""Real web applications, served on loopback from a folder of their own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import requests

from harness.waiting import PATIENCE, eventually

PROGRAMS = Path(__file__).parents[1] / "browser/programs"
DJANGO_LOGIN = {"username": "admin", "password": "correct-horse-7"}
OTP_SETUP = {
    "settings.py": "INSTALLED_APPS += ['django_otp', 'django_otp.plugins.otp_totp']\n"
    "MIDDLEWARE += ['django_otp.middleware.OTPMiddleware']\n",
    "urls.py": "from django_otp.admin import OTPAdminSite\nadmin.site.__class__ = OTPAdminSite\n",
}


@contextlib.contextmanager
def serving(arguments, folder, environment):
    """Runs a Python server, with a free port for `{port}`, and gives its address once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, *(argument.format(port=port) for argument in arguments)]
    log_file, url = folder / ".server.log", f"http://127.0.0.1:{port}"
    with log_file.open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)

    def answers():
        with contextlib.suppress(requests.ConnectionError), requests.Session() as http:
            http.trust_env = False
            return http.get(url, allow_redirects=False, timeout=60) is not None

    try:
        eventually(lambda: process.poll() is not None or answers(), limit=90)
        assert process.poll() is None, log_file.read_text()
        yield url
    finally:
        process.terminate()
        # On a busy machine JupyterLab can take long to stop, which says nothing about deskhand.
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(20)
        process.kill()
        process.wait(PATIENCE)


@contextlib.contextmanager
def django_admin(folder, totp_key=None):
    """Gives the admin's address. DJANGO_LOGIN opens it, and its database is db.sqlite3 in `folder`.

    With `totp_key`, django-otp also asks for a one-time code.
    """
    environment = {"PATH": os.defpath, "DJANGO_SUPERUSER_PASSWORD": DJANGO_LOGIN["password"]}

    def run(*arguments):
        subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True, stdout=2)

    run("-m", "django", "startproject", "project", ".")
    for name, lines in OTP_SETUP.items() if totp_key else []:
        with (folder / "project" / name).open("a") as file:
            file.write(lines)
    run("manage.py", "migrate")
    run("manage.py", "createsuperuser", "--noinput", "--username", DJANGO_LOGIN["username"], "--email=admin@site.test")
    if totp_key:
        run("manage.py", "shell", "-c", f"User.objects.get().totpdevice_set.create(key='{totp_key.hex()}')")
    with serving(["manage.py", "runserver", "--noreload", "127.0.0.1:{port}"], folder, environment) as url:
        yield url + "/admin/"


@contextlib.contextmanager
def jupyter_lab(folder):
    """Gives an address that logs in. Notebooks are saved in `folder`."""
    home = folder / ".home"
    # Otherwise it asks whether to fetch news from the internet.
    news = home / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"
    news.parent.mkdir(parents=True)
    news.write_text(json.dumps({"fetchNews": "false", "checkForUpdates": False}))
    arguments = ["-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port={port}"]
    arguments += ["--IdentityProvider.token=lab", "--LabApp.extension_manager=readonly"]
    with serving(arguments, folder, {"PATH": os.defpath, "HOME": str(home)}) as url:
        yield url + "/lab?token=lab"


def streamlit(program, folder):
    arguments = ["-m", "streamlit", "run", str(PROGRAMS / program), "--server.port={port}"]
    arguments += ["--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"]
    return serving(arguments, folder, {"PATH": os.defpath, "HOME": str(folder)})


def nicegui(program, folder):
    return serving([str(PROGRAMS / program), "{port}"], folder, {"PATH": os.defpath})
