/* A JSON file that a person wrote, kept with its text so that errors can point into it. */
#ifndef CLR_SUPPORT_TEXT_USER_JSON_H
#define CLR_SUPPORT_TEXT_USER_JSON_H

#include "records/base/text.h"

#include <jansson.h>

enum { CLR_MAX_JSON_BYTES = 8 << 20 };

typedef struct clr_user_json {
    char *path;
    clr_text text; /* strict JSON, with every character at its line and column in the file */
    json_t *root;
    /* For a file that was translated: its own place for each place in the translation; or NULL. */
    json_t *origins;
} clr_user_json;

/* `bytes` is the file's content, and is overwritten. */
CLR_CHECKED clrec_status clr_user_json_parse(const char *path, clr_text *bytes,
                                             clr_user_json **file, clrec_error *error);
void clr_user_json_destroy(clr_user_json *file);

/* Whether the message begins with a place that the file has, such as "args[2].size: ". */
bool clr_user_json_has_place(const clr_user_json *file, const char *message);

/* Puts "path:line:column: " before the message: those of its place, or of the nearest parent. */
void clr_user_json_locate(const clr_user_json *file, clrec_error *error);

#endif
