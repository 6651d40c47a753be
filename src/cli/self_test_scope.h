/* Which engines and lengths a self-test covers. */
#ifndef CLLUCAS_CLI_SELF_TEST_SCOPE_H
#define CLLUCAS_CLI_SELF_TEST_SCOPE_H

#include "engine/setup/setup.h"

typedef struct {
    engine_options engines;
    uint32_t least, most; /* lengths */
    bool hurries;         /* no lengths were named, so a sample of known residues will do */
} self_test_scope;

/* `range` is empty, full, a length or two. A plan in the preferences narrows the scope to its own
 * engine and length. Fails if that leaves nothing. */
bool scope_choose(const char *range, const engine_preferences *preferences, self_test_scope *scope,
                  failure *why);

/* The next length to test after `words`, which is 0 at first; or 0 at the end. */
uint32_t scope_length_after(const self_test_scope *scope, engine_kind kind, uint32_t words);

bool scope_covers(const self_test_scope *scope, engine_kind kind, uint32_t exponent);

/* The largest that the length holds, which has the worst round-off. */
uint32_t hardest_exponent(const engine_preferences *preferences, uint32_t words);

#endif
