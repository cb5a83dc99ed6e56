#include "support/driver/driver_folders.h"

/* Vendors do not document where their drivers for Windows keep files, so nothing is checked. */
bool clr_driver_folders_diagnose(clr_text *advice)
{
    (void)advice;
    return false;
}
