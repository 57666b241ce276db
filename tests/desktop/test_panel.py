"""The panel, in the real webview."""

import subprocess
from datetime import timedelta

from harness import PANEL, WINDOW, AppTest
from headless import AMBER, GREEN, RED, area, click, clipboard, focused, keys, run, screen, until, window
from transcripts import CLOSE, FINE, FULL


class PanelTest(AppTest):
    def test_it_lists_the_worst_first_and_keeps_up(self):
        docs = self.session("docs", "Search index", FINE).register("busy")
        self.session("billing", "Retry webhooks", CLOSE, branch="fix/retries")
        self.drive()
        page = self.open_panel()
        page.shows("billing Retry webhooks Getting close fix/retries", "300k of 367k", selector="li")
        page.shows("1 session needs you", "main · working · just now")
        x, y, width, height = area(PANEL)
        self.assertLess(screen()[0] - x - width, 20)
        self.assertLess(y, 60)

        docs.grow(FULL)
        page.shows("docs Search index Compact now", selector="li")
        self.session("infra", "Alarms", FINE)
        until(lambda: area(PANEL)[3] > height + 60, "the panel did not grow")
        self.inspect("panel-light", PANEL)

    def test_it_works_by_keyboard(self):
        self.session("shop", "Codes", FULL)
        self.session("docs", "Search index", FINE)
        self.drive(dark=True)
        self.close_window()
        self.tray.turns(RED)
        page = self.open_panel()
        page.shows("Compact now")
        self.inspect("panel-dark", PANEL)
        until(lambda: focused() == PANEL)
        keys("Down", "Tab")
        until(lambda: page.focus() == "Mute shop (main): Codes", page.focus)
        keys("space")
        self.tray.turns(GREEN)
        page.shows("All clear")
        keys("Escape")
        until(lambda: not window(PANEL), "Escape did not close it")

        self.tray.choose("Check now")
        until(lambda: focused() == PANEL)
        keys("Down", "Return")
        until(lambda: window(WINDOW) and not window(PANEL))
        page.switch("main").shows("Search index", selector="[aria-current]")

    def test_it_closes_on_a_click_elsewhere_or_on_the_icon(self):
        self.drive()
        page = self.open_panel()
        page.shows("No live sessions", str(self.claude))
        self.inspect("panel-empty", PANEL)
        self.tray.click()
        until(lambda: not window(PANEL), "a second click did not close it")
        self.tray.choose("Check now")
        until(lambda: focused() == PANEL)
        x, y, _, height = area(WINDOW)
        click(x + 400, y + height - 20)
        until(lambda: not window(PANEL), "it stayed open without the focus")

    def test_it_is_kept_loaded_only_while_a_session_needs_the_user(self):
        def is_loaded():
            """Each page has a process, and the window's is always there."""
            return int(run("pgrep", "--count", "--pgroup", self.process.pid, "WebKitWebProc")) > 1

        shop = self.session("shop", "Codes", FINE)
        page = self.drive()
        self.tray.turns(GREEN)
        self.assertFalse(is_loaded())
        shop.grow(FULL)
        until(is_loaded)
        page.switch("panel")
        until(lambda: "Compact now" in page.script("return document.body.textContent"))
        height = "return document.querySelector('main > div').offsetHeight"
        while_hidden = page.script(height)
        self.assertFalse(window(PANEL))
        page.script("window.same = true")

        self.open_panel().shows("Compact now")
        self.assertEqual(page.script(height), while_hidden)
        page.press("Copy /compact")
        page.shows("Paste it into")
        keys("Escape")
        until(lambda: not window(PANEL))
        self.session("docs", "Search index", FINE)
        self.open_panel().shows("Search index")
        self.assertTrue(page.script("return window.same"))
        self.assertNotIn("Paste it into", page.text())
        until(
            lambda: page.script(
                "const main = document.querySelector('main'); return main.scrollHeight == main.clientHeight"
            )
        )
        self.inspect("panel-kept", PANEL)
        keys("Escape")
        until(lambda: not window(PANEL))

        shop.grow(FINE)
        self.tray.turns(GREEN)
        until(lambda: not is_loaded(), "the page stayed loaded", 60)

    def test_ended_sessions_fold_away_and_problems_are_named(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
            self.session("shop", "Codes", CLOSE).reply(CLOSE).save().register("idle", agent.pid)
            self.drive()
            self.tray.turns(AMBER)
        self.config.write_text("# mine\nwarn_at = \n")
        page = self.open_panel()
        page.shows("No live sessions", "The settings have a mistake", "config.toml")
        self.assertNotIn("Codes", page.text())
        page.press("1 ended")
        page.shows("shop Codes")
        self.inspect("panel-problem", PANEL)

    def test_a_parked_session_that_is_nearly_full_can_still_be_acted_on(self):
        self.session("shop", "Codes", FULL, age=timedelta(minutes=70)).reply(FULL).save().register("idle")
        self.drive()
        page = self.open_panel()
        page.shows("Only parked sessions are nearly full", "parked")
        self.inspect("panel-parked", PANEL)
        page.press("Copy /compact")
        until(lambda: clipboard().startswith("/compact"), clipboard)

    def test_only_what_is_on_the_clipboard_is_called_copied(self):
        self.session("shop", "Codes", FULL)
        docs = self.session("docs", "Search index", FULL)
        self.drive()
        page = self.open_panel()
        for name in ("shop", "docs"):
            page.press("Copy /compact", within=name)
            page.shows(f"Paste it into {name}")
            self.assertEqual(page.text().count("copied"), 1)
        docs.compact("Begin. Carry on.").reply(30_000).grow(FULL + 5_000)
        page.shows("350k of 367k")
        self.assertNotIn("copied", page.text())

    def test_a_page_runs_no_script_but_its_own(self):
        page = self.drive()
        page.script("""
            window.refused = [];
            document.addEventListener("securitypolicyviolation", (event) => refused.push(event.effectiveDirective));
            document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));""")
        until(lambda: page.script("return refused.length"))
        self.assertIsNone(page.script("return window.ran"))
