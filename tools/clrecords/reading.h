/*
 * What the clrecords commands that read a store share: the options that select records, the
 * warnings about damaged ones, and writing to --out. A damaged record is never passed over in
 * silence, and text from a store is printed without its control characters.
 */
#ifndef CLR_TOOLS_CLRECORDS_READING_H
#define CLR_TOOLS_CLRECORDS_READING_H

#include "manage/export/select.h"
#include "records/base/json.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

/* Rows of an option table, for clr_cli_selection. */
#define CLR_OPTION_ROW_NAME                                    \
    {                                                          \
        "name", CLR_OPTION_TEXT, "NAME", "only this operation" \
    }
#define CLR_OPTION_ROW_SHAPE                                                                     \
    {                                                                                            \
        "shape", CLR_OPTION_VALUES, "m=64,...", "only shapes with these values; may be repeated" \
    }
#define CLR_OPTION_ROW_MODEL                                          \
    {                                                                 \
        "model", CLR_OPTION_TEXT, "TEXT",                             \
            "only devices with this in their name, or this model key" \
    }

clr_selection clr_cli_selection(const clr_arguments *arguments);

/* Warns of each damage, and counts it. */
clr_damage_sink clr_cli_damage_sink(size_t *count);

/* The intact records that a command line selects, and how many damaged ones were passed over. */
typedef struct clr_selected_records {
    clr_store *store;
    clr_selection selection;
    clr_record_list records;
    size_t damaged;
} clr_selected_records;

typedef clrec_status (*clr_records_printer)(const clr_selected_records *selected, bool as_json,
                                            clrec_error *error);

/* Runs a command whose operands are DIR and perhaps NAME. Returns its exit code. */
int clr_cli_print_records(const clr_arguments *arguments, clr_records_printer print);

/* Prints to stdout, with each control character that a store could hold as a question mark. */
void clr_cli_print_text(const clr_text *text);

/* What --out names: NULL for "-", which is stdout. */
const char *clr_cli_out_path(const clr_arguments *arguments, const char *otherwise);

/* Makes the folders that lead to a file, and fails if a folder has its place. Accepts NULL. */
CLR_CHECKED clrec_status clr_cli_prepare_out(const char *path, clrec_error *error);

/* Writes a file, or stdout for NULL. A link, a pipe or /dev/stdout is written through. */
CLR_CHECKED clrec_status clr_cli_write_out(const char *path, const clr_text *text,
                                           clrec_error *error);

#endif
