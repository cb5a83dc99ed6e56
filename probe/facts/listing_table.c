#include "probe/facts/listing.h"

#include "records/base/json.h"

static void write_member(clr_text *cell, const json_t *entry, const char *key)
{
    const json_t *value = json_object_get(entry, key);
    if (json_is_integer(value))
        clr_text_printf(cell, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        clr_text_add(cell, clr_json_string(entry, key, "-"));
}

static void write_place(clr_text *cell, const json_t *entry, const char *key)
{
    write_member(cell, entry, key);
    clr_text_add(cell, ":");
    write_member(cell, entry, "device_index");
}

static void write_name(clr_text *cell, const json_t *entry, const char *key)
{
    const char *board = clr_json_string(entry, "board_name", NULL);
    const char *name = clr_json_string(entry, key, "-");
    if (board)
        clr_text_printf(cell, "%s (%s)", board, name);
    else
        clr_text_add(cell, name);
}

static const struct {
    const char *title, *key;
    void (*write)(clr_text *cell, const json_t *entry, const char *key);
} COLUMNS[] = {
    {"Index", "index", write_member},
    {"P:D", "platform_index", write_place},
    {"Type", "type", write_member},
    {"Device", "name", write_name},
    {"Architecture", "architecture", write_member},
    {"Units", "compute_units", write_member},
    {"PCI", "pci_address", write_member},
    {"TVM", "tvm_index", write_member},
    {"Platform", "platform", write_member},
};

/* Appends a cell, or the title if `entry` is NULL, and returns its width in characters. */
static size_t write_cell(clr_text *out, const json_t *entry, size_t column)
{
    size_t start = out->size;
    if (entry)
        COLUMNS[column].write(out, entry, COLUMNS[column].key);
    else
        clr_text_add(out, COLUMNS[column].title);
    size_t width = 0;
    for (size_t i = start; i < out->size; i++) {
        if ((unsigned char)out->data[i] < ' ')
            out->data[i] = ' ';
        width += (out->data[i] & 0xC0) != 0x80;
    }
    return width;
}

static void write_twins(clr_text *out, const json_t *listing)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (listing, index, entry) {
        const json_t *duplicates = json_object_get(entry, "same_card_as");
        for (size_t i = 0; i < json_array_size(duplicates); i++) {
            size_t duplicate = (size_t)json_integer_value(json_array_get(duplicates, i));
            if (duplicate > index)
                clr_text_printf(out, "\n%zu and %zu seem to be the same card under two platforms.",
                                index, duplicate);
        }
        if (index && clr_json_flag(entry, "default"))
            clr_text_printf(out, "\nThe default is %zu, because 0 cannot build kernels.", index);
    }
}

void clr_listing_table(clr_text *out, const json_t *listing)
{
    size_t widths[CLR_COUNT(COLUMNS)] = {0};
    size_t rows = json_array_size(listing) + 1;
    clr_text scratch = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < CLR_COUNT(COLUMNS); i++) {
            size_t width = write_cell(&scratch, row ? json_array_get(listing, row - 1) : NULL, i);
            widths[i] = width > widths[i] ? width : widths[i];
        }
    }
    clr_text_free(&scratch);
    for (size_t row = 0; row < rows; row++) {
        clr_text_add(out, row ? "\n" : "");
        for (size_t i = 0; i < CLR_COUNT(COLUMNS); i++) {
            size_t width = write_cell(out, row ? json_array_get(listing, row - 1) : NULL, i);
            if (i + 1 < CLR_COUNT(COLUMNS))
                clr_text_printf(out, "%*s", (int)(widths[i] - width + 2), "");
        }
    }
    write_twins(out, listing);
}
