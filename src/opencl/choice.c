#include "opencl/choice.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_OPENCL_VERSION = 12 };

static bool is_named(const device_info *device, const char *choice) {
    uint64_t number = 0;
    if (parse_whole(choice, &number)) return number == device->number;
    if (strncasecmp(choice, "GPU-", 4) == 0) choice += 4;  /* as nvidia-smi prints a UUID */
    if (strncmp(choice, "00000000:", 9) == 0) choice += 4; /* and a PCI address */
    return *choice && (strcasecmp(choice, device->uuid.text) == 0 ||
                       strcasecmp(choice, device->pci_address.text) == 0 ||
                       strcasecmp(label_of("0000:%s", choice).text, device->pci_address.text) == 0);
}

static bool refuse_without_fp64(const device_list *list, const device_info *device, failure *why) {
    label usable = {""};
    for (size_t i = 0; i < list->count; i++) {
        if (list->devices[i].has_fp64)
            usable = label_of("%s or -d %zu (%s)", usable.text, i, list->devices[i].name.text);
    }
    return fail(why, "device %u (%s) has no double precision (cl_khr_fp64); use --engine ntt%s",
                device->number, device->name.text, usable.text);
}

static bool is_new_enough(const device_info *device, failure *why) {
    return device->opencl_version >= LEAST_OPENCL_VERSION ||
           fail(why,
                "device %u (%s) has only OpenCL %u.%u, and 1.2 is needed; install its maker's "
                "driver, or Mesa's rusticl",
                device->number, device->name.text, device->opencl_version / 10,
                device->opencl_version % 10);
}

static bool will_do(const device_list *list, const device_info *device, bool needs_fp64,
                    failure *why) {
    return is_new_enough(device, why) &&
           (device->has_fp64 || !needs_fp64 || refuse_without_fp64(list, device, why));
}

/* Where a driver tells no address, its cards are taken for those of the same maker elsewhere. */
static bool are_same_card(const device_info *a, const device_info *b) {
    if (!a->is_gpu || !b->is_gpu || a->platform == b->platform) return false;
    if (a->pci_address.text[0] && b->pci_address.text[0])
        return strcmp(a->pci_address.text, b->pci_address.text) == 0;
    return a->maker == b->maker && a->is_integrated == b->is_integrated;
}

static bool has_better_driver(const device_list *list, const device_info *device, bool needs_fp64) {
    failure ignored;
    for (const device_info *other = list->devices; other < list->devices + list->count; other++) {
        if (are_same_card(device, other) && will_do(list, other, needs_fp64, &ignored) &&
            (other->has_makers_driver != device->has_makers_driver
                 ? other->has_makers_driver
                 : other->number < device->number))
            return true;
    }
    return false;
}

static bool is_candidate(const device_list *list, const device_info *device, bool needs_fp64) {
    failure ignored;
    return will_do(list, device, needs_fp64, &ignored) &&
           !has_better_driver(list, device, needs_fp64);
}

/* GPUs come first in the list. Of equals, and of CPUs, the first is taken. */
static bool is_more_capable(const device_info *later, const device_info *earlier) {
    if (!later->is_gpu) return false;
    if (later->is_integrated != earlier->is_integrated) return earlier->is_integrated;
    return (uint64_t)later->lanes * later->megahertz >
           (uint64_t)earlier->lanes * earlier->megahertz;
}

static const device_info *most_capable(const device_list *list, bool needs_fp64) {
    const device_info *best = NULL;
    for (const device_info *next = list->devices; next < list->devices + list->count; next++) {
        if (is_candidate(list, next, needs_fp64) && (!best || is_more_capable(next, best)))
            best = next;
    }
    return best;
}

static int rank(const device_info *device) {
    return !device->is_gpu ? 0 : device->is_integrated ? 1 : 2;
}

/* Beside a card, an integrated GPU would only hold jobs back; and so would a CPU beside either. */
bool device_is_among_all(const device_list *list, const device_info *device, bool needs_fp64) {
    const device_info *best = most_capable(list, needs_fp64);
    return best && is_candidate(list, device, needs_fp64) && rank(device) == rank(best);
}

bool device_choose(const device_list *list, const char *choice, bool needs_fp64,
                   device_info *device, failure *why) {
    if (!choice && list->count > 0) {
        const device_info *best = most_capable(list, needs_fp64);
        *device = best ? *best : list->devices[0];
        return will_do(list, device, needs_fp64, why);
    }
    /* Two drivers may give one address. */
    const device_info *named = NULL;
    for (const device_info *next = list->devices; choice && next < list->devices + list->count;
         next++) {
        if (is_named(next, choice) && (!named || (!is_candidate(list, named, needs_fp64) &&
                                                  is_candidate(list, next, needs_fp64))))
            named = next;
    }
    if (!named)
        return fail_input(why, "there is no device '%s'; --list-devices shows the %zu that exist",
                          choice, list->count);
    *device = *named;
    return will_do(list, device, needs_fp64, why);
}

bool device_find(const char *choice, bool needs_fp64, device_info *device, failure *why) {
    static bool advised;
    auto_device_list list = {0};
    if (!devices_find(&list, why)) return false;
    const bool found = device_choose(&list, choice, needs_fp64, device, why);
    const char *advice = found && !choice && !advised ? devices_missing_driver_advice(&list) : NULL;
    if (advice) log_note("%s", advice);
    failure too_old;
    if (found && !choice && !advised && !device->is_gpu &&
        !is_new_enough(&list.devices[0], &too_old))
        log_note("%s", too_old.text);
    advised = true;
    return found;
}

label device_stable_name(const device_list *list, const device_info *device) {
    const label *names[] = {&device->uuid, &device->pci_address};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t matches = 0;
        for (size_t j = 0; j < list->count; j++)
            matches += is_named(&list->devices[j], names[i]->text);
        if (matches == 1) return *names[i];
    }
    return label_of("%u", device->number);
}
