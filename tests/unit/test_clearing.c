/* Clearing a buffer of many GB. Stand-ins take the place of the driver's two calls, and follow how
 * much of the buffer is zero. */
#include "support.h"

#include "opencl/session.h"

/* The most that NVIDIA's driver is trusted to fill. */
static const size_t SAFE_FILL_END = (size_t)1 << 30;

static size_t zero_bytes; /* from the buffer's start */

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
    assert_memory_equal(pattern, &(uint64_t){0}, pattern_size);
    assert_int_equal(offset, zero_bytes);
    assert_in_range(offset + size, 1, SAFE_FILL_END);
    zero_bytes += size;
    return CL_SUCCESS;
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event) {
    assert_ptr_equal(src_buffer, dst_buffer);
    assert_int_equal(dst_offset, zero_bytes);
    assert_in_range(src_offset + size, 1, zero_bytes);
    zero_bytes += size;
    return CL_SUCCESS;
}

static void a_buffer_is_cleared_to_its_end_with_no_fill_beyond_its_start(void **state) {
    const size_t sizes[] = {4, SAFE_FILL_END, SAFE_FILL_END + 4, 2 * SAFE_FILL_END, 12272664576};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        session s = {0};
        zero_bytes = 0;
        session_clear(&s, (cl_mem)&zero_bytes, sizes[i]);
        assert_false(s.failed);
        assert_int_equal(zero_bytes, sizes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_cleared_to_its_end_with_no_fill_beyond_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
