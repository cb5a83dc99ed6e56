/*
 * Looks at the folders where drivers keep their caches and temporary files. A driver that cannot
 * write there only says that a build failed, or crashes, so the self-test adds what this finds. It
 * calls no driver, and must run on the machine that has the device.
 */
#ifndef CLR_SUPPORT_DRIVER_DRIVER_FOLDERS_H
#define CLR_SUPPORT_DRIVER_DRIVER_FOLDERS_H

#include "records/base/text.h"

#include <stdbool.h>

/*
 * Appends advice for people. True if it names a folder that is full, unwritable or unknown; some
 * drivers work even so.
 */
bool clr_driver_folders_diagnose(clr_text *advice);

#endif
