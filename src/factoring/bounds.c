#include "factoring/bounds.h"

#include "base/text.h"

bool b1_parse(const char *text, uint64_t *b1, failure *why) {
    return (parse_count(text, b1) && *b1 >= LEAST_B1 && *b1 <= MOST_B1) ||
           fail_input(
               why,
               "B1 must be a whole number from 2 to 1e9, such as 500000, 5e5 or 500K, not '%.40s'",
               text);
}

bool b2_parse(const char *text, uint64_t *b2, failure *why) {
    return (parse_count(text, b2) && *b2 <= MOST_B2) ||
           fail_input(
               why,
               "B2 must be a whole number up to 1e12, such as 30000000, 3e7 or 30M, not '%.40s'",
               text);
}
