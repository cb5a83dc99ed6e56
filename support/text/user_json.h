/*
 * Reads a JSON file that a person wrote, such as a spec or hw.json. It may be in any encoding that
 * decode.h reads, and may have comments and trailing commas.
 *
 * These are replaced with spaces before Jansson parses the text, so every character keeps its line
 * and column. Code that finds a bad value starts its message with the value's place, such as
 * "args[2].size: ", and clr_user_json_locate turns that into a position in the file.
 */
#ifndef CLR_SUPPORT_TEXT_USER_JSON_H
#define CLR_SUPPORT_TEXT_USER_JSON_H

#include "records/base/text.h"

#include <jansson.h>

enum { CLR_MAX_JSON_BYTES = 8 << 20 };

typedef struct clr_user_json {
    char *path;
    clr_text text; /* strict JSON, with every character at its line and column in the file */
    json_t *root;
    /*
     * For a file that was translated from another format: maps each place in the translation to the
     * place in the user's file. Otherwise NULL.
     */
    json_t *origins;
} clr_user_json;

/* Reads and parses a file, for a caller that needs no positions. *json is a new reference. */
CLR_CHECKED clrec_status clr_user_json_load(const char *path, json_t **json, clrec_error *error);

/* `bytes` is the file's content, and is overwritten. */
CLR_CHECKED clrec_status clr_user_json_parse(const char *path, clr_text *bytes,
                                             clr_user_json **file, clrec_error *error);
void clr_user_json_destroy(clr_user_json *file);

/* Whether the message begins with a place that the file has, such as "args[2].size: ". */
bool clr_user_json_has_place(const clr_user_json *file, const char *message);

/* Prefixes "path:line:column: " for the place that begins the message, or its nearest parent. */
void clr_user_json_locate(const clr_user_json *file, clrec_error *error);

#endif
