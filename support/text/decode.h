/* Text as editors save it. */
#ifndef CLR_SUPPORT_TEXT_DECODE_H
#define CLR_SUPPORT_TEXT_DECODE_H

#include "records/base/text.h"

/*
 * Turns UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, or else Windows-1252, into
 * UTF-8 whose lines all end with a line feed. Fails for a file that is not text.
 */
CLR_CHECKED clrec_status clr_decode_text(const char *path, clr_text *text, clrec_error *error);

#endif
