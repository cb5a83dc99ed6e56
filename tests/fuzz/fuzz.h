/* What the fuzz targets share. tests/README.md says how to run and to add one. */
#ifndef CLR_TESTS_FUZZ_FUZZ_H
#define CLR_TESTS_FUZZ_FUZZ_H

#include "records/store/store.h"

/* Each target defines this. It may change the input, and returns whether the parser accepted it. */
bool fuzz_one(clr_text *input, clrec_error *error);

#define FUZZ_REQUIRE(condition) \
    ((condition) ? (void)0 : fuzz_broken(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_broken(const char *condition, const char *file, int line);

/* The path of a temporary file that holds the input, until the next call. */
const char *fuzz_file(const clr_text *input);

/* Does what the tuner does with an operation before it needs a device. */
void fuzz_use_op(const clr_op *op);

/* Reads a spec whose only neighbouring files are the shipped templates', and uses it. */
bool fuzz_spec(clr_text *input, clrec_error *error);

/* Makes the checks in a bundle's header and index right for what they now hold. */
void fuzz_bundle_mend(clr_text *bundle);

/* Appends a bundle of one file. */
void fuzz_bundle_of(const char *path, const clr_text *file, clr_text *bundle);

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#endif
