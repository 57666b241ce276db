import unittest

from harness import play


def scenario(name, variable="FREEBOARD_TEST_CLAUDE"):
    return lambda _: play("claude-code", variable, "claude_scenarios.py", name)


class ClaudeCode(unittest.TestCase):
    test_a_dropped_rule_is_back_after_an_automatic_compaction = scenario("automatic")
    test_a_dropped_rule_is_back_after_a_manual_compaction = scenario("manual")
    test_a_dropped_rule_is_back_in_the_middle_of_a_turn = scenario("mid_turn")
    test_a_rule_outlives_compactions_in_a_row = scenario("two_in_a_row")
    test_a_subagents_compaction_is_not_taken_for_its_parents = scenario("overlapping_subagent")
    test_a_resumed_session_is_restored = scenario("resumed")
    test_a_pin_arrives_once_with_the_next_prompt = scenario("pinned_later")
    test_a_blocker_holds_the_agent_back_once = scenario("blocker")
    test_a_killed_session_hands_off_and_a_live_one_does_not = scenario("killed_then_fresh")
    test_a_knob_in_the_shell_gives_the_exact_trigger = scenario("knob_in_the_shell")
    test_the_terminal_shows_the_warning_and_the_restoring = scenario("in_the_terminal")
    test_a_dropped_rule_is_back_on_client_2_1_235 = scenario("older_client", "FREEBOARD_TEST_CLAUDE_OLD")
