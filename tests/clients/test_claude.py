import unittest

from harness import play

FIRST_WITH_MODULES, WITHOUT_MODULES = "FREEBOARD_TEST_CLAUDE_MODULES", "FREEBOARD_TEST_CLAUDE_OLD"


def scenarios_of(file):
    return lambda name, variable="FREEBOARD_TEST_CLAUDE": lambda _: play("claude-code", variable, file, name)


scenario, plugin, acting, limit = (
    scenarios_of(f"{name}_scenarios.py") for name in ("claude", "plugin", "acting", "limit")
)
instant = scenarios_of("instant_scenarios.py")


class ClaudeCode(unittest.TestCase):
    test_a_dropped_rule_is_back_after_an_automatic_compaction = scenario("automatic")
    test_a_dropped_rule_is_back_after_a_manual_compaction = scenario("manual")
    test_a_dropped_rule_is_back_in_the_middle_of_a_turn = scenario("mid_turn")
    test_a_rule_outlives_compactions_in_a_row = scenario("two_in_a_row")
    test_a_long_record_arrives_whole_and_once = scenario("long_record")
    test_a_long_record_arrives_in_parts_without_a_module = scenario("long_record_in_parts", WITHOUT_MODULES)
    test_a_subagents_compaction_is_not_taken_for_its_parents = scenario("overlapping_subagent")
    test_an_older_clients_subagent_never_gets_its_parents = scenario("a_subagent_of_an_older_client", WITHOUT_MODULES)
    test_the_agents_own_work_outlives_three_compactions = scenario("own_work")
    test_its_own_work_comes_back_by_the_hooks_alone = scenario("own_work_by_the_hooks_alone")
    test_an_error_that_was_mended_before_gets_a_note = scenario("a_mended_error_is_noted")
    test_a_resumed_session_is_restored = scenario("resumed")
    test_a_pin_arrives_once_with_the_next_prompt = scenario("pinned_later")
    test_a_blocker_holds_the_agent_back_once = scenario("blocker")
    test_a_killed_session_hands_off_and_a_live_one_does_not = scenario("killed_then_fresh")
    test_a_knob_in_the_shell_gives_the_exact_trigger = scenario("knob_in_the_shell")
    test_the_terminal_shows_the_warning_and_the_restoring = scenario("in_the_terminal")
    test_the_status_line_goes_under_the_users_own = scenario("under_the_users_status_line")
    test_a_dropped_rule_is_back_on_client_2_1_235 = scenario("older_client", WITHOUT_MODULES)


class Plugin(unittest.TestCase):
    test_the_agent_finds_a_removed_detail_unasked = plugin("a_removed_detail_is_found")
    test_the_agent_finds_it_on_2_1_287 = plugin("a_removed_detail_is_found_by_an_older_client", FIRST_WITH_MODULES)
    test_the_agent_finds_it_on_2_1_235 = plugin("a_removed_detail_is_found_by_an_older_client", WITHOUT_MODULES)
    test_tools_act_on_their_own_session_among_five_and_after_a_clear = plugin("tools_know_their_session")
    test_slash_commands_make_no_request = plugin("slash_commands")
    test_slash_commands_on_2_1_287 = plugin("slash_commands_in_an_older_client", FIRST_WITH_MODULES)
    test_slash_commands_on_2_1_235 = plugin("slash_commands_in_an_older_client", WITHOUT_MODULES)
    test_with_the_settings_hooks_everything_happens_once = plugin("with_the_settings_hooks_everything_happens_once")
    test_alone_it_restores = plugin("alone")
    test_without_the_program_it_says_so_once = plugin("alone_without_the_program")
    test_the_client_names_its_own_trigger = plugin("the_client_names_its_own_trigger")
    test_it_is_valid_and_leaves_nothing_behind = plugin("valid_and_removable")


class Acting(unittest.TestCase):
    test_an_idle_session_compacts_and_keeps_its_draft = acting("idle_with_a_draft")
    test_an_idle_session_compacts_on_2_1_287 = acting("idle_with_a_draft", FIRST_WITH_MODULES)
    test_a_busy_session_waits_and_can_be_let_off = acting("busy_waits")
    test_a_headless_session_compacts_on_request = acting("headless_on_request")
    test_a_request_does_not_reach_a_resumed_session = acting("a_request_dies_with_its_session")
    test_a_client_without_modules_gets_the_line_to_paste = acting("without_a_module", WITHOUT_MODULES)
    test_autopilot_carries_a_turn_past_the_trigger = acting("held_until_the_turn_ends")
    test_a_hold_has_a_limit = acting("held_no_further_than_the_limit")
    test_a_forced_compaction_is_not_held = acting("a_forced_compaction_is_not_held")
    test_a_turn_finishes_when_freeboard_is_deleted_in_mid_hold = acting("deleted_in_mid_hold")
    test_autopilot_waits_for_someone_who_is_typing = acting("autopilot_waits_for_a_typist")
    test_without_autopilot_nothing_is_held_or_started = acting("nothing_without_autopilot")
    test_a_resumed_session_keeps_its_trigger = acting("resumed_after_compact_was_pressed")
    test_a_refused_summary_is_reported = acting("the_api_refuses_the_summary")
    test_a_refused_summary_is_reported_for_a_script = acting("the_api_refuses_a_scripts_summary")


class Limits(unittest.TestCase):
    test_the_table_agrees_on_every_model_that_the_client_names = limit("every_model")
    test_local_settings_hold_in_a_subfolder_and_a_worktree = limit("local_settings_at_the_top")
    test_a_switch_is_read_as_the_client_reads_it = limit("switches")
    test_a_promoted_rule_arrives_beside_the_teams = limit("a_promoted_rule_arrives")
    test_a_promoted_rule_arrives_on_2_1_235 = limit("a_promoted_rule_arrives", WITHOUT_MODULES)


class Instant(unittest.TestCase):
    test_five_then_a_resume_a_rewind_and_a_summary = instant("five_then_a_resume_a_rewind_and_a_summary")
    test_on_2_1_287_nothing_of_it_becomes_the_users = instant("twice_on_an_older_client", FIRST_WITH_MODULES)
    test_it_is_refused_in_plan_mode_and_with_background_work = instant("refused_where_it_would_lose_something")
    test_autopilot_uses_it_until_the_api_refuses = instant("autopilot_until_the_api_refuses")
