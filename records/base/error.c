#include "records/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

CLR_PRINTF(3, 0)
static void set(clrec_error *error, clrec_status status, const char *format, va_list args)
{
    /* A copy, since an argument may be the old message. */
    char message[sizeof error->message] = "";
    vsnprintf(message, sizeof message, format, args);
    memcpy(error->message, message, sizeof message);
    error->status = status;
    error->cl_code = 0;
}

static void append(clrec_error *error, const char *text)
{
    size_t used = strlen(error->message);
    size_t size = strnlen(text, sizeof error->message - 1 - used);
    memcpy(error->message + used, text, size);
    error->message[used + size] = '\0';
}

void clr_error_set(clrec_error *error, clrec_status status, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    set(error, status, format, args);
    va_end(args);
}

void clr_error_set_cl(clrec_error *error, int cl_code, const char *format, ...)
{
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    set(error, CLREC_OPENCL, format, args);
    va_end(args);
    char cause[96];
    snprintf(cause, sizeof cause, ": %s (%d)", clr_cl_error_name(cl_code), cl_code);
    append(error, cause);
    error->cl_code = cl_code;
}

void clr_error_set_errno(clrec_error *error, const char *format, ...)
{
    int number = errno;
    if (!error)
        return;
    va_list args;
    va_start(args, format);
    set(error, CLREC_IO, format, args);
    va_end(args);
    append(error, ": ");
    append(error, strerror(number));
    errno = number;
}

void clr_error_prefix(clrec_error *error, const char *format, ...)
{
    if (!error)
        return;
    clrec_error cause = *error;
    va_list args;
    va_start(args, format);
    set(error, cause.status, format, args);
    va_end(args);
    append(error, ": ");
    append(error, cause.message);
    error->cl_code = cause.cl_code;
}
