#include "cli/commands.h"

#include "base/log.h"
#include "opencl/choice.h"

#include <inttypes.h>

bool command_list_devices(invocation *run, failure *why) {
    (void)run;
    auto_device_list list = {0};
    if (!devices_find(&list, why)) return false;
    for (size_t i = 0; i < list.count; i++) {
        const device_info *d = &list.devices[i];
        log_output("%u: %s", d->number, d->name.text);
        log_output("   %s, %u compute units, %" PRIu64 " MiB, %s, driver %s",
                   d->is_gpu ? "GPU" : "CPU", d->compute_units, d->memory >> 20,
                   d->has_fp64 ? "FP64" : "no FP64", d->driver.text);
        failure unusable;
        if (!device_choose(&list, label_of("%u", d->number).text, false, &(device_info){0},
                           &unusable))
            log_note("%s", unusable.text);
        else if (d->is_gpu && !device_is_among_all(&list, d, false))
            log_note("-d all leaves out device %u, which %s", d->number,
                     d->is_integrated ? "is an integrated GPU"
                                      : "seems to be another driver's view of a card");
        if (d->pci_address.text[0]) log_output("   PCI address %s", d->pci_address.text);
        if (d->uuid.text[0]) log_output("   UUID %s", d->uuid.text);
    }
    const char *advice = devices_missing_driver_advice(&list);
    if (advice) log_note("%s", advice);
    return true;
}
