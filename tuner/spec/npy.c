#include "tuner/spec/npy.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIMS = 64, MAX_HEADER_BYTES = 1 << 20 };

typedef struct array {
    size_t data_at;
    char *header;
    char dtype[16];
    bool fortran_order;
    size_t dims, shape[MAX_DIMS + 1];
    clr_type type; /* of one number; a complex one is two, along a last dimension */
    bool swapped, complex;
} array;

bool clr_is_npy(const clr_text *file)
{
    return file->size >= 6 && memcmp(file->data, "\x93NUMPY", 6) == 0;
}

/* What follows the key in the header, which is a Python dictionary. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static bool read_dictionary(const char *header, array *a)
{
    const char *dtype = value_of(header, "descr");
    size_t length = *dtype == '\'' || *dtype == '"' ? strcspn(dtype + 1, "'\"") : 0;
    if (length && length < sizeof a->dtype)
        memcpy(a->dtype, dtype + 1, length);
    else
        memcpy(a->dtype, "structured", sizeof "structured");
    a->fortran_order = *value_of(header, "fortran_order") == 'T';
    const char *at = value_of(header, "'shape'");
    if (*at++ != '(' || !*dtype)
        return false;
    for (;;) {
        at += strspn(at, ", L");
        if (*at < '0' || *at > '9' || a->dims == MAX_DIMS)
            return *at == ')';
        char *end;
        a->shape[a->dims++] = (size_t)strtoull(at, &end, 10);
        at = end;
    }
}

static clrec_status read_header(const clr_text *file, array *a, clrec_error *error)
{
    const unsigned char *bytes = (const unsigned char *)file->data;
    if (file->size >= 12 && (bytes[6] < 1 || bytes[6] > 3))
        return clr_fail(error, CLREC_BAD_INPUT, "is .npy version %d; versions 1 to 3 are read",
                        bytes[6]);
    size_t start = file->size >= 12 && bytes[6] == 1 ? 10 : 12, length = 0;
    for (size_t at = start; file->size >= 12 && at > 8; at--)
        length = length << 8 | bytes[at - 1];
    bool whole = length && length <= MAX_HEADER_BYTES && start + length <= file->size;
    a->header = whole ? clr_must(strndup(file->data + start, length)) : NULL;
    whole = whole && read_dictionary(a->header, a);
    a->data_at = start + length;
    return whole ? CLREC_OK : clr_fail(error, CLREC_BAD_INPUT, "has a damaged .npy header");
}

static clrec_status read_dtype(array *a, clrec_error *error)
{
    static const char *const types[][2] = {
        {"b1", "uchar"}, {"i1", "char"},   {"u1", "uchar"}, {"i2", "short"},  {"u2", "ushort"},
        {"i4", "int"},   {"u4", "uint"},   {"i8", "long"},  {"u8", "ulong"},  {"f2", "half"},
        {"f4", "float"}, {"f8", "double"}, {"c8", "float"}, {"c16", "double"}};
    const char *code = a->dtype + strspn(a->dtype, "<>|=");
    a->swapped = a->dtype[0] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    a->complex = *code == 'c';
    if (a->complex)
        a->shape[a->dims++] = 2;
    for (size_t i = 0; i < CLR_COUNT(types); i++)
        if (strcmp(code, types[i][0]) == 0 && clr_type_parse(types[i][1], &a->type))
            return CLREC_OK;
    return clr_fail(
        error, CLREC_BAD_INPUT,
        "has the dtype %s; save plain numbers, or give the argument a struct type or \"bytes\"",
        a->dtype);
}

/* Where the number that is `index` in C order is stored. */
static size_t stored_at(const array *a, size_t index)
{
    if (!a->fortran_order)
        return index;
    size_t part = a->complex ? index % 2 : 0, at = 0;
    index >>= a->complex;
    for (size_t d = a->dims - a->complex; d-- > 0; index /= a->shape[d])
        at = at * a->shape[d] + index % a->shape[d];
    return (at << a->complex) + part;
}

static bool convert_number(const clr_type *from, const void *number, const clr_type *to, void *out)
{
    if (from->kind == to->kind && from->scalar_bytes == to->scalar_bytes)
        return memcpy(out, number, to->scalar_bytes);
    clr_value value = {.kind = CLR_VALUE_REAL, .real = clr_scalar_load(from, number)};
    double real = value.real;
    if (from->kind != CLR_FLOATING && from->scalar_bytes == 8) {
        int64_t exact;
        memcpy(&exact, number, sizeof exact);
        if (from->kind == CLR_SIGNED || exact >= 0)
            value = clr_value_int(exact);
    }
    return clr_scalar_store(to, &value, out) &&
           (!isfinite(real) || isfinite(clr_scalar_load(to, out)));
}

/* Converts the number at `stored`. `index` is for the message. */
static clrec_status convert_stored(const array *a, const char *stored, size_t index,
                                   const clr_type *type, void *out, clrec_error *error)
{
    size_t size = a->type.scalar_bytes;
    char number[8] = {0};
    for (size_t b = 0; b < size && b < sizeof number; b++)
        number[b] = stored[a->swapped ? size - 1 - b : b];
    if (convert_number(&a->type, number, type, out))
        return CLREC_OK;
    clr_text shown = {0};
    clr_scalar_print(&shown, &a->type, number);
    clrec_status status =
        clr_fail(error, CLREC_BAD_INPUT, "has %s at index %zu, which the type %s cannot hold",
                 clr_text_string(&shown), index, type->scalar);
    clr_text_free(&shown);
    return status;
}

static clrec_status convert(const array *a, const char *data, size_t count, const clr_type *type,
                            clr_text *out, clrec_error *error)
{
    /* A vector of three is stored as four. */
    bool pads = type->lanes == 3 && a->dims && a->shape[a->dims - 1] == 3;
    size_t bytes = (pads ? count / 3 * 4 : count) * type->scalar_bytes;
    char *to = clr_text_reserve(out, bytes);
    if (!to)
        return clr_fail_memory(error);
    memset(to, 0, bytes);
    clr_text_grew(out, bytes);
    for (size_t i = 0; i < count; i++)
        CLR_TRY(convert_stored(a, data + stored_at(a, i) * a->type.scalar_bytes, i, type,
                               to + (pads ? i + i / 3 : i) * type->scalar_bytes, error));
    return CLREC_OK;
}

/* Where the number for one of a struct's fields lies in an element of a structured array. */
typedef struct column {
    array format; /* only its type and byte order */
    size_t offset;
} column;

/* Reads what follows a member's dtype, as in ", (2, 3))", and gives the number of its values. */
static size_t read_member_shape(const char **at)
{
    double count = 1;
    for (*at += strspn(*at, ", ("); **at >= '0' && **at <= '9'; *at += strspn(*at, ", L")) {
        char *end;
        count *= (double)strtoull(*at, &end, 10);
        *at = end;
    }
    return count <= MAX_HEADER_BYTES ? (size_t)count : MAX_HEADER_BYTES;
}

/*
 * Goes through a dtype such as [('x', '<f4', (3,)), ('', '|V4'), ('id', '<i8')], which must have as
 * many numbers as the struct. A quoted word after a comma is a type, since a name follows "(".
 */
static clrec_status read_columns(const char *at, const clr_type *type, column *columns,
                                 size_t *stride, clrec_error *error)
{
    size_t found = 0;
    for (int depth = 0; *at && (depth += (*at == '[') - (*at == ']')) > 0;) {
        if (strncmp(at++, ", '", 3) != 0)
            continue;
        column next = {0};
        size_t length = strcspn(at += 2, "'");
        memcpy(next.format.dtype, at, length < sizeof next.format.dtype ? length : 0);
        at += length + (at[length] != '\0');
        size_t count = read_member_shape(&at);
        if (next.format.dtype[1] == 'V') {
            *stride += count * (strtoul(next.format.dtype + 2, NULL, 10) % MAX_HEADER_BYTES);
            continue;
        }
        CLR_TRY(read_dtype(&next.format, error));
        for (count <<= next.format.complex; count--; *stride += next.format.type.scalar_bytes) {
            next.offset = *stride;
            if (found < type->field_count)
                columns[found] = next;
            if (found++ == type->field_count)
                break;
        }
    }
    return found == type->field_count
               ? CLREC_OK
               : clr_fail(error, CLREC_BAD_INPUT,
                          "must be a structured array with the struct's %u numbers in each element",
                          type->field_count);
}

static double element_count(const array *a)
{
    double count = 1;
    for (size_t d = 0; d < a->dims; d++)
        count *= (double)a->shape[d];
    return count;
}

static clrec_status check_size(const array *a, size_t stride, size_t bytes, clrec_error *error)
{
    double promised = element_count(a) * (double)stride;
    return promised == (double)bytes
               ? CLREC_OK
               : clr_fail(error, CLREC_BAD_INPUT,
                          "has %zu bytes of data, but its header promises %.0f; save it again",
                          bytes, promised);
}

/* NumPy packs its fields unless told otherwise, so each is moved to its place in the struct. */
static clrec_status convert_structs(const array *a, const clr_text *file, const clr_type *type,
                                    column *columns, clr_text *out, clrec_error *error)
{
    size_t stride = 0;
    CLR_TRY(read_columns(value_of(a->header, "descr"), type, columns, &stride, error));
    CLR_TRY(check_size(a, stride, file->size - a->data_at, error));
    size_t count = (size_t)element_count(a), bytes = count * clr_type_bytes(type);
    char *to = clr_text_reserve(out, bytes);
    if (!to)
        return clr_fail_memory(error);
    memset(to, 0, bytes);
    clr_text_grew(out, bytes);
    for (size_t i = 0; i < count * type->field_count; i++) {
        clr_scalar_place place = clr_type_place(type, i);
        const column *from = &columns[place.field];
        size_t element = i / type->field_count;
        const char *stored = file->data + a->data_at + stored_at(a, element) * stride;
        CLR_TRY(convert_stored(&from->format, stored + from->offset, element, place.type,
                               to + place.at, error));
    }
    return CLREC_OK;
}

static clrec_status convert_file(array *a, clr_text *file, const clr_type *type, clrec_error *error)
{
    CLR_TRY(read_header(file, a, error));
    if (!type && ((a->fortran_order && a->dims > 1) || strchr(a->dtype, 'O')))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "must be plain data in C order to be taken as bytes; save it with "
                        "numpy.ascontiguousarray");
    size_t bytes = file->size - a->data_at;
    if (type && !type->fields) {
        CLR_TRY(read_dtype(a, error));
        CLR_TRY(check_size(a, a->type.scalar_bytes, bytes, error));
    }
    if (!type ||
        (a->type.scalar == type->scalar && type->lanes != 3 && !a->swapped && !a->fortran_order)) {
        clr_text_consume(file, a->data_at);
        return CLREC_OK;
    }
    clr_text converted = {0};
    column *columns = clr_alloc(type->field_count, sizeof *columns);
    clrec_status status = type->fields ? convert_structs(a, file, type, columns, &converted, error)
                                       : convert(a, file->data + a->data_at,
                                                 (size_t)element_count(a), type, &converted, error);
    free(columns);
    clr_text_free(file);
    *file = converted;
    return status;
}

clrec_status clr_npy_convert(clr_text *file, const clr_type *type, clrec_error *error)
{
    array a = {0};
    clrec_status status = convert_file(&a, file, type, error);
    free(a.header);
    return status;
}
