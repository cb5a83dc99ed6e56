#include "clrecords/clrecords.h"
#include "records/base/error.h"

const char *clrec_version(void)
{
    return CLR_VERSION;
}

const char *clrec_status_name(clrec_status status)
{
#define NAMED(status) [status] = #status
    static const char *const names[] = {
        NAMED(CLREC_OK),           NAMED(CLREC_FAILED),
        NAMED(CLREC_BAD_INPUT),    NAMED(CLREC_NOT_FOUND),
        NAMED(CLREC_NO_MEMORY),    NAMED(CLREC_IO),
        NAMED(CLREC_DAMAGED),      NAMED(CLREC_NEWER_FORMAT),
        NAMED(CLREC_OPENCL),       NAMED(CLREC_WOULD_COMPILE),
        NAMED(CLREC_WRONG_RESULT),
    };
    return (size_t)status < CLR_COUNT(names) ? names[status] : "an unknown status";
}

const char *clrec_origin_name(clrec_origin origin)
{
    static const char *const names[] = {
        [CLREC_FROM_NATIVE_BINARY] = "native binary",
        [CLREC_FROM_PORTABLE_BINARY] = "portable binary",
        [CLREC_FROM_SOURCE] = "source",
        [CLREC_FROM_SIMILAR_DEVICE] = "similar device",
        [CLREC_FROM_UNVERIFIED_BINARY] = "unverified binary",
    };
    return (size_t)origin < CLR_COUNT(names) ? names[origin] : "an unknown origin";
}
