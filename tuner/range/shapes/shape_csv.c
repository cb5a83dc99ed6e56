#include "tuner/range/shapes/shape_csv.h"

#include "records/base/file.h"
#include "records/base/json.h"
#include "records/op/json_node.h"
#include "support/base/alloc.h"
#include "support/text/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TITLE_ROWS = 8, MAX_ROWS = 100000, MAX_FILE_BYTES = 64 << 20 };

typedef struct reader {
    const clr_op *op;
    clr_csv csv;
    json_t *header;    /* each column's name, spelt as the spec does if it is a variable */
    char decimal_mark; /* as some field of the file shows it, or 0 */
    clrec_error *error;
} reader;

static const char *variable_named(const clr_op *op, const char *field)
{
    const char *found = NULL;
    for (size_t i = 0; i < op->shape_count; i++)
        if (strcmp(op->shape_names[i], field) == 0 ||
            (!found && strcasecmp(op->shape_names[i], field) == 0))
            found = op->shape_names[i];
    return found;
}

static size_t count_variables(const reader *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->csv.field_count; i++) {
        const char *field = clr_csv_field(&self->csv, i);
        count += variable_named(self->op, field) != NULL;
    }
    return count;
}

static clrec_status fail_with_variables(const reader *self, const char *what, const char *word)
{
    clr_text hint = {0};
    clr_suggest(&hint, word, self->op->shape_names, self->op->shape_count, "it has");
    clr_error_set(self->error, CLREC_BAD_INPUT, "%s shape variable of %s%s", what, self->op->name,
                  clr_text_string(&hint));
    clr_text_free(&hint);
    return CLREC_BAD_INPUT;
}

/* Reads up to the first row that names a variable. Returns how many it names. */
static size_t seek_header(reader *self, const clr_text *text, char separator)
{
    const char *start = clr_text_string(text);
    clr_csv_clear(&self->csv);
    self->csv = (clr_csv){.at = start, .end = start + text->size, .separator = separator};
    for (int row = 0; row < MAX_TITLE_ROWS && clr_csv_next(&self->csv, NULL) == CLREC_OK; row++)
        if (count_variables(self))
            return count_variables(self);
    return 0;
}

static clrec_status read_header(reader *self, const clr_text *text)
{
    size_t most = 0;
    char best = 0;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        size_t count = seek_header(self, text, *separator);
        best = (char)(count > most ? *separator : best);
        most = count > most ? count : most;
    }
    if (!most)
        return fail_with_variables(self, "the first row names no", "(no word)");
    seek_header(self, text, best);
    for (size_t i = 0; i < self->csv.field_count; i++) {
        const char *field = clr_csv_field(&self->csv, i), *name = variable_named(self->op, field);
        name = name ? name : strcasecmp(field, "weight") == 0 ? "weight" : field;
        for (size_t k = 0; *name && k < i; k++)
            if (strcmp(json_string_value(json_array_get(self->header, k)), name) == 0)
                return clr_fail(self->error, CLREC_BAD_INPUT,
                                "line %zu: two columns are named \"%.80s\"", self->csv.line, name);
        json_array_append_new(self->header, clr_json_text(name));
    }
    return CLREC_OK;
}

/* What a field shows the decimal mark to be, or 0. A whole "1.024" shows it to be the comma. */
static char mark_shown(const char *field, bool whole)
{
    double with_point, with_comma;
    if (!clr_csv_number(field, false, &with_point) || !clr_csv_number(field, true, &with_comma))
        return 0;
    if (!whole || with_point == with_comma)
        return clr_csv_decimal_mark(field);
    return (char)(with_point != floor(with_point)   ? ','
                  : with_comma != floor(with_comma) ? '.'
                                                    : 0);
}

/* "1.000" cannot be read alone, so the first field that tells decides for the whole file. */
static void find_decimal_mark(reader *self)
{
    clr_csv ahead = {.at = self->csv.at, .end = self->csv.end, .separator = self->csv.separator};
    while (!self->decimal_mark && clr_csv_next(&ahead, NULL) == CLREC_OK && ahead.field_count) {
        for (size_t i = 0; !self->decimal_mark && i < json_array_size(self->header); i++) {
            const char *name = json_string_value(json_array_get(self->header, i));
            const json_t *usual = json_object_get(self->op->default_shape, name);
            if (json_is_number(usual) || strcmp(name, "weight") == 0)
                self->decimal_mark = mark_shown(clr_csv_field(&ahead, i), json_is_integer(usual));
        }
    }
    clr_csv_clear(&ahead);
}

/* "1.024" is a thousand and more where it has to be whole. */
static bool parse_number(const reader *self, const char *field, bool whole, double *number)
{
    bool decimal_comma =
        self->decimal_mark ? self->decimal_mark == ',' : self->csv.separator == ';';
    for (int attempt = 0; attempt < 2; attempt++, decimal_comma = !decimal_comma)
        if (clr_csv_number(field, decimal_comma, number) && isfinite(*number) &&
            (!whole || (*number == floor(*number) && fabs(*number) <= 0x1p53)))
            return true;
    return false;
}

/* Whether a size such as "1.000" was read as 1, on no better evidence than the separator. */
static bool may_be_thousands(const reader *self, const char *field, double number)
{
    double other;
    return !self->decimal_mark && clr_csv_number(field, self->csv.separator != ';', &other) &&
           fabs(other) > fabs(number);
}

static clrec_status fail_field(const reader *self, const char *name, const char *field,
                               const char *wanted)
{
    return clr_fail(self->error, CLREC_BAD_INPUT, "line %zu: %s must be %s, not \"%.80s\"",
                    self->csv.line, name, wanted, field);
}

static clrec_status read_variable(const reader *self, const char *name, const char *field,
                                  json_t *shape)
{
    const json_t *usual = json_object_get(self->op->default_shape, name);
    bool whole = !json_is_real(usual);
    double number;
    if (json_is_string(usual))
        json_object_set_new(shape, name, clr_json_text(field));
    else if (strcasecmp(field, "true") == 0 || strcasecmp(field, "false") == 0)
        json_object_set_new(shape, name, json_boolean(strcasecmp(field, "true") == 0));
    else if (!parse_number(self, field, whole, &number))
        return fail_field(self, name, field, whole ? "a whole number" : "a number");
    else if (whole && may_be_thousands(self, field, number))
        return clr_fail(self->error, CLREC_BAD_INPUT,
                        "line %zu: %s is \"%.80s\", which may mean %.0f or %.0f; write it in "
                        "digits alone",
                        self->csv.line, name, field, number, 1000 * number);
    else
        json_object_set_new(shape, name,
                            whole ? json_integer((json_int_t)number) : json_real(number));
    return CLREC_OK;
}

static clrec_status read_weight(const reader *self, const char *field, json_t *row)
{
    size_t length = strlen(field);
    bool is_percent = length && field[length - 1] == '%';
    for (length -= is_percent; length && field[length - 1] == ' ';)
        length--;
    char *digits = clr_must(strndup(field, length));
    double weight = 1;
    bool valid = !*field || (parse_number(self, digits, false, &weight) && weight >= 0);
    free(digits);
    if (!valid)
        return fail_field(self, "weight", field, "a number from 0");
    json_object_set_new(row, "weight", json_real(is_percent ? weight / 100 : weight));
    return CLREC_OK;
}

static clrec_status read_field(const reader *self, size_t column, json_t *row)
{
    const char *name = json_string_value(json_array_get(self->header, column));
    const char *field = clr_csv_field(&self->csv, column);
    double number;
    if (json_object_get(self->op->default_shape, name))
        return read_variable(self, name, field, json_object_get(row, "shape"));
    if (strcmp(name, "weight") == 0)
        return read_weight(self, field, row);
    if (!*name || !parse_number(self, field, false, &number))
        return CLREC_OK;
    char *what = clr_must(clr_format("the column \"%.80s\" is neither \"weight\" nor a", name));
    clrec_status status = fail_with_variables(self, what, name);
    free(what);
    return status;
}

/* A spreadsheet's row of sums would otherwise pass for one more shape, and the heaviest. */
static bool is_total(const reader *self)
{
    static const char *const labels[] = {"total", "totals", "total:", "subtotal", "grand total"};
    for (size_t i = 0; i < json_array_size(self->header); i++) {
        const char *name = json_string_value(json_array_get(self->header, i));
        if (json_is_string(json_object_get(self->op->default_shape, name)))
            continue;
        for (size_t k = 0; k < CLR_COUNT(labels); k++)
            if (strcasecmp(clr_csv_field(&self->csv, i), labels[k]) == 0)
                return true;
    }
    return false;
}

static clrec_status read_rows(reader *self, json_t *rows)
{
    size_t width = json_array_size(self->header);
    find_decimal_mark(self);
    for (size_t count = 0;; count++) {
        do
            CLR_TRY(clr_csv_next(&self->csv, self->error));
        while (is_total(self));
        if (!self->csv.field_count)
            return count ? CLREC_OK
                         : clr_fail(self->error, CLREC_BAD_INPUT, "it has a header, but no shapes");
        if (count == MAX_ROWS)
            return clr_fail(self->error, CLREC_BAD_INPUT,
                            "it has more than %d shapes; give a range instead", MAX_ROWS);
        if (self->csv.field_count > width)
            return clr_fail(self->error, CLREC_BAD_INPUT,
                            "line %zu has %zu fields, and the header %zu", self->csv.line,
                            self->csv.field_count, width);
        json_t *row = clr_must(json_pack("{s{}sf}", "shape", "weight", 1.0));
        json_array_append_new(rows, row);
        for (size_t column = 0; column < width; column++)
            CLR_TRY(read_field(self, column, row));
    }
}

clrec_status clr_shape_csv_parse(const clr_op *op, const char *bytes, size_t size, json_t *rows,
                                 clrec_error *error)
{
    reader self = {.op = op, .header = clr_must(json_array()), .error = error};
    clr_text text = {0};
    clrec_status status = clr_csv_decode(bytes, size, &text, error);
    if (status == CLREC_OK)
        status = read_header(&self, &text);
    if (status == CLREC_OK)
        status = read_rows(&self, rows);
    clr_csv_clear(&self.csv);
    clr_text_free(&text);
    json_decref(self.header);
    return status;
}

clrec_status clr_shape_csv_load(const clr_op *op, const char *path, json_t *rows,
                                clrec_error *error)
{
    clr_text bytes = {0};
    clrec_error cause;
    clrec_status status = clr_file_read(path, MAX_FILE_BYTES, &bytes, &cause);
    if (status != CLREC_OK)
        status = clr_fail(error, CLREC_BAD_INPUT, "--shapes: %s", cause.message);
    else if (clr_shape_csv_parse(op, clr_text_string(&bytes), bytes.size, rows, &cause) != CLREC_OK)
        status = clr_fail(error, CLREC_BAD_INPUT, "%s: %s", path, cause.message);
    clr_text_free(&bytes);
    return status;
}
