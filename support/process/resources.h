/*
 * What this machine can give to workers: cores, memory and a file to share. A host reports the
 * first two when its link opens, and the pool sizes itself by them.
 */
#ifndef CLR_SUPPORT_PROCESS_RESOURCES_H
#define CLR_SUPPORT_PROCESS_RESOURCES_H

#include <stdint.h>

/* Both respect the limits of a container or a batch job. Memory is 0 if unknown. */
int64_t clr_usable_cores(void);
int64_t clr_usable_memory_bytes(void);

/* An empty file with no name, in memory if possible; or -1. */
int clr_shared_file(void);

#endif
