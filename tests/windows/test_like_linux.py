"""The tests of tests/program that need nothing of Linux, with the Windows program as `folder`."""
# ruff: noqa: F401

from test_checkpoints import (
    test_a_damaged_checkpoint_is_set_aside,
    test_a_second_process_is_refused,
    test_files_of_format_1_still_open,
    test_the_file_is_as_documented,
    test_the_last_two_are_kept_and_an_archive_has_all,
)
from test_cleaning import test_named_work_goes_with_its_points, test_only_our_own_files_go
from test_command_line import test_iterations_saves_and_writes_no_result, test_lines_are_cllucas_own
from test_daemon import (
    test_a_worker_for_each_device_drains_one_queue,
    test_autoprimenet_conventions,
    test_it_waits_for_work_and_stops_when_idle,
    test_status_tells_the_living_from_the_dead,
)
from test_devices import (
    test_a_checkpoint_moves_between_engines_and_lengths,
    test_prp_with_a_proof,
    test_whole_tests,
)
from test_ecm import test_a_lines_sigma_is_atkin_and_morains, test_the_stored_curves_open
from test_job_identity import test_a_factor_ends_the_tests_that_wait_and_spares_the_rest
from test_pminus1 import test_a_kept_stage_1_goes_on_to_higher_bounds, test_the_stored_samples_open
from test_pminus1_queue import (
    test_a_factor_ends_the_assignment_with_all_its_files,
    test_with_no_factor_only_the_owing_field_changes,
)
from test_prp import (
    test_lines_of_the_queue,
    test_no_proof_and_another_folder_for_the_points,
    test_result_and_proof_from_the_command_line,
)
from test_queue import (
    test_a_file_as_people_save_it,
    test_a_queue_from_powershell_is_read_and_stays_utf16,
    test_a_results_file_that_an_editor_has_saved,
    test_another_programs_lock_is_respected,
    test_our_own_stale_lock_is_recovered,
    test_separate_processes_share_one_queue,
    test_the_add_file_is_merged,
)
from test_served_folder import test_add_follows_a_reload
from test_settings import test_settings_apply_and_flags_win
from test_sharing import (
    test_a_card_with_no_temperature_refuses_a_limit,
    test_a_duty_changes_no_result,
    test_a_known_prime_or_a_cofactor_is_no_news,
    test_a_pause_for_a_time_outlasts_a_restart_and_ends_by_itself,
    test_a_time_limit_saves_and_exits,
    test_finish_ends_an_idle_daemon_and_needs_one,
)
from test_steering import (
    test_a_pause_ends_the_worker_and_lasts_across_a_restart,
    test_lines_are_added_behind_the_queue,
    test_new_settings_are_taken_without_losing_work,
    test_the_log_survives_being_rotated,
)
from test_trial_factoring import (
    test_results_have_primenets_form_and_our_own_name,
    test_the_largest_exponent,
    test_the_stored_search_opens,
)
