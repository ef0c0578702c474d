/* What NVRTC needs for a source that has an #include. It knows of no headers by itself. */
#ifndef COMPILE_HEADERS_H
#define COMPILE_HEADERS_H

#include <limits.h>

enum { HEADERS_MAX_STANDARD = 48, HEADERS_FOLDERS = 2 };

typedef struct headers {
    char options[HEADERS_FOLDERS][PATH_MAX + 16]; /* -I for the toolkit's folders */
    int count;                                    /* of the standard headers that have a stand-in */
    const char *const *names;
    const char *texts[HEADERS_MAX_STANDARD];
} headers;

/* The toolkit is the one that `nvrtc_path` lies in, or else $CUDA_HOME, $CUDA_PATH or
 * /usr/local/cuda and /usr. If none has headers, the compiler will say which one it cannot find. */
void headers_find(const char *nvrtc_path, headers *self);

#endif
