/*
 * How every part of the project reports a failure. A function that can fail returns a clrec_status
 * and fills an error that its caller owns, usually with `return clr_fail(...)`. Callers on the way
 * up add the location with clr_error_prefix. The error may always be NULL, and filling one
 * allocates nothing.
 */
#ifndef CLR_RECORDS_BASE_ERROR_H
#define CLR_RECORDS_BASE_ERROR_H

#include "clrecords/error.h"

#define CLR_CHECKED __attribute__((warn_unused_result))
#define CLR_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define CLR_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the caller if `call` fails. Only for functions with nothing to clean up. */
#define CLR_TRY(call)                 \
    do {                              \
        clrec_status tried_ = (call); \
        if (tried_ != CLREC_OK)       \
            return tried_;            \
    } while (0)

void clr_error_set(clrec_error *error, clrec_status status, const char *format, ...)
    CLR_PRINTF(3, 4);
void clr_error_set_cl(clrec_error *error, int cl_code, const char *format, ...) CLR_PRINTF(3, 4);
void clr_error_set_errno(clrec_error *error, const char *format, ...) CLR_PRINTF(2, 3);

/* Puts "<text>: " before the message, to say where the failure happened. */
void clr_error_prefix(clrec_error *error, const char *format, ...) CLR_PRINTF(2, 3);

/* These are macros so that compilers and analysers see that the result is a failure. */
static inline clrec_status clr_failure(clrec_status status)
{
    return status == CLREC_OK ? CLREC_FAILED : status;
}
#define clr_fail(error, status, ...) \
    (clr_error_set(error, status, __VA_ARGS__), clr_failure(status))
#define clr_fail_memory(error) clr_fail(error, CLREC_NO_MEMORY, "out of memory")
/* Appends ": CL_INVALID_VALUE (-30)". */
#define clr_fail_cl(error, code, ...) \
    (clr_error_set_cl(error, code, __VA_ARGS__), clr_failure(CLREC_OPENCL))
/* Appends ": " and the text of errno. */
#define clr_fail_errno(error, ...) (clr_error_set_errno(error, __VA_ARGS__), clr_failure(CLREC_IO))

/* "CL_OUT_OF_RESOURCES" for -5. Never NULL. */
const char *clr_cl_error_name(int cl_code);

#endif
