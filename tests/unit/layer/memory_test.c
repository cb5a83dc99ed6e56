/*
 * Fails each allocation in turn in code that runs inside an application. The result must be
 * CLREC_NO_MEMORY or the usual one, never another text or key, and nothing may leak.
 */
#include "layer/intercept/handle_table.h"
#include "layer/intercept/resolved_source.h"
#include "support/source/gather_sources.h"
#include "tests/unit/library/heap.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EMBED(name, text)            \
    {                                \
        name, text, sizeof(text) - 1 \
    }

static const clr_embedded_file files[] = {
    EMBED("main.cl", "#include <guarded.h>\n#include \"once.h\"\n#include \"once.h\"\n"
                     "#if __has_include(\"once.h\")\n#include \"missing.h\"\n#endif\n"
                     "#define STR_(x) #x\n#define STR(x) STR_(x)\n#define NAME(n) STR(tile##n.h)\n"
                     "#define FILE_OF(n) NAME(n)\n#include FILE_OF(TILE)\n#include EXTRA\n"
                     "#include STR(KIND)\n"),
    EMBED("my inc/guarded.h", "#ifndef GUARDED\n#define GUARDED\nint guarded;\n#endif\n"),
    EMBED("once.h", "#pragma once\nint once;\n"),
    EMBED("tile1.h", "int tile_one;\n"),
    EMBED("tile2.h", "int tile_two;\n"),
    {0}};

static const char spec_text[] =
    "{\"source\": \"main.cl\", \"include_dirs\": [\"my inc\"], \"params\": {\"TILE\": \"[1, 2]\"},"
    " \"defines\": {\"KIND\": \"TILE == 1 and 'tile1.h' or 'tile2.h'\"},"
    " \"options\": \"-DEXTRA=\\\"once.h\\\" -w\","
    " \"reference\": {\"options\": [\"-Iother\", \"-D\", \"EXTRA=<guarded.h>\"]}}";

/* Gathers a copy of the spec, and returns how many allocations were asked for. */
static size_t gather(size_t failing, const json_t *spec, const json_t *expected)
{
    json_t *copy = json_deep_copy(spec);
    clrec_error error = {0};
    heap_watch(failing);
    clrec_status status = clr_gather_sources(&(clr_source_root){.embedded = files}, copy, &error);
    bool right = status == CLREC_OK ? json_equal(copy, expected) : status == CLREC_NO_MEMORY;
    json_decref(copy);
    heap_use used = heap_unwatch();
    cr_assert(right, "allocation %zu: status %d, %s", failing, status, error.message);
    cr_assert_eq(used.leaked, 0, "allocation %zu", failing);
    return used.allocations;
}

Test(layer_memory, gathering_sources_gives_the_same_spec_or_no_memory)
{
    json_t *spec = json_loads(spec_text, 0, NULL), *expected = json_deep_copy(spec);
    clrec_error error = {0};
    cr_assert_eq(clr_gather_sources(&(clr_source_root){.embedded = files}, expected, &error),
                 CLREC_OK, "%s", error.message);
    const char *text =
        json_string_value(json_object_get(json_object_get(expected, "source"), "text"));
    cr_assert(strstr(text, "int tile_one;") && strstr(text, "int tile_two;"));
    size_t count = gather(0, spec, expected);
    cr_assert_gt(count, 100);
    for (size_t failing = 1; failing <= count; failing++)
        gather(failing, spec, expected);
    json_decref(expected);
    json_decref(spec);
}

Test(layer_memory, an_applications_source_gets_the_same_key_or_none)
{
    char folder[] = "/tmp/clr-layer-XXXXXX";
    cr_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("inc", 0700) == 0);
    FILE *header = fopen("inc/size.h", "w");
    cr_assert(header && fputs("#define SIZE 4\n", header) >= 0 && fclose(header) == 0);
    const char *source = "#include <size.h>\nkernel void k(void) {}\n", *options = "-I inc -DA=1";
    clr_resolved_source expected = {0};
    clrec_error error = {0};
    cr_assert_eq(clr_resolved_source_make(source, options, NULL, &expected, &error), CLREC_OK);
    cr_assert(strstr(expected.source, "#define SIZE 4"));
    cr_assert_str_eq(expected.options, "-DA=1");
    size_t refusals = 0;
    for (size_t failing = 1, count = 1; failing <= count; failing++) {
        clr_resolved_source made = {0};
        heap_watch(failing);
        clrec_status status = clr_resolved_source_make(source, options, NULL, &made, &error);
        bool right = status == CLREC_OK ? clr_digest_equal(&made.build_key, &expected.build_key)
                                        : status == CLREC_NO_MEMORY && !made.source;
        clr_resolved_source_clear(&made);
        heap_use used = heap_unwatch();
        cr_assert(right, "allocation %zu: status %d, %s", failing, status, error.message);
        cr_assert_eq(used.leaked, 0, "allocation %zu", failing);
        refusals += status != CLREC_OK;
        count = used.allocations < failing ? 0 : failing + 1;
    }
    cr_assert_gt(refusals, 20);
    clr_resolved_source_clear(&expected);
    cr_assert(unlink("inc/size.h") == 0 && rmdir("inc") == 0 && rmdir(folder) == 0);
}

Test(layer_memory, options_that_are_not_utf8_are_not_taken_for_a_lack_of_memory)
{
    clr_resolved_source made = {0};
    clrec_error error = {0};
    cr_assert_eq(clr_resolved_source_make("", "-DA=\xFF", NULL, &made, &error), CLREC_BAD_INPUT);
    cr_assert(strstr(error.message, "not UTF-8"));
}

Test(layer_memory, a_handle_table_that_cannot_grow_keeps_what_it_has)
{
    enum { COUNT = 200 };
    static clr_handle_table table = CLR_EMPTY_HANDLE_TABLE;
    clr_handle_entry entries[COUNT];
    char handles[COUNT];
    size_t refusals = 0;
    for (size_t i = 0; i < COUNT; i++) {
        heap_watch(1);
        bool added = clr_handle_table_add(&table, &entries[i], &handles[i]);
        heap_unwatch();
        cr_assert_eq(clr_handle_table_find(&table, &handles[i]), added ? &entries[i] : NULL);
        refusals += !added;
        cr_assert(added || clr_handle_table_add(&table, &entries[i], &handles[i]));
    }
    cr_assert_gt(refusals, 1);
    for (size_t i = 0; i < COUNT; i++) {
        cr_assert_eq(clr_handle_table_retain(&table, &handles[i]), &entries[i]);
        cr_assert_null(clr_handle_table_release(&table, &handles[i]));
        cr_assert_eq(clr_handle_table_release(&table, &handles[i]), &entries[i]);
        cr_assert_null(clr_handle_table_find(&table, &handles[i]));
    }
}
