#include "cli/commands.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/each_device.h"
#include "opencl/choice.h"
#include "opencl/memtest.h"

#include <inttypes.h>

static void show_pass(void *total_errors, memtest_pass pass) {
    *(uint64_t *)total_errors += pass.errors;
    log_output("%-16s %8" PRIu64 " MiB %7.1f s %10u errors", pass.pattern, pass.bytes >> 20,
               pass.seconds, pass.errors);
    record_row(json_pack("{ss sI sf sI}", "pattern", pass.pattern, "bytes", (json_int_t)pass.bytes,
                         "seconds", pass.seconds, "errors", (json_int_t)pass.errors));
}

static bool test_device(const invocation *run, engine_request request, void *mebibytes,
                        failure *why) {
    (void)run;
    device_info device;
    uint64_t errors = 0;
    if (!device_find(request.preferences.device, false, &device, why)) return false;

    log_output("Memory test of %s", device.name.text);
    if (!memtest_run(&device, *(uint64_t *)mebibytes << 20, request.preferences.restraint,
                     show_pass, &errors, why))
        return false;
    if (errors)
        return fail(why,
                    "%" PRIu64 " words of device memory read back wrong; do not trust this card",
                    errors);
    log_output("Memory test passed.");
    return true;
}

bool command_memtest(invocation *run, failure *why) {
    uint64_t mebibytes = 0;
    const char *size = run->chosen.memtest;
    if (*size && (!parse_whole(size, &mebibytes) || mebibytes == 0 || mebibytes > UINT32_MAX))
        return fail_input(why, "--memtest takes a size in MiB, such as --memtest=4096, not '%.40s'",
                          size);
    stop_allow_failure("the memory test");
    return check_each_device(run, false, test_device, &mebibytes, why);
}
