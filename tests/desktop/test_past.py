"""What past sessions give: the archive, answers, usage and lessons."""

from datetime import timedelta

from harness import AppTest
from headless import clipboard, until
from transcripts import FINE

IS_IN_VIEW = """
const mark = document.querySelector('.chosen mark');
const box = mark?.getBoundingClientRect();
return Boolean(box) && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === mark;
"""
MARKDOWN = (
    "So 2 ** 3 is 8, not 2 ** 4.\n\n1. Run:\n   ```\n   make <all>\n   ```\n\n| A | B |\n|---|---|\n| x \\| y | z |"
)


def texts(page, selector):
    return page.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText.trim())", selector)


class PastTest(AppTest):
    def test_a_deleted_session_is_found_in_the_archive_and_then_forgotten(self):
        shop = self.session("shop", "Queue design", FINE, age=timedelta(days=90))
        shop.say("Why not Celery?").reply(FINE, "Cron is enough for one job a night.")
        shop.say("Never use the old queue.").reply(FINE).save()
        self.freeboard("pin", "--project", "Never use the old queue.", cwd=shop.cwd, check=True)
        page = self.drive()
        page.shows("1 past session, back to")
        self.inspect("start")
        page.press("Settings")
        page.shows("The archive holds 1 session")
        shop.path.unlink()
        page.press("Search")
        page.enter("Words to find", "celery")
        page.shows("Cron is enough", "from the archive", selector="main li")
        self.inspect("search-archive")
        page.press("shop", within="Cron is enough")
        page.shows("The transcript has gone")
        page.press("Forget")
        self.inspect("forget")
        page.press("Forget it")
        page.shows("It has no transcript either", "has gone too: “Never use the old queue.”")
        self.inspect("forgotten")
        page.press("Close")
        self.assertIn("Nothing in any session", self.freeboard("recall", "celery", "--all").stdout)
        page.drops("Cron is enough")

    def test_a_match_is_marked_in_view_and_copied_whole_and_the_reader_follows(self):
        shop = self.session("shop", "Build", FINE)
        message = f"The quokka plan. {'It has many parts. ' * 40}The end."
        log = "compiling\n" * 600 + "the numbat is missing\n" + "compiling\n" * 600
        shop.say(message).tool(FINE, "Edit", {"file_path": str(shop.cwd / "cart.py")}, "Edited")
        shop.tool(FINE, "Bash", {"command": "make"}, log).reply(FINE, MARKDOWN)
        fork = shop.parent
        shop.say("Try the wombat.").reply(FINE)
        shop.parent = fork
        shop.say("Try again.").reply(FINE).save()
        page = self.drive()
        page.press("Search", within="History")
        page.enter("Words to find", "quokka")
        page.press("Copy", within="quokka")
        until(lambda: clipboard() == message, clipboard)
        page.choose("Who", "From tools")
        page.shows("No session has")
        page.enter("Words to find", "numbat")
        page.press("shop", within="numbat")
        until(lambda: page.script(IS_IN_VIEW))
        self.assertEqual(texts(page, ".prose li pre"), ["make <all>"])
        self.assertEqual(texts(page, ".prose td"), ["x | y", "z"])
        page.shows("So 2 ** 3 is 8, not 2 ** 4.")
        self.inspect("reader-match")
        shop.say("One more thing.").reply(FINE + 1, "It arrived live.").save()
        page.shows("It arrived live.")

        page.press("Back")
        page.choose("Who", "From anyone")
        page.enter("Words to find", "wombat")
        page.press("shop", within="wombat")
        page.shows("a turn that you later rewound")
        page.press("Back")
        page.enter("Words to find", " ")
        page.enter("Changed file", "cart.py")
        page.shows("cart.py", "Tool call", selector="main li")

    def test_usage_is_drawn_for_a_session_and_a_project(self):
        shop = self.session("shop", "Schema", 24_000)
        for number in range(5):
            shop.tool(24_000 + number * 9_000, "Read", {"file_path": str(shop.cwd / "schema.sql")}, "x" * 36_000)
        shop.tool(69_000, "Bash", {"command": "npm run build"}, "y" * 70_000).reply(87_000).save()
        page = self.drive()
        page.press("Usage", within="Context and trigger")
        page.shows("87k tokens", "schema.sql was read again 4 times", "One result took 18k")
        self.inspect("usage-session")
        page.press("Usage", within="History")
        page.choose("Project", "shop")
        page.shows("87k tokens", "Start-up")
        self.inspect("usage")
        page.press("Bash npm run build")
        page.shows("yyyy", selector=".chosen")

    def test_a_lesson_is_dismissed_pinned_or_added_to_the_instructions(self):
        for hours in (1, 2, 3):
            shop = self.session("shop", "Tests", FINE, age=timedelta(hours=hours)).say("Use pnpm instead of npm.")
            shop.tool(FINE, "Bash", {"command": "pytest"}, "Exit code 2\nE   KeyError: 'DATABASE_URL'")
            shop.lines[-1]["message"]["content"][0]["is_error"] = True
            shop.tool(FINE, "Bash", {"command": "DATABASE_URL=sqlite:// pytest"}, "3 passed").reply(FINE).save()
        page = self.drive(dark=True)
        page.press("Lessons")
        page.shows("KeyError: 'DATABASE_URL'", "DATABASE_URL=sqlite:// pytest", "Use pnpm instead of npm.")
        self.inspect("lessons")
        page.press("Dismiss", within="pnpm")
        page.drops("pnpm")
        page.press("Undo")
        page.press("Add to instructions", within="pnpm")
        page.shows("Standing rules", selector="dialog")
        page.press("Add")
        page.shows("Added to")
        self.assertIn("- Use pnpm instead of npm.", (shop.cwd / "CLAUDE.md").read_text())
        page.press("Pin", within="KeyError")
        page.shows("Nothing keeps coming back")
        self.assertIn("DATABASE_URL=sqlite://", self.freeboard("pins").stdout)

    def test_a_waiting_handoff_is_shown_and_taken_back(self):
        shop = self.session("shop", "Codes", FINE).say("Add codes.").reply(FINE).save()
        self.freeboard("handoff", shop.id, "--to", str(shop.cwd))
        page = self.drive()
        page.press("Hand off")
        page.find("Take back")
        self.inspect("hand-off-waiting")
        page.press("Take back")
        until(lambda: "cancelled" in self.freeboard("handoff", "--list").stdout)
