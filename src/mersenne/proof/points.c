#include "mersenne/proof/points.h"

point_store points_in(const char *parent, modulus m) {
    return (point_store){m, path_of("%s%s%s/points", parent ? parent : "", parent ? "/" : "",
                                    modulus_folder(m).text)};
}

static path file_of(const point_store *points, uint32_t iteration) {
    return path_of("%s/%u", points->folder.text, iteration);
}

static record_format format_of(const point_store *points) {
    static const size_t FIELD_COUNTS[] = {1};
    return (record_format){"CLLUCPNT", 1, points->modulus, FIELD_COUNTS, 1};
}

bool point_write(const point_store *points, uint32_t iteration, const mpz_t value, failure *why) {
    return record_write(file_of(points, iteration).text, NULL, format_of(points), &iteration,
                        (const mpz_srcptr[]){value}, why);
}

bool point_read(const point_store *points, uint32_t iteration, mpz_t value, failure *why) {
    if (iteration == 0) {
        mpz_set_ui(value, 3);
        return true;
    }
    const path file = file_of(points, iteration);
    uint32_t saved_iteration = 0;
    if (file_is_missing(file.text) && file_exists(points->folder.text))
        return fail_job(why, "%s is missing", file.text);
    if (record_read(file.text, format_of(points), &saved_iteration, (const mpz_ptr[]){value},
                    why) != RECORD_READ)
        return false;
    return (saved_iteration == iteration && mpz_sgn(value) != 0) ||
           fail_job(why, "%s holds another point", file.text);
}

bool point_is_missing(const point_store *points, uint32_t iteration) {
    return file_is_missing(file_of(points, iteration).text);
}

uint64_t point_file_bytes(modulus m) {
    return record_bytes(format_of(&(point_store){.modulus = m}));
}
