"""Real JupyterLab in real Chromium, for the browser tests, the benchmark and the screenshots."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 768}
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_CHROMIUM)
        yield browser
        browser.close()


@contextmanager
def jupyter_lab(home: Path):
    """Start the product's own command, with all of Jupyter's state kept under `home`."""
    settings = home / "config/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    folders = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "runtime")}
    options = ["--no-browser", "--port=0", "--ip=127.0.0.1", "--LabApp.expose_app_in_browser=True"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    with (home / "server.log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "explorer", "--dir", str(home / "lessons"), *options],
            env=os.environ | folders,
            stdout=log,
            stderr=log,
        )
    try:
        yield Server(home, process)
    finally:
        process.terminate()
        process.wait(30)


class Server:
    def __init__(self, home, process):
        self.folder, self.process, self._opened = home / "lessons", process, 0
        deadline = time.monotonic() + 60
        while not list(home.glob("runtime/jpserver-*-open.html")):
            assert process.poll() is None, (home / "server.log").read_text()
            assert time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.1)
        info = json.loads(next(home.glob("runtime/jpserver-*.json")).read_text())
        self.port, self.token = info["port"], info["token"]

    def url(self, path="", port=None):
        return f"http://127.0.0.1:{port or self.port}/{path}?token={self.token}"

    def open(self, browser, *cells, name=None, port=None, **context):
        """Open a new notebook of these cells, or the one named, in a workspace of its own."""
        self._opened += 1
        if name is None:
            name = f"scratch{self._opened}.ipynb"
            notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, self.folder / name)
        tab = Tab(browser.new_context(**{"viewport": LAPTOP} | context).new_page())
        tab.visit(self.url(f"lab/workspaces/w{self._opened}/tree/{name}", port))
        return tab


class Tab:
    """One browser tab with a notebook in it."""

    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(60_000)
        expect.set_options(timeout=30_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.url.startswith("blob:"):  # those are the browser's own memory
            self.requests.append(request.url)

    def visit(self, url):
        self.page.goto(url)
        self.page.wait_for_function(
            "() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            "?.status === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        expect(self.page.locator(".bx-player[data-step]").first).to_be_attached()
        return self

    def python(self, code):
        """Run code in the notebook's kernel, and return what it prints."""
        return self.page.evaluate(
            """async (code) => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const future = kernel.requestExecute({ code, store_history: false });
                let printed = "";
                future.onIOPub = ({ content }) => (printed += content.text ?? content.evalue ?? "");
                await future.done;
                return printed.trim();
            }""",
            code,
        )

    def part(self, name):
        return self.page.locator(f".bx-{name}").first

    def scroll_to_panel(self, index=0):
        self.page.locator(".bx-player").nth(index).evaluate(
            "(player) => player.closest('.jp-OutputArea-child')?.scrollIntoView({block: 'start'})"
        )

    def pixels(self):
        url = self.part("canvas").evaluate("(canvas) => canvas.toDataURL()")
        image = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
        return np.asarray(image.convert("RGB"))

    def close(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.context.close()
