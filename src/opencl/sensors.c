#include "opencl/sensors.h"

#include "base/clock.h"
#include "base/files.h"
#include "opencl/nvml.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NUMBER_BYTES = 32 };

static double read_number(const path *folder, const char *name) {
    auto_bytes text = {0};
    failure ignored; /* each driver has only some of the files */
    if (!file_read_part(path_of("%s/%s", folder->text, name).text, 0, MOST_NUMBER_BYTES, &text,
                        &ignored))
        return NAN;
    const double number = text.size > 0 ? strtod((const char *)text.data, NULL) : NAN;
    return isfinite(number) ? number : NAN;
}

/* Intel's driver counts energy alone, so the power is that since the last reading. */
static double watts_from_energy(double joules) {
    static double last_joules = NAN, last_time;
    const double watts = (joules - last_joules) / (clock_seconds() - last_time);
    last_joules = joules;
    last_time = clock_seconds();
    return watts >= 0 ? watts : NAN;
}

/* The units are thousandths of a degree, and millionths of a watt and of a joule. */
static card_reading read_hwmon(const char *pci_address) {
    const path parent = path_of("/sys/bus/pci/devices/%s/hwmon", pci_address);
    auto_listing found = {0};
    card_reading reading = {NAN, NAN};
    if (folder_list(parent.text, "hwmon", "", &found, &(failure){0}) && found.count > 0) {
        const path folder = path_of("%s/%s", parent.text, found.names[0]);
        reading.celsius = read_number(&folder, "temp1_input") / 1e3;
        reading.watts = read_number(&folder, "power1_average") / 1e6;
        if (isnan(reading.watts)) reading.watts = read_number(&folder, "power1_input") / 1e6;
        if (isnan(reading.watts))
            reading.watts = watts_from_energy(read_number(&folder, "energy1_input") / 1e6);
    }
    return reading;
}

card_reading sensors_read(const char *pci_address) {
    card_reading reading = {NAN, NAN};
    if (!pci_address || !*pci_address) return reading;
    const bool has_power = nvml_watts(pci_address, &reading.watts);
    return nvml_celsius(pci_address, &reading.celsius) || has_power ? reading
                                                                    : read_hwmon(pci_address);
}
