"""Just enough of WebDriver to use the app's real webviews by what they say."""

import functools
import json
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from headless import area, run, until

AXE = Path(__file__).parents[2] / "ui/node_modules/axe-core/axe.min.js"

# The first control in a scope whose accessible name or text starts with the given words.
FIND = """
const [name, within] = arguments;
const words = (node) => (node.getAttribute("aria-label") ?? node.labels?.[0]?.innerText ?? node.innerText).trim();
const scopes = within ? [...document.querySelectorAll("li, dialog[open], form, section, header, footer, [role=tablist]")]
  .filter((node) => node.innerText.includes(within)).sort((a, b) => a.innerText.length - b.innerText.length)
  : [document.querySelector("dialog[open]") ?? document];
return scopes.flatMap((scope) => [...scope.querySelectorAll("button, input, select, textarea, summary")])
  .find((node) => !node.disabled && !node.closest("[hidden]") && words(node).startsWith(name)) ?? null;
"""

CUT_OFF = """
const isCut = (node) => {
  const {left, right, width} = node.getBoundingClientRect();
  if (!width || node.closest(".cut, .unseen, option")) return false;
  for (let outer = node.parentElement; outer; outer = outer.parentElement) {
    const edge = outer.getBoundingClientRect();
    const clips = getComputedStyle(outer).overflowX !== "visible" || outer.matches("td, .card");
    if (clips && (left < edge.left - 1 || right > edge.right + 1)) return true;
  }
  if (node.matches("select")) {
    const whole = node.parentElement.appendChild(node.cloneNode(true));
    whole.style.position = "fixed";
    const wanted = whole.getBoundingClientRect().width;
    whole.remove();
    return width < wanted - 1;
  }
  return node.matches("td, th, button") && node.scrollWidth > node.clientWidth + 1;
};
return [...document.body.querySelectorAll("*")].filter(isCut).map((node) => node.outerHTML.slice(0, 160));
"""


class Driver:
    def __init__(self, command, env, log):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        env = env | {"TAURI_WEBVIEW_AUTOMATION": "true"}
        driver = ["WebKitWebDriver", f"--port={port}"]
        self.process = subprocess.Popen(driver, env=env, stdout=log, stderr=log, process_group=0)
        until(self.listening, "the driver did not start")
        self.options = {"webkitgtk:browserOptions": {"binary": command[0], "args": command[1:]}}

    def connect(self):
        """Starts the app. It returns once there is a window."""
        self.url += "/session/" + self.send("/session", {"capabilities": {"alwaysMatch": self.options}})["sessionId"]

    def listening(self):
        try:
            return self.send("/status")
        except OSError:
            return False

    def send(self, path, body=None):
        request = urllib.request.Request(self.url + path, None if body is None else json.dumps(body).encode())
        try:
            with urllib.request.urlopen(request, timeout=90) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"{path}: {error.read().decode()}") from None

    def switch(self, name):
        """Turns to the window that shows this page."""

        def found():
            for handle in self.send("/window/handles"):
                try:
                    self.send("/window", {"handle": handle})
                    if self.script("return location.pathname") == f"/{name}.html":
                        return True
                except RuntimeError:
                    continue  # it closed meanwhile
            return False

        until(found, f"no {name} page")
        return self

    def script(self, source, *args):
        return self.send("/execute/sync", {"script": source, "args": args})

    def text(self, selector="body"):
        text = self.script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)
        return " ".join(text.replace("\u2068", "").replace("\u2069", "").split())

    def shows(self, *phrases, selector="body", timeout=30):
        text = functools.partial(self.text, selector)
        for phrase in phrases:
            until(lambda p=phrase: p in text(), lambda p=phrase: f"{p!r} in {text()!r}", timeout)

    def drops(self, phrase, selector="body"):
        until(lambda: phrase not in self.text(selector), f"{phrase!r} is still shown")

    def find(self, name, within=None):
        return until(lambda: self.script(FIND, name, within), lambda: f"no control {name!r} in {self.text()!r}")

    def on(self, element, action, body):
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        self.send(f"/element/{next(iter(element.values()))}/{action}", body)

    def press(self, name, within=None):
        element = self.find(name, within)
        try:
            self.on(element, "click", {})
        except RuntimeError as error:
            # A button that closes its window can do so before the driver answers.
            if "no such window" not in str(error):
                raise

    def double_click(self, name, within=None):
        """With the real pointer, so that the second click lands on whatever is there by then."""
        source = """arguments[0].scrollIntoView({block: "center"});
            const {x, y, width, height} = arguments[0].getBoundingClientRect();
            return [x + width / 2, y + height / 2].map(Math.round)"""
        x, y = self.script(source, self.find(name, within))
        left, top, *_ = area(self.script("return document.title"))
        run("xdotool", "mousemove", left + x, top + y, "click", "--repeat", 2, "--delay", 150, 1)

    def enter(self, name, text, within=None):
        """Types over a field's text, then Enter."""
        field = self.find(name, within)
        self.script("arguments[0].focus(); arguments[0].select()", field)
        self.on(field, "value", {"text": f"\ue003{text}\ue007"})

    def value(self, name):
        return self.script("return arguments[0].value", self.find(name))

    def choose(self, name, option):
        source = """const [select, text] = arguments, index = [...select.options].findIndex((one) => one.text === text);
            if (index < 0) return false;
            select.selectedIndex = index;
            return select.dispatchEvent(new Event('change', {bubbles: true}))"""
        until(lambda: self.script(source, self.find(name), option), f"no choice {option!r} in {name!r}")

    def focus(self):
        return self.script("const a = document.activeElement; return a.getAttribute('aria-label') ?? a.innerText")

    def cut_off(self):
        """The texts and controls that are partly out of sight sideways, with no ellipsis to say so."""
        return self.script(CUT_OFF)

    def violations(self):
        """What axe-core finds against WCAG 2.1 AA and its best practices."""
        self.script(f"if (!window.axe) {{ {AXE.read_text()} }}")
        source = """axe.run({preload: false}).then((found) => arguments[0](found.violations.flatMap(
            (fault) => fault.nodes.map((node) => `${fault.id}: ${node.html.slice(0, 160)} ${node.failureSummary}`))))"""
        return self.send("/execute/async", {"script": source, "args": []})
