/*
 * The "c" format: a bundle of records as one C source file and its header, to compile into a
 * program. The store's text appears only inside one escaped string literal, so it cannot become
 * code.
 */
#include "manage/export/writer.h"
#include "records/base/file.h"
#include "records/store/bundle.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define IDENTIFIER LETTERS "0123456789_"

enum { LINE_BYTES = 92 };

/* A printf format in which every argument is the symbol. */
#define HEADER                                                                         \
    "/* Written by `clrecords export --format c`. */\n"                                \
    "#ifndef CLRECORDS_EXPORT_%s_H\n#define CLRECORDS_EXPORT_%s_H\n\n"                 \
    "#include <clrecords/clrecords.h>\n\n"                                             \
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"                                   \
    "extern const unsigned char %s_bundle[];\nextern const size_t %s_bundle_size;\n\n" \
    "/* Opens the embedded records. Close the store with clrec_store_close. */\n"      \
    "clrec_status %s_open(clrec_store **store, clrec_error *error);\n\n"               \
    "#ifdef __cplusplus\n}\n#endif\n\n#endif\n"

/* A printf format that takes the header's name and the symbol. */
#define SOURCE_START                                                                       \
    "/* Written by `clrecords export --format c`. */\n"                                    \
    "#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120\n#endif\n"     \
    "#include \"%s\"\n\n"                                                                  \
    "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n#endif\n\n" \
    "const unsigned char %s_bundle[] =\n"

#define SOURCE_END                                                       \
    ";\n\nconst size_t %s_bundle_size = sizeof %s_bundle - 1;\n\n"       \
    "clrec_status %s_open(clrec_store **store, clrec_error *error)\n{\n" \
    "    return clrec_store_open_bundle(%s_bundle, %s_bundle_size, store, error);\n}\n"

static size_t escape(const unsigned char *byte, bool before_digit, char *out)
{
    /* A question mark could begin a trigraph, and $, @ and ` are outside C's character set. */
    if (*byte >= ' ' && *byte <= '~' && !strchr("\"\\?$@`", *byte)) {
        *out = (char)*byte;
        return 1;
    }
    size_t size = 0;
    out[size++] = '\\';
    for (int shift = 6; shift >= 0; shift -= 3)
        if (before_digit || *byte >> shift || !shift)
            out[size++] = (char)('0' + (*byte >> shift & 7));
    return size;
}

/* Compilers read a string many times faster than a list of numbers, and in far less memory. */
static void append_literal(clr_text *out, const clr_text *bundle)
{
    const unsigned char *byte = (const unsigned char *)bundle->data, *end = byte + bundle->size;
    while (byte < end) {
        char line[LINE_BYTES + 8] = "\"";
        size_t size = 1;
        for (; byte < end && size < LINE_BYTES; byte++)
            size += escape(byte, byte[1] >= '0' && byte[1] <= '9', line + size);
        clr_text_append(out, line, size);
        clr_text_add(out, byte < end ? "\"\n" : "\"");
    }
}

static clrec_status make_symbol(const char *given, const char *stem, char **symbol,
                                clrec_error *error)
{
    *symbol = clr_must(strdup(given ? given : stem));
    for (char *at = *symbol; !given && *(at += strspn(at, IDENTIFIER));)
        *at = '_';
    if (strspn(*symbol, LETTERS) && !(*symbol)[strspn(*symbol, IDENTIFIER)])
        return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT,
                    "'%s' cannot begin a C name; give --symbol letters, digits and underscores, "
                    "with a letter first",
                    *symbol);
}

/* For "gen/kernels.c", *base is a new "gen/kernels" and *stem points at its "kernels". */
static clrec_status split_path(const char *path, char **base, const char **stem, clrec_error *error)
{
    *base = clr_must(strdup(path));
    char *slash = strrchr(*base, '/');
    char *name = slash ? slash + 1 : *base;
    char *dot = strrchr(name, '.');
    *stem = name;
    if (dot && strcmp(dot, ".h") == 0)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--out names the source, as in kernels.c; the header goes beside it");
    if (dot)
        *dot = '\0';
    if (strpbrk(name, "\"'\\?\n\r"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "#include cannot name '%s.h'; give --out a plainer name", name);
    return CLREC_OK;
}

static clrec_status write_files(const clr_text *bundle, const char *base, const char *stem,
                                const char *symbol, clr_text *out, clrec_error *error)
{
    char *header_path = clr_must(clr_format("%s.h", base));
    char *header = clr_must(clr_format(HEADER, symbol, symbol, symbol, symbol, symbol));
    clr_text_printf(out, SOURCE_START, header_path + (stem - base), symbol);
    append_literal(out, bundle);
    clr_text_printf(out, SOURCE_END, symbol, symbol, symbol, symbol, symbol);
    clrec_status status = clr_file_publish(header_path, header, strlen(header), error);
    free(header);
    free(header_path);
    return status;
}

static clrec_status write_c(const clr_export *request, clr_text *out, clrec_error *error)
{
    char *base = NULL, *symbol = NULL;
    const char *stem = NULL;
    clr_text bundle = {0};
    clrec_status status = split_path(request->out_path, &base, &stem, error);
    if (status == CLREC_OK)
        status = make_symbol(request->symbol, stem, &symbol, error);
    if (status == CLREC_OK)
        status = clr_bundle_write(request->store, request->records, request->with_test_data,
                                  &bundle, error);
    if (status == CLREC_OK)
        status = write_files(&bundle, base, stem, symbol, out, error);
    clr_text_free(&bundle);
    free(symbol);
    free(base);
    return status;
}

const clr_export_format clr_export_format_c = {.name = "c", .of_trials = false, .write = write_c};
