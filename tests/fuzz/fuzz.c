#include "tests/fuzz/fuzz.h"

#include "records/base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void fuzz_broken(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

const char *fuzz_file(const clr_text *input)
{
    static char path[32];
    static int fd = -1;
    if (fd < 0)
        fd = memfd_create("input", 0);
    FUZZ_REQUIRE(fd >= 0 && ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 &&
                 clr_write_all(fd, input->data, input->size));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* No spare capacity, so that the sanitizer sees any read past the end. */
    clr_text input = {.data = malloc(size + 1), .capacity = size + 1};
    FUZZ_REQUIRE(input.data);
    input.data[0] = '\0';
    clr_text_append(&input, data, size);
    clrec_error error = {0};
    fuzz_one(&input, &error);
    clr_text_free(&input);
    return 0;
}
