/* Runs a target on files. Seeds must be accepted, or fuzzing would start from nothing. */
#include "records/base/file.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    int failures = argc < 2;
    for (int i = 1; i < argc; i++) {
        clr_text input = {0};
        clrec_error error = {0};
        FUZZ_REQUIRE(clr_file_read(argv[i], 1 << 20, &input, NULL) == CLREC_OK);
        if (!fuzz_one(&input, &error) && !strstr(argv[i], "/finding-")) {
            fprintf(stderr, "%s is refused: %s\n", argv[i], error.message);
            failures++;
        }
        clr_text_free(&input);
    }
    return failures != 0;
}
