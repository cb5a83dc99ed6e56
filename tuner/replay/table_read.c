/*
 * Parses a CSV file into a table, as spreadsheets and scripts really write it: with any common
 * separator, title rows above the header, and decimal commas.
 */
#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/text/csv.h"
#include "tuner/replay/table.h"
#include "tuner/search/search.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TITLE_ROWS = 50, MAX_BYTES = 1 << 30 };

/* In order of preference. Case and everything but letters are ignored: "Time (ms)" will do. */
static const struct {
    const char *name;
    double unit_ns;
} time_columns[] = {{"timems", 1e6}, {"timeus", 1e3}, {"timens", 1}, {"time", 1e6}};

/* What tuners write beside a time, this one's own export included. These are no parameters. */
static const char *const result_columns[] = {
    "",       "status", "outcome", "spreadms", "launches", "buildms", "elapsedms",
    "name",   "shape",  "device",  "driver",   "opkey",    "message", "log",
    "gflops", "timems", "timeus",  "timens",   "time"};

static const char *const failure_words[] = {"",    "-",    "--",     "nan",  "na",
                                            "n/a", "#n/a", "null",   "none", "inf",
                                            "\\N", "fail", "failed", "error"};

typedef struct column {
    json_t *numbers; /* each value's index, by its text */
    clr_value *values;
} column;

typedef struct reader {
    clr_time_table *table;
    clr_csv csv;
    size_t first_column, time_column;
    size_t *axis_columns, axis_count;
    size_t header_width;
    const char *time_name;
    double unit_ns;
    bool decimal_comma;
    clr_axis *axes;
    column *columns;
} reader;

static bool has_letters(const char *field, const char *letters)
{
    for (; *field; field++) {
        unsigned char byte = (unsigned char)*field;
        if ((isalnum(byte) || byte > 127) && tolower(byte) != *letters++)
            return false;
    }
    return !*letters;
}

static bool find_time_column(reader *self)
{
    const clr_csv *csv = &self->csv;
    /* Pandas and R write the rows' numbers first, under no name. */
    self->first_column = 0;
    while (self->first_column < csv->field_count && !*clr_csv_field(csv, self->first_column))
        self->first_column++;
    for (size_t kind = 0; kind < CLR_COUNT(time_columns); kind++) {
        for (size_t i = self->first_column; i < csv->field_count; i++) {
            if (has_letters(clr_csv_field(csv, i), time_columns[kind].name)) {
                self->time_column = i;
                self->unit_ns = time_columns[kind].unit_ns;
                self->time_name = time_columns[kind].name;
                self->header_width = csv->field_count;
                return true;
            }
        }
    }
    return false;
}

/* The separator is the one under which some early row has a column of times. */
static clrec_status find_header(reader *self, const clr_text *text, clrec_error *error)
{
    const char *start = clr_text_string(text);
    for (const char *separator = ",;\t|"; *separator; separator++) {
        clr_csv_clear(&self->csv);
        self->csv = (clr_csv){.at = start, .end = start + text->size, .separator = *separator};
        for (int row = 0; row < MAX_TITLE_ROWS; row++)
            if (clr_csv_next(&self->csv, error) == CLREC_OK && find_time_column(self))
                return CLREC_OK;
    }
    return clr_fail(error, CLREC_BAD_INPUT,
                    "no column is named time_ms; the first row must name the parameters and "
                    "time_ms");
}

static bool is_result_column(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(result_columns); i++)
        if (has_letters(name, result_columns[i]))
            return true;
    return false;
}

/* The parameters are the columns before the times or, if there are none, those after them. */
static void find_axes(reader *self)
{
    bool times_lead = self->time_column == self->first_column;
    size_t end = times_lead ? self->header_width : self->time_column;
    self->axis_columns = clr_alloc(end, sizeof *self->axis_columns);
    for (size_t i = self->first_column + times_lead; i < end; i++)
        if (!times_lead || !is_result_column(clr_csv_field(&self->csv, i)))
            self->axis_columns[self->axis_count++] = i;
}

static clrec_status name_axes(reader *self, clrec_error *error)
{
    find_axes(self);
    clr_arena *arena = &self->table->arena;
    self->axes = clr_must(clr_arena_alloc(arena, self->axis_count + 1, sizeof *self->axes));
    self->columns = clr_alloc(self->axis_count, sizeof *self->columns);
    for (size_t axis = 0; axis < self->axis_count; axis++) {
        const char *name = clr_csv_field(&self->csv, self->axis_columns[axis]);
        for (size_t other = 0; other < axis; other++)
            if (!strcmp(name, self->axes[other].name))
                return clr_fail(error, CLREC_BAD_INPUT, "line %zu: two columns are named \"%s\"",
                                self->csv.line, name);
        self->axes[axis].name = clr_must(clr_arena_copy(arena, name, strlen(name)));
        self->columns[axis].numbers = clr_must(json_object());
    }
    return CLREC_OK;
}

static const char *time_field(const reader *self, const clr_csv *csv)
{
    return clr_csv_field(csv, self->time_column);
}

/*
 * Whether "1,234" has a decimal comma. The first time that can be read only one way decides; if
 * there is none, the separator does.
 */
static bool uses_decimal_comma(const reader *self)
{
    clr_csv ahead = {.at = self->csv.at, .end = self->csv.end, .separator = self->csv.separator};
    clrec_error ignored;
    char mark = 0;
    bool any_point = false;
    while (!mark && clr_csv_next(&ahead, &ignored) == CLREC_OK && ahead.field_count) {
        mark = clr_csv_decimal_mark(time_field(self, &ahead));
        any_point |= strchr(time_field(self, &ahead), '.') != NULL;
    }
    clr_csv_clear(&ahead);
    return mark ? mark == ',' : self->csv.separator != ',' && !any_point;
}

static uint32_t number_value(reader *self, size_t axis, const char *field)
{
    /* Drops the apostrophe that an export adds to keep a spreadsheet from running the text. */
    if (field[0] == '\'' && field[1] && strchr("=+-@\t\r'", field[1]))
        field++;
    column *own = &self->columns[axis];
    const json_t *known = json_object_get(own->numbers, field);
    if (known)
        return (uint32_t)json_integer_value(known);

    clr_value value = {.kind = CLR_VALUE_REAL};
    char plain[32]; /* so that 16 and 16.0 are one value */
    bool is_number = clr_csv_number(field, self->decimal_comma, &value.real);
    if (is_number) {
        snprintf(plain, sizeof plain, "%.17g", value.real);
        known = json_object_get(own->numbers, plain);
        if (value.real == floor(value.real) && fabs(value.real) <= 0x1p53)
            value = clr_value_int((int64_t)value.real);
    } else {
        value = (clr_value){.kind = CLR_VALUE_STRING, .count = strlen(field)};
        value.string = clr_must(clr_arena_copy(&self->table->arena, field, value.count));
    }
    uint32_t number = known ? (uint32_t)json_integer_value(known) : self->axes[axis].count++;
    if (!known) {
        self->axes[axis].values = own->values = clr_grow(own->values, number, sizeof value);
        own->values[number] = value;
    }
    json_object_set_new_nocheck(own->numbers, field, json_integer(number));
    if (is_number)
        json_object_set_new_nocheck(own->numbers, plain, json_integer(number));
    return number;
}

static clrec_status read_time(const reader *self, double *time_ns, clrec_error *error)
{
    const char *field = time_field(self, &self->csv);
    *time_ns = CLR_SEARCH_FAILED;
    for (size_t i = 0; i < CLR_COUNT(failure_words); i++)
        if (!strcasecmp(field, failure_words[i]))
            return CLREC_OK;
    double time;
    if (!clr_csv_number(field, self->decimal_comma, &time) || time <= 0 ||
        !isfinite(time * self->unit_ns))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "line %zu: the time \"%.40s\" is not a number above 0; leave it empty "
                        "where a variant failed",
                        self->csv.line, field);
    *time_ns = time * self->unit_ns;
    return CLREC_OK;
}

static clrec_status add_row(reader *self, clrec_error *error)
{
    const clr_csv *csv = &self->csv;
    clr_time_table *table = self->table;
    if (has_letters(time_field(self, csv), self->time_name))
        return CLREC_OK; /* the header again, as when files are joined */
    if ((self->axis_count && csv->written_count <= self->axis_columns[self->axis_count - 1]) ||
        csv->field_count > self->header_width)
        return clr_fail(error, CLREC_BAD_INPUT, "line %zu has %zu fields, but the header has %zu",
                        csv->line, csv->written_count, self->header_width);
    clr_time_table_row row = {.axis_count = self->axis_count};
    CLR_TRY(read_time(self, &row.time_ns, error));
    row.point = clr_must(clr_arena_alloc(&table->arena, self->axis_count + 1, sizeof *row.point));
    for (size_t axis = 0; axis < self->axis_count; axis++)
        row.point[axis] = number_value(self, axis, clr_csv_field(csv, self->axis_columns[axis]));
    table->rows = clr_grow(table->rows, table->row_count, sizeof row);
    table->rows[table->row_count++] = row;
    return CLREC_OK;
}

static clrec_status read_table(reader *self, const clr_text *text, clrec_error *error)
{
    CLR_TRY(find_header(self, text, error));
    CLR_TRY(name_axes(self, error));
    self->decimal_comma = uses_decimal_comma(self);
    for (;;) {
        CLR_TRY(clr_csv_next(&self->csv, error));
        if (!self->csv.field_count)
            break;
        CLR_TRY(add_row(self, error));
    }
    if (!self->table->row_count)
        return clr_fail(error, CLREC_BAD_INPUT, "there are no rows below the header");
    if (!self->axis_count && self->header_width > 1 && self->table->row_count > 1)
        return clr_fail(error, CLREC_BAD_INPUT, "no column names a parameter");
    clr_time_table_index(self->table, self->axes, self->axis_count);
    return CLREC_OK;
}

clrec_status clr_time_table_parse(const char *bytes, size_t size, clr_time_table *table,
                                  clrec_error *error)
{
    *table = (clr_time_table){0};
    reader self = {.table = table};
    clr_text text = {0};
    clrec_status status = clr_csv_decode(bytes, size, &text, error);
    if (status == CLREC_OK)
        status = read_table(&self, &text, error);
    for (size_t axis = 0; self.columns && axis < self.axis_count; axis++) {
        json_decref(self.columns[axis].numbers);
        free(self.columns[axis].values);
    }
    free(self.columns);
    free(self.axis_columns);
    clr_csv_clear(&self.csv);
    clr_text_free(&text);
    return status;
}

clrec_status clr_time_table_read(const char *path, clr_time_table *table, clrec_error *error)
{
    *table = (clr_time_table){0};
    clr_text bytes = {0};
    clrec_status status = CLREC_OK;
    if (clr_file_read(path, MAX_BYTES, &bytes, error) != CLREC_OK) {
        status = error->status = CLREC_BAD_INPUT;
    } else if (clr_time_table_parse(clr_text_string(&bytes), bytes.size, table, error) !=
               CLREC_OK) {
        status = error->status;
        clr_error_prefix(error, "%s", path);
    }
    clr_text_free(&bytes);
    return status;
}
