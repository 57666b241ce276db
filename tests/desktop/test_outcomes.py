"""Each action in the window shows its outcome, and leaves the keyboard somewhere useful."""

from harness import WINDOW, AppTest
from headless import clipboard, focused, keys, until
from transcripts import FINE, FULL

RULE = "Never write to the payments table."


class OutcomeTest(AppTest):
    def press_by_key(self, name, within=None):
        until(lambda: focused() == WINDOW)
        self.page.script("arguments[0].focus()", self.page.find(name, within))
        keys("Return")

    def has_focus(self, start):
        in_a_control = "return document.activeElement !== document.body"
        until(lambda: self.page.script(in_a_control) and self.page.focus().strip().startswith(start), self.page.focus)

    def test_the_focus_stays_or_moves_to_what_opened(self):
        shop = self.session("shop", "Codes", FULL)
        for rule in ("No Celery", "No cron"):
            self.freeboard("pin", "--project", rule, cwd=shop.cwd, check=True)
        page = self.drive()
        self.press_by_key("Read")
        self.has_focus("Back")
        keys("Return")
        self.has_focus("Read")

        self.press_by_key("Copy /compact")
        page.shows("line is copied", selector="dialog")
        keys("Escape")
        self.has_focus("Copy /compact")

        page.enter("Trigger for this session", "500000")
        self.press_by_key("Undo override")
        page.drops("Undo override")
        self.has_focus("Override")

        page.press("Pins")
        self.press_by_key("Edit", within="No cron")
        self.has_focus("The pin")
        keys("End", "s", "Return")
        page.shows("No crons")
        self.has_focus("Edit")
        self.assertIn("No crons", page.script("return document.activeElement.closest('li').innerText"))

    def test_the_write_down_prompt_is_said_to_be_copied(self):
        self.session("shop", "Codes", FULL)
        page = self.drive()
        page.press("Copy /compact")
        page.press("Copy a prompt")
        page.shows("The prompt is copied. Paste it into shop", selector="dialog")
        self.assertFalse(clipboard().startswith("/compact"))
        self.inspect("write-down")
        page.press("Copy the /compact line again")
        page.shows("The /compact line is copied", selector="dialog")
        self.assertTrue(clipboard().startswith("/compact"))

    def test_a_fields_error_goes_when_its_cause_is_mended(self):
        self.config.write_text("[thresholds\n")
        page = self.drive()
        page.press("Settings")
        page.enter("Keep history for", "0.")
        page.shows("was not saved")
        self.config.write_text("[thresholds]\n")
        page.drops("was not saved")

        for _ in range(2):
            page.enter("Name of the machine", "build")
            page.enter("Command that runs", "true")
            page.find("Remove build")
        page.shows("a different name for each remote")
        page.press("Remove build")
        page.drops("a different name for each remote")

    def test_a_projects_pin_is_named_promoted_and_removed_in_the_session_view(self):
        shop = self.session("shop", "Codes", FINE)
        self.freeboard("pin", "--project", RULE, cwd=shop.cwd, check=True)
        page = self.drive()
        page.press("Record and pins")
        page.shows(RULE, "pinned for the whole project")
        page.press("Add to CLAUDE.md")
        page.press("Add", within="Add this rule")
        page.press("Close")
        page.shows("in CLAUDE.md · pinned")
        page.drops("Add to CLAUDE.md")
        self.inspect("project-pin")
        page.press("Unpin from the project")
        page.drops(RULE)
        self.assertEqual(page.text("[role=alert]"), "")
        self.assertNotIn(RULE, self.freeboard("pins", cwd=shop.cwd).stdout)
