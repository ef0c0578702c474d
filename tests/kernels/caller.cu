// Calls an exported kernel named `subject`, whatever its parameters, for exported.py. That puts
// this text after the export's.
//
// Each call comes on stdin, in 64-bit words: the byte that fills the workspace, then each argument
// (a buffer as a `request` and its contents). The answer on stdout is the call's status, then each
// writable buffer. A changed input or a stray write ends the program with a message.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

namespace caller {

#ifdef SHIM_MACHINE_H
constexpr size_t guard_bytes = 0; // AddressSanitizer does better, as it sees reads too
#else
constexpr size_t guard_bytes = 4096;
#endif
constexpr int poison = 0xff, max_arguments = 16, patience_seconds = 15;

struct request {
    size_t bytes;
    size_t before;        // bytes of the same allocation that precede it, as in a slice of rows
    size_t given;         // bytes of contents that follow; the rest is poison
    size_t returned_from; // the first byte that the test wants back
};

struct buffer : request {
    char *allocation, *start, *contents;
    bool writable;
};

buffer buffers[max_arguments];
int buffer_count;
int64_t sizes[max_arguments];
int size_count;

void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

void check(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

void receive(void *to, size_t bytes)
{
    require(fread(to, 1, bytes, stdin) == bytes, "the request is cut short");
}

char *download(const char *from, size_t bytes)
{
    char *copy = (char *)malloc(bytes + 1);
    check(cudaMemcpy(copy, from, bytes, cudaMemcpyDeviceToHost));
    return copy;
}

char *add_buffer(request wanted, bool writable)
{
    buffer &self = buffers[buffer_count++] = {wanted, nullptr, nullptr, nullptr, writable};
    size_t total = guard_bytes + self.before + self.bytes + guard_bytes;
    check(cudaMalloc((void **)&self.allocation, total));
    check(cudaMemset(self.allocation, poison, total));
    self.start = self.allocation + guard_bytes + self.before;
    self.contents = (char *)malloc(self.given + 1);
    receive(self.contents, self.given);
    check(cudaMemcpy(self.start, self.contents, self.given, cudaMemcpyHostToDevice));
    return self.start;
}

void require_poison(const char *start, size_t bytes)
{
    char *copy = download(start, bytes);
    for (size_t i = 0; i < bytes; i++)
        require(copy[i] == char(poison), "the kernel wrote outside a buffer");
    free(copy);
}

void finish_buffer(const buffer &self)
{
    require_poison(self.allocation, self.start - self.allocation);
    require_poison(self.start + self.bytes, guard_bytes);
    size_t from = self.writable ? self.returned_from : 0;
    char *copy = download(self.start + from, self.bytes - from);
    if (self.writable)
        fwrite(copy, 1, self.bytes - from, stdout);
    else
        require(memcmp(copy, self.contents, self.given) == 0, "the kernel changed an input");
    free(copy);
    free(self.contents);
    check(cudaFree(self.allocation));
}

template <class T> T word()
{
    T value;
    receive(&value, sizeof value);
    return value;
}

// The next argument, by the type of its parameter.
template <class T> T *next(T **)
{
    return (T *)add_buffer(word<request>(), true);
}

template <class T> const T *next(const T **)
{
    return (const T *)add_buffer(word<request>(), false);
}

int64_t next(int64_t *)
{
    return sizes[size_count++] = word<int64_t>();
}

template <class Real> Real next(Real *)
{
    return Real(word<double>());
}

// These two gather arguments one at a time, in order, until `function` has all that it takes.
template <class... Wanted, class... Held>
size_t workspace_bytes(size_t (*function)(Wanted...), Held... held)
{
    if constexpr (sizeof...(Held) == sizeof...(Wanted))
        return function(held...);
    else
        return workspace_bytes(function, held..., sizes[sizeof...(Held)]);
}

template <class Next, class... Later, class... Held>
cudaError_t call(cudaError_t (*)(Next, Later...), int junk, Held... held)
{
    if constexpr (sizeof...(Later) > 1) {
        return call((cudaError_t(*)(Later...)) nullptr, junk, held..., next((Next *)nullptr));
    } else { // only the workspace and the stream are left
        size_t bytes = workspace_bytes(subject_workspace);
        char *workspace = add_buffer({bytes, 0, 0, bytes}, true);
        check(cudaMemset(workspace, junk, bytes));
        return subject(held..., workspace, nullptr);
    }
}

} // namespace caller

int main()
{
    using namespace caller;
    for (int64_t junk; fread(&junk, sizeof junk, 1, stdin) == 1; buffer_count = size_count = 0) {
        int64_t status = call(subject, int(junk));
        alarm(patience_seconds); // ends a kernel that hangs on a GPU
        check(cudaDeviceSynchronize());
        alarm(0);
        fwrite(&status, sizeof status, 1, stdout);
        for (int i = 0; i < buffer_count; i++)
            finish_buffer(buffers[i]);
        fflush(stdout);
    }
}
