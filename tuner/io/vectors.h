/* Reads a file of vectors, in any of the formats of docs/run.md.
 *
 * Open it, which reads no more than a header or a sample, and tells the file's own precision; load
 * it in the precision that is wanted; close it when its values are no longer needed. Memory grows
 * only with what a file really holds. Faults are AUTOTUNE_BAD_INPUT, and name the file and the
 * place. */
#ifndef IO_VECTORS_H
#define IO_VECTORS_H

#include "core/matrix.h"
#include "io/source.h"

typedef enum vector_header { HEADER_DETECT, HEADER_PRESENT, HEADER_ABSENT } vector_header;

enum { NO_LABELS = -1 };

/* All zeros reads everything and detects all that it can. */
typedef struct vector_options {
    int64_t max_rows;
    const char *tensor; /* which array, or which column of lists, where there are several */
    char separator;
    bool decimal_comma;
    vector_header header;
    int64_t skip_lines;
    int64_t label_column; /* from 1, or NO_LABELS */
    span columns;         /* those that hold the values, from 0 */
    int64_t dimensions;   /* of word vectors */
    const volatile sig_atomic_t *interrupted;
} vector_options;

/* How a binary file spells a number. */
typedef struct encoding {
    char kind; /* 'f', 'i' or 'u' as in NumPy, or 'B' for bfloat16 */
    int size;
    bool big_endian;
} encoding;

/* What a file's header says. */
typedef struct vector_claim {
    encoding element;
    int64_t rows, columns;
    bool open_ended; /* there may be more rows */
    bool column_major;
    bool shares_file; /* other data may follow it */
} vector_claim;

typedef struct vector_format vector_format;

typedef struct vectors {
    dtype_id own_dtype; /* fp32 for text, and for integers of more than 8 bits */
    matrix values;      /* once loaded; read-only */
    bool flat;          /* the file's array has one dimension, and is read as one row */
    text remarks;       /* what was decided about a text file, each part after ", " */
    text notices;       /* what might be read another way; a NUL ends each */
    vector_claim claim;

    source in;
    char *own_path;      /* of FILE:NAME */
    bool chose_array;    /* the format has arrays to choose from */
    bool rounded;        /* a notice has told of a whole number that was rounded */
    struct layout *form; /* of a text file */
    vector_options options;
    const vector_format *format;
    text storage;     /* of `values`, unless they are mapped */
    void *mapping;    /* of the whole file */
    text words;       /* one after another, each ended by a NUL */
    text word_starts; /* an array of size_t */
} vectors;

/* `path` may be FILE:NAME, to choose an array. Close `self` whatever the status. */
autotune_status vectors_open(vectors *self, const char *path, const vector_options *options,
                             autotune_error *error);
autotune_status vectors_load(vectors *self, dtype_id dtype, autotune_error *error);
void vectors_close(vectors *self);

/* Gives the rows of a loaded file the words in `path`, one a line. */
autotune_status vectors_name_rows(vectors *self, const char *path, autotune_error *error);

/* For the readers: adds a notice. */
void vectors_warn(vectors *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* NULL if the file has no words. */
const char *vectors_word(const vectors *self, int64_t row);

#endif
