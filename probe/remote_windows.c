#include "probe/probe.h"

clrec_status clr_remote_probe(const json_t *request, json_t **reply, clrec_error *error)
{
    (void)request;
    *reply = NULL;
    return clr_fail(error, CLREC_BAD_INPUT,
                    "--via does not work on Windows; run clprobe on the other machine");
}
