/* Which of the listed devices to use. */
#pragma once

#include "opencl/device_list.h"

/* `choice` is a number, a PCI address or a UUID. NULL means the most capable that will do. */
bool device_choose(const device_list *list, const char *choice, bool needs_fp64,
                   device_info *device, failure *why);

/* Whether `all` includes this device. It takes each card once; an integrated GPU only for want of a
 * card, and a CPU for want of both. */
bool device_is_among_all(const device_list *list, const device_info *device, bool needs_fp64);

/* Lists the devices and chooses one, with a note if a GPU seems to be missing from the list. */
bool device_find(const char *choice, bool needs_fp64, device_info *device, failure *why);

/* A choice that names this device even if the order changes, where the driver allows. */
label device_stable_name(const device_list *list, const device_info *device);
