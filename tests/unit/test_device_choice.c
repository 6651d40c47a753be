/* Which of the listed devices is used, for lists that this machine does not have. */
#include "support.h"

#include "opencl/choice.h"

#include <string.h>

static char platforms[3];
#define PLATFORM(number) ((cl_platform_id)&platforms[number])

static device_info gpu(const char *name, unsigned maker, unsigned lanes, int platform) {
    return (device_info){.name = label_of("%s", name),
                         .maker = maker,
                         .platform = PLATFORM(platform),
                         .opencl_version = 12,
                         .has_makers_driver = true,
                         .is_gpu = true,
                         .has_fp64 = true,
                         .lanes = lanes,
                         .megahertz = 2000};
}

static device_list list_of(device_info *devices, size_t count) {
    for (unsigned i = 0; i < count; i++) devices[i].number = i;
    return (device_list){devices, count};
}

static unsigned default_of(const device_list *list) {
    device_info chosen;
    failure why;
    assert_succeeds(device_choose(list, NULL, false, &chosen, &why), why);
    return chosen.number;
}

/* Bit i is set if -d all takes device i. */
static unsigned all_of(const device_list *list) {
    unsigned set = 0;
    for (size_t i = 0; i < list->count; i++)
        set |= (unsigned)device_is_among_all(list, &list->devices[i], false) << i;
    return set;
}

static void the_default_is_the_most_capable_card(void **state) {
    device_info devices[] = {gpu("integrated", MAKER_INTEL, 9000, 0),
                             gpu("small", MAKER_NVIDIA, 1000, 1),
                             gpu("large", MAKER_NVIDIA, 4000, 1), gpu("CPU", MAKER_AMD, 99000, 2)};
    devices[0].is_integrated = true;
    devices[3].is_gpu = false;
    const device_list list = list_of(devices, COUNT_OF(devices));
    assert_int_equal(default_of(&list), 2);
    assert_int_equal(all_of(&list), 2 + 4);
    devices[1].is_gpu = devices[2].is_gpu = false;
    assert_int_equal(all_of(&list), 1);
}

static void a_card_that_two_drivers_list_is_taken_once(void **state) {
    device_info devices[] = {gpu("Mesa's", MAKER_AMD, 4000, 0), gpu("first", MAKER_AMD, 4000, 1),
                             gpu("second", MAKER_AMD, 4000, 1)};
    devices[0].has_makers_driver = false;
    const device_list list = list_of(devices, COUNT_OF(devices));
    assert_int_equal(all_of(&list), 2 + 4);
    assert_int_equal(default_of(&list), 1);

    devices[0].pci_address = devices[1].pci_address = label_of("0000:03:00.0");
    devices[2].pci_address = label_of("0000:04:00.0");
    assert_int_equal(all_of(&list), 2 + 4);
    devices[0].pci_address = label_of("0000:05:00.0");
    assert_int_equal(all_of(&list), 1 + 2 + 4);
}

static void an_old_driver_is_refused_by_name(void **state) {
    device_info devices[] = {gpu("Tahiti", MAKER_AMD, 4000, 0),
                             gpu("other", MAKER_NVIDIA, 1000, 1)};
    devices[0].opencl_version = 11;
    const device_list list = list_of(devices, COUNT_OF(devices));
    failure why;
    assert_int_equal(default_of(&list), 1);
    assert_int_equal(all_of(&list), 2);
    assert_false(device_choose(&list, "0", false, &(device_info){0}, &why));
    assert_mentions(why.text, "(Tahiti) has only OpenCL 1.1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_the_most_capable_card),
        cmocka_unit_test(a_card_that_two_drivers_list_is_taken_once),
        cmocka_unit_test(an_old_driver_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
