/*
 * Reads what Oclgrind printed during a launch, for simulator.c. Oclgrind has no other way to report
 * a fault. Only messages that are known to mean a fault in the kernel count as one, so that
 * Oclgrind's own troubles fail no variant.
 */
#ifndef CLR_TUNER_AUDIT_SIMULATOR_LOG_H
#define CLR_TUNER_AUDIT_SIMULATOR_LOG_H

#include <stdbool.h>

/* Bits. */
typedef enum clr_finding {
    CLR_FINDING_LOCAL_RACE = 1 << 0,
    CLR_FINDING_GLOBAL_RACE = 1 << 1,
    CLR_FINDING_BUFFER_OVERRUN = 1 << 2, /* an access outside a buffer */
    CLR_FINDING_ARRAY_OVERRUN = 1 << 3,  /* the same for a local or a private array */
    CLR_FINDING_MISALIGNED = 1 << 4,
    CLR_FINDING_DIVERGENCE = 1 << 5, /* not all of a group's items reach a barrier */
    CLR_FINDING_UNSET_STORED = 1 << 6,
    CLR_FINDING_UNSET_USED = 1 << 7 /* as an address or a condition */
} clr_finding;

typedef struct clr_simulator_report {
    unsigned findings;
    bool gave_up;      /* it met something that it cannot simulate */
    char message[320]; /* the first finding, with its place in the source; one line */
} clr_simulator_report;

/* The findings in `ignored` are left out. */
clr_simulator_report clr_simulator_log_read(const char *log, unsigned ignored);

#endif
