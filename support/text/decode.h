/*
 * Turns the bytes of a user's file into UTF-8, with iconv. Specs, kernel sources and CSV tables all
 * come through here. They may be UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, or
 * Windows-1252.
 *
 * Decoded sources are hashed into records, so the same bytes must give the same text in every
 * release. The layer calls this inside other people's programs: a failed allocation is returned as
 * CLREC_NO_MEMORY. UTF-8 needs no converter, so it also reads in a static program, or on a system
 * that lacks iconv's modules; another encoding then fails with a message that says so.
 */
#ifndef CLR_SUPPORT_TEXT_DECODE_H
#define CLR_SUPPORT_TEXT_DECODE_H

#include "records/base/text.h"

#define CLR_UTF8_BOM "\xEF\xBB\xBF"

/* Appends the bytes to `out` as UTF-8. NULs, byte-order marks and line endings are kept. */
CLR_CHECKED clrec_status clr_decode_bytes(const char *bytes, size_t size, clr_text *out,
                                          clrec_error *error);

/*
 * Replaces a file's bytes in `text` with UTF-8 that has no byte-order mark and whose lines all end
 * with a line feed. Fails for a file that is not text. `path` is only for messages.
 */
CLR_CHECKED clrec_status clr_decode_text(const char *path, clr_text *text, clrec_error *error);

#endif
