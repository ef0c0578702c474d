/* Launches a lane's tile, and copies back the pairs of a radius search. A tile that has more pairs
 * than its capacity is launched again in bands of rows that fit, which its offsets tell. One row
 * always fits. */
#include "run/lane.h"

autotune_status lane_launch(lane *self, const kernel *code, const workload *work, tile part,
                            autotune_error *error)
{
    tile_call call = workload_call(work, part, self->addresses);
    return kernel_launch(code, &code->run, call.arguments, self->workspace, &self->queue, error);
}

autotune_status lane_wait(const lane *self, autotune_error *error)
{
    return driver_check(driver.stream_wait(self->queue.stream), "run the kernel", error);
}

/* `array` comes with the type and the length of what is wanted from the buffer's start. */
static autotune_status download(const lane *self, workload_buffer which, matrix *array,
                                autotune_error *error)
{
    CUdeviceptr from = (CUdeviceptr)(uintptr_t)self->addresses[which];
    array->bytes = (char *)self->landing + (from - self->results);
    if (array->columns > 0)
        TRY(driver_check(driver.queue_download(array->bytes, from, (size_t)matrix_size(*array),
                                               self->queue.stream),
                         "copy from the device", error));
    return lane_wait(self, error);
}

static autotune_status add_pairs(const lane *self, const workload *work, tile part,
                                 const int64_t *offsets, pair_list *found, autotune_error *error)
{
    int64_t first = offsets[0], count = offsets[part.rows.count] - first;
    matrix scores = matrix_dense(work->result, 1, count, NULL);
    matrix indices = matrix_dense(DTYPE_INT64, 1, count, NULL);
    TRY(download(self, WORKLOAD_VALUES, &scores, error));
    TRY(download(self, WORKLOAD_INDICES, &indices, error));
    const int64_t *columns = (const int64_t *)indices.bytes;
    for (int64_t row = 0; row < part.rows.count; row++)
        for (int64_t at = offsets[row] - first; at < offsets[row + 1] - first; at++)
            pairs_add(found, part.rows.first + row, part.columns.first + columns[at],
                      matrix_value(scores, 0, at));
    return AUTOTUNE_OK;
}

static autotune_status add_in_bands(lane *self, const kernel *code, const workload *work, tile part,
                                    const int64_t *offsets, pair_list *found, autotune_error *error)
{
    int64_t capacity = workload_capacity(part);
    for (int64_t first = 0, end = 0; first < part.rows.count; first = end) {
        while (end < part.rows.count && offsets[end + 1] - offsets[first] <= capacity)
            end++;
        assert(end > first);
        tile band = {{part.rows.first + first, end - first}, part.columns};
        int64_t skipped = first * work->d * dtype_size(work->input);
        self->addresses[WORKLOAD_A] = driver_pointer((int64_t)self->a + skipped);
        TRY(lane_launch(self, code, work, band, error));
        TRY(add_pairs(self, work, band, offsets + first, found, error));
    }
    return AUTOTUNE_OK;
}

autotune_status lane_gather_pairs(lane *self, const kernel *code, const workload *work, tile part,
                                  pair_list *found, autotune_error *error)
{
    matrix landed = workload_tile_results(work, part).offsets;
    TRY(download(self, WORKLOAD_OFFSETS, &landed, error));
    const int64_t *offsets = (const int64_t *)landed.bytes;
    int64_t count = offsets[part.rows.count];
    if (count <= workload_capacity(part))
        return add_pairs(self, work, part, offsets, found, error);
    if (found->total + count - (found->own_columns ? part.rows.count : 0) <= found->room)
        return add_in_bands(self, code, work, part, offsets, found, error);
    for (int64_t row = 0; row < part.rows.count; row++)
        pairs_count(found, part.rows.first + row, offsets[row + 1] - offsets[row]);
    return AUTOTUNE_OK;
}
