/* The child's side of reading HDF5. It serves one request and ends, so it closes nothing that
 * libhdf5 opens. The functions are those that every version from 1.10 on has under the same name.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/child.h"
#include "core/error.h"
#include "core/library.h"
#include "core/message.h"
#include "io/array_choice.h"
#include "io/hdf5.h"
#include "io/vector_format.h"

enum { CLASS_INTEGER = 0, CLASS_FLOAT = 1, CLASS_ENUM = 8, MOST_RANK = 32, BF16_BIAS = 127 };
enum { BAND_BYTES = 64 << 20, PATIENCE_SECONDS = 60, DEEPEST = 8, MOST_LINKS = 10000 };

typedef int64_t handle;

static struct hdf5 {
    int (*Eset_auto2)(handle stack, void *report, void *context);
    handle (*Fopen)(const char *path, unsigned flags, handle properties);
    handle (*Gopen2)(handle file, const char *name, handle properties);
    ssize_t (*Lget_name_by_idx)(handle group, const char *of, int index_type, int order,
                                uint64_t index, char *name, size_t size, handle properties);
    handle (*Dopen2)(handle file, const char *name, handle properties);
    handle (*Dget_space)(handle dataset);
    handle (*Dget_type)(handle dataset);
    uint64_t (*Dget_offset)(handle dataset);
    uint64_t (*Dget_storage_size)(handle dataset);
    int (*Dread)(handle dataset, handle type, handle into, handle from, handle properties,
                 void *bytes);
    int (*Sget_simple_extent_dims)(handle space, uint64_t *sizes, uint64_t *most);
    handle (*Screate_simple)(int rank, const uint64_t *sizes, const uint64_t *most);
    int (*Sselect_hyperslab)(handle space, int operation, const uint64_t *start,
                             const uint64_t *stride, const uint64_t *count, const uint64_t *block);
    int (*Tget_class)(handle type);
    size_t (*Tget_size)(handle type);
    size_t (*Tget_precision)(handle type);
    int (*Tget_sign)(handle type);
    int (*Tget_order)(handle type);
    size_t (*Tget_ebias)(handle type);
} h5;

#define SYMBOL(name) \
    { \
        "H5" #name, offsetof(struct hdf5, name) \
    }
static const library_symbol symbols[] = {SYMBOL(Eset_auto2),
                                         SYMBOL(Fopen),
                                         SYMBOL(Gopen2),
                                         SYMBOL(Lget_name_by_idx),
                                         SYMBOL(Dopen2),
                                         SYMBOL(Dget_space),
                                         SYMBOL(Dget_type),
                                         SYMBOL(Dget_offset),
                                         SYMBOL(Dget_storage_size),
                                         SYMBOL(Dread),
                                         SYMBOL(Sget_simple_extent_dims),
                                         SYMBOL(Screate_simple),
                                         SYMBOL(Sselect_hyperslab),
                                         SYMBOL(Tget_class),
                                         SYMBOL(Tget_size),
                                         SYMBOL(Tget_precision),
                                         SYMBOL(Tget_sign),
                                         SYMBOL(Tget_order),
                                         SYMBOL(Tget_ebias)};
static const library libhdf5 = {LIBRARY_SYSTEM,
                                "libhdf5_serial.so.310:libhdf5_serial.so.103:libhdf5.so.320:"
                                "libhdf5.so.310:libhdf5.so.200:libhdf5.so.103",
                                "libhdf5", symbols, COUNT_OF(symbols)};

typedef struct dataset {
    handle id, space, type;
    int rank;
    uint64_t sizes[MOST_RANK];
} dataset;

static dataset open_dataset(handle file, const char *name)
{
    dataset found = {.id = h5.Dopen2(file, name, 0), .rank = -1};
    if (found.id < 0)
        return found;
    found.space = h5.Dget_space(found.id);
    found.type = h5.Dget_type(found.id);
    found.rank = h5.Sget_simple_extent_dims(found.space, found.sizes, NULL);
    return found;
}

/* Its kind is 0 unless it is a plain number. h5py stores booleans as an enum of one byte. */
static encoding encoding_of(handle type)
{
    int class = h5.Tget_class(type);
    size_t size = h5.Tget_size(type);
    encoding element = {0, (int)size, h5.Tget_order(type) == 1};
    if (size > sizeof(double) || h5.Tget_precision(type) != 8 * size)
        return (encoding){0};
    if (class == CLASS_FLOAT)
        element.kind = size == 2 && h5.Tget_ebias(type) == BF16_BIAS ? 'B' : 'f';
    else if (class == CLASS_INTEGER || class == CLASS_ENUM)
        element.kind = h5.Tget_sign(type) ? 'i' : 'u';
    return element;
}

typedef struct search {
    handle file;
    array_choice choice;
    dataset chosen;
    int links; /* groups may link to each other in a circle */
} search;

// NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST
static void offer_group(search *self, const char *group, int depth)
{
    char link[128], name[DEEPEST * sizeof link];
    for (uint64_t i = 0;
         self->links++ < MOST_LINKS &&
         h5.Lget_name_by_idx(self->file, depth ? group : ".", 0, 0, i, link, sizeof link, 0) >= 0;
         i++) {
        snprintf(name, sizeof name, "%s%s%s", group, depth ? "/" : "", link);
        dataset next = open_dataset(self->file, name);
        if (next.id < 0 && depth + 1 < DEEPEST && h5.Gopen2(self->file, name, 0) >= 0)
            offer_group(self, name, depth + 1);
        else if (next.id >= 0 &&
                 array_choice_offer(&self->choice, name,
                                    next.rank == 2 && encoding_of(next.type).kind, 0))
            self->chosen = next;
    }
}

static autotune_status describe(const hdf5_request *request, dataset *chosen, hdf5_reply *reply,
                                autotune_error *error)
{
    /* No filter shrinks real vectors this much, so the rest would be made up of fill values. */
    const double most_compression = 2000;
    TRY(library_load(&libhdf5, &h5, NULL, error));
    h5.Eset_auto2(0, NULL, NULL);
    const char *wanted = request->dataset + (*request->dataset == '/');
    search all = {h5.Fopen(request->path, 0, 0), .choice.wanted = *wanted ? wanted : NULL};
    if (all.file < 0)
        return error_bad_input(error,
                               "%s is a damaged or incomplete HDF5 file, or is open for "
                               "writing; copy or save it again",
                               request->path);
    vectors file = {.in.path = request->path};
    *chosen = open_dataset(all.file, *wanted ? wanted : ".");
    if (chosen->id < 0) {
        offer_group(&all, "", 0);
        TRY(array_choice_make(&all.choice, &file, "the datasets", &all.choice.place, error));
        *chosen = all.chosen;
    }
    int64_t shape[2] = {(int64_t)MIN(chosen->sizes[0], 1ULL << 56),
                        (int64_t)MIN(chosen->sizes[1], 1ULL << 56)};
    file.claim = (vector_claim){encoding_of(chosen->type), .shares_file = true};
    TRY(packed_claim_array(&file, (size_t)MAX(chosen->rank, 0), shape, "text or records", error));
    double bytes = (double)file.claim.rows * (double)file.claim.columns * file.claim.element.size;
    if (bytes > most_compression * (double)h5.Dget_storage_size(chosen->id))
        return error_bad_input(error, "%s does not store the values of its dataset; save it again",
                               request->path);
    reply->claim = file.claim;
    reply->flat = file.flat;
    reply->offset = (int64_t)h5.Dget_offset(chosen->id);
    return AUTOTUNE_OK;
}

/* A band is whole rows, or a run of a dataset that has one dimension. */
static void send_values(int socket, const dataset *from, size_t element_size)
{
    uint64_t width = from->rank == 2 ? from->sizes[1] : 1;
    uint64_t most = MIN(MAX(BAND_BYTES / (width * element_size), 1), from->sizes[0]);
    char *band = malloc(most * width * element_size);
    for (uint64_t start[2] = {0}; band && start[0] < from->sizes[0]; start[0] += most) {
        uint64_t count[2] = {MIN(most, from->sizes[0] - start[0]), width};
        alarm(PATIENCE_SECONDS);
        h5.Sselect_hyperslab(from->space, 0, start, NULL, count, NULL);
        int failed = h5.Dread(from->id, from->type, h5.Screate_simple(from->rank, count, NULL),
                              from->space, 0, band);
        alarm(0);
        if (failed || !message_send_bytes(socket, band, count[0] * width * element_size))
            break;
    }
    free(band);
}

autotune_status hdf5_serve(autotune_error *error)
{
    int socket = -1;
    TRY(child_attach(&socket, error));
    hdf5_request request;
    if (recv(socket, &request, sizeof request, MSG_WAITALL) != sizeof request)
        return AUTOTUNE_OK;
    hdf5_reply reply = {0};
    dataset chosen = {0};
    alarm(PATIENCE_SECONDS);
    autotune_status status = describe(&request, &chosen, &reply, &reply.error);
    if (message_send_bytes(socket, (const char *)&reply, sizeof reply) && !status &&
        reply.offset < 0 && reply.claim.rows > 0 && reply.claim.columns > 0)
        send_values(socket, &chosen, (size_t)reply.claim.element.size);
    _exit(0);
}
