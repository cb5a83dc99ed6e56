/*
 * Writes and parses one line of a journal. Each line has a checksum and stands alone, so damage
 * costs one trial. Its head (format, name, operation, device and shape) therefore repeats from line
 * to line, and a parser caches each distinct head. Release 1 must be able to read what is written
 * here: it ignores keys that it does not know.
 */
#ifndef CLR_MANAGE_JOURNAL_LINE_H
#define CLR_MANAGE_JOURNAL_LINE_H

#include "manage/journal/trial.h"
#include "records/base/text.h"

#define CLR_LINE_START "{\"format\":"

enum { CLR_MAX_LINE_BYTES = 1 << 18, CLR_MAX_MESSAGE_BYTES = 4096, CLR_CACHED_HEADS = 16 };

/* Appends the line and its newline. `number` counts its writer's lines from 1. */
CLR_CHECKED clrec_status clr_line_write(const char *name, const clr_trial *trial, int64_t number,
                                        clr_text *out, clrec_error *error);

typedef struct clr_line_head {
    clr_text text; /* as the lines spell it; empty if this is not to be used again */
    json_t *members;
    clr_hasher hasher; /* having taken the members */
    clr_digest op_key;
    clr_identity identity;
} clr_line_head;

/* A zeroed struct is ready. */
typedef struct clr_line_parser {
    clr_line_head heads[CLR_CACHED_HEADS];
    size_t next_head;
    clr_text scratch;
    json_t *tail;
} clr_line_parser;

/* Valid until the parser is used again. */
typedef struct clr_line {
    const char *text; /* without the line's end */
    size_t size;
    int64_t format;
    int64_t number;
    const char *name;
    clr_trial trial;
} clr_line;

/* CLREC_OK, CLREC_DAMAGED, or CLREC_NEWER_FORMAT with line->format set. */
CLR_CHECKED clrec_status clr_line_parse(clr_line_parser *parser, const char *text, size_t size,
                                        clr_line *line);
void clr_line_parser_clear(clr_line_parser *parser);

#endif
