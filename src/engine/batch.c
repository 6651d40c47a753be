#include "engine/batch.h"

void batch_load_all(engine *e, uint32_t slot, const mpz_t value) {
    auto_free mpz_ptr views = allocate(e->members, sizeof *views);
    for (uint32_t i = 0; i < e->members; i++)
        mpz_roinit_n(views + i, mpz_limbs_read(value), (mp_size_t)mpz_size(value));
    e->batch->load(e, slot, views);
}

void batch_square(engine *e, uint32_t slot, uint32_t times) {
    for (uint32_t i = 0; i < times; i++) BATCH_COMPUTE(e, product_of(slot, slot, slot));
}

integers integers_new(size_t count) {
    const integers list = {allocate(count, sizeof *list.of), count};
    for (size_t i = 0; i < count; i++) mpz_init(list.of + i);
    return list;
}

void integers_free(integers *list) {
    for (size_t i = 0; i < list->count; i++) mpz_clear(list->of + i);
    free(list->of);
    *list = (integers){0};
}
