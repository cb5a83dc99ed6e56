#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tuner/inspect/space_query.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SAMPLES = 1000000, DRAWS_A_SAMPLE = 40 };

static bool has(const json_t *given, const char *option)
{
    return json_object_get(given, option) != NULL;
}

static clrec_status check_options(const json_t *given, clrec_error *error)
{
    if (has(given, "hw") && has(given, "device"))
        return clr_fail(error, CLREC_BAD_INPUT, "give --hw or --device, not both");
    if (has(given, "list") && has(given, "sample"))
        return clr_fail(error, CLREC_BAD_INPUT, "give --list or --sample, not both");
    if ((has(given, "list") || has(given, "sample")) &&
        json_array_size(json_object_get(given, "shape")) > 1)
        return clr_fail(error, CLREC_BAD_INPUT, "--list and --sample take one --shape");
    if (clr_json_int(given, "sample", 0) > MAX_SAMPLES)
        return clr_fail(error, CLREC_BAD_INPUT, "--sample takes at most %d", MAX_SAMPLES);
    return CLREC_OK;
}

static void print_variant(const clr_domain *domain, const uint32_t *point, bool first)
{
    json_t *params = clr_must(clr_domain_params(domain, point));
    fputs(first ? "\n    " : ",\n    ", stdout);
    json_dumpf(params, stdout, 0);
    json_decref(params);
}

static void print_sample(const clr_domain *domain, size_t count, clr_random random, uint32_t *point)
{
    json_t *seen = clr_must(json_object());
    for (size_t left = DRAWS_A_SAMPLE * count; left && json_object_size(seen) < count; left--) {
        if (!domain->sample(domain->context, &random, point))
            break;
        clr_digest key = clr_digest_of(point, domain->axis_count * sizeof *point);
        if (json_object_get(seen, key.hex))
            continue;
        print_variant(domain, point, !json_object_size(seen));
        json_object_set_new(seen, key.hex, json_null());
    }
    json_decref(seen);
}

/* The variants are written as they are made, one a line: there may be millions. */
static void print_with_variants(const clr_space_query *query, const json_t *given)
{
    char *head = clr_must(json_dumps(query->summary, JSON_INDENT(2)));
    printf("%.*s,\n  \"variants\": [", (int)(strlen(head) - strlen("\n}")), head);
    free(head);
    const clr_domain *domain = clr_space_domain(query->space);
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    uint64_t wanted = (uint64_t)clr_json_int(given, "sample", INT64_MAX);
    if (domain->indexable && domain->indexable <= wanted) {
        for (uint64_t i = 0; i < domain->indexable && !ferror(stdout); i++) {
            domain->at(domain->context, i, point);
            print_variant(domain, point, i == 0);
        }
    } else if (has(given, "sample")) {
        clr_random random = {(uint64_t)clr_json_int(given, "seed", 0)};
        print_sample(domain, (size_t)wanted, random, point);
    }
    puts("\n  ]\n}");
    free(point);
}

static clrec_status count_and_print(clr_space_query *query, const clr_arguments *arguments,
                                    clrec_error *error)
{
    const json_t *given = arguments->options;
    CLR_TRY(check_options(given, error));
    clrec_status status = clr_space_query_run(query, arguments->operands[0], error);
    clr_cli_warn_each(query->warnings);
    CLR_TRY(status);
    const clr_domain *domain = clr_space_domain(query->space);
    if (has(given, "list") && domain->valid > 0 && !domain->indexable)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "about %.3g variants cannot be listed; use --sample", domain->valid);
    if (has(given, "list") || has(given, "sample"))
        print_with_variants(query, given);
    else
        clr_cli_print_json(query->summary);
    return CLREC_OK;
}

static int run(const clr_arguments *arguments)
{
    const json_t *given = arguments->options;
    clr_space_query query = {.hw_path = clr_json_string(given, "hw", NULL),
                             .device = json_object_get(given, "device"),
                             .shapes = json_object_get(given, "shape"),
                             .exact = has(given, "exact")};
    clrec_error error;
    clrec_status status = count_and_print(&query, arguments, &error);
    clr_space_query_clear(&query);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"hw", CLR_OPTION_TEXT, "FILE", "apply the limits of the device in this hw.json"},
    {"device", CLR_OPTION_TEXT, "D", "apply the limits of this device"},
    {"shape", CLR_OPTION_VALUES, "NAME=VALUE,...", "count for this shape; may be repeated"},
    {"sample", CLR_OPTION_POSITIVE, "N", "add N different valid variants, drawn uniformly"},
    {"seed", CLR_OPTION_NUMBER, "N", "for --sample (default 0)"},
    {"list", CLR_OPTION_FLAG, NULL, "add every valid variant"},
    {"exact", CLR_OPTION_FLAG, NULL,
     "count for up to some minutes before settling for an estimate"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON, as it does anyway"},
    {0},
};

const clr_command clr_command_space = {
    .name = "space",
    .operands = "SPEC",
    .summary = "Count a spec's variants, and say what each constraint removes",
    .details = "Nothing is built. Device limits count only with --hw or --device. Without them, a\n"
               "spec that reads hw.* takes those values from device 0.",
    .example = "cltuner space gemm --device 0 --sample 3",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
