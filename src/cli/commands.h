/* One function, and one file in commands/, for each thing that the program can be asked to do. */
#pragma once

#include "cli/invocation.h"

typedef bool command(invocation *run, failure *why);

command command_test, command_queue, command_status, command_self_test, command_memtest,
    command_benchmark, command_tune, command_verify, command_fft_test, command_list_devices,
    command_report, command_help, command_version, command_add, command_pause, command_resume,
    command_finish, command_stress, command_reload, command_clean, command_setup_primenet;
