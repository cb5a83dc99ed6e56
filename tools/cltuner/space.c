#include "probe/probe.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tuner/space/summary.h"
#include "tuner/spec/spec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_BUDGET_FACTOR = 256, MAX_SAMPLES = 1000000, DRAWS_A_SAMPLE = 40 };

typedef struct inquiry {
    const json_t *options;
    clr_spec spec;
    json_t *hw;
    clr_space *space; /* the first shape's */
    json_t *summary;
} inquiry;

static bool has(const inquiry *in, const char *option)
{
    return json_object_get(in->options, option) != NULL;
}

static clrec_status check_options(const inquiry *in, clrec_error *error)
{
    if (has(in, "hw") && has(in, "device"))
        return clr_fail(error, CLREC_BAD_INPUT, "give --hw or --device, not both");
    if (has(in, "list") && has(in, "sample"))
        return clr_fail(error, CLREC_BAD_INPUT, "give --list or --sample, not both");
    if ((has(in, "list") || has(in, "sample")) &&
        json_array_size(json_object_get(in->options, "shape")) > 1)
        return clr_fail(error, CLREC_BAD_INPUT, "--list and --sample take one --shape");
    if (clr_json_int(in->options, "sample", 0) > MAX_SAMPLES)
        return clr_fail(error, CLREC_BAD_INPUT, "--sample takes at most %d", MAX_SAMPLES);
    return CLREC_OK;
}

static clrec_status read_hw(const char *path, json_t **hw, clrec_error *error)
{
    clrec_status status = clr_user_json_load(path, hw, error);
    if (status == CLREC_NOT_FOUND)
        return error->status = CLREC_BAD_INPUT;
    if (status != CLREC_OK)
        return status;
    if (clr_json_int(*hw, "format", 1) > 1)
        return clr_fail(error, CLREC_BAD_INPUT, "%s: a later release wrote this; upgrade", path);
    if (!json_object_get(*hw, "max_work_group_size") && !json_object_get(*hw, "device"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "%s does not describe a device; make it with `clprobe > hw.json`", path);
    return CLREC_OK;
}

static clrec_status find_hw(inquiry *in, clrec_error *error)
{
    if (has(in, "hw"))
        return read_hw(clr_json_string(in->options, "hw", ""), &in->hw, error);
    if (!has(in, "device") && !in->spec.op->hw_count)
        return CLREC_OK;
    json_t *request = clr_must(
        json_pack("{s:O*, s:b}", "device", json_object_get(in->options, "device"), "quick", true));
    json_t *reply = NULL, *warning;
    clrec_status status = clr_probe(request, &reply, error);
    if (status != CLREC_OK && !has(in, "device"))
        clr_error_prefix(error, "the spec reads hw.%s, so it needs a device or --hw",
                         in->spec.op->hw_names[0]);
    size_t i;
    json_array_foreach (json_object_get(reply, "warnings"), i, warning)
        clr_cli_warn("%s", json_string_value(warning));
    in->hw = json_incref(json_object_get(reply, "result"));
    json_decref(reply);
    json_decref(request);
    return status;
}

static clrec_status create(const inquiry *in, const json_t *shape, clr_space **space,
                           clrec_error *error)
{
    clr_limits stated = clr_limits_from_hw(in->hw);
    const clr_limits *limits = has(in, "hw") || has(in, "device") ? &stated : NULL;
    clrec_status status =
        has(in, "exact")
            ? clr_space_create_within(in->spec.op, shape, in->hw, limits,
                                      EXACT_BUDGET_FACTOR * CLR_SPACE_USUAL_BUDGET, space, error)
            : clr_space_create(in->spec.op, shape, in->hw, limits, space, error);
    if (status != CLREC_OK)
        clr_spec_locate(&in->spec, error);
    return status;
}

static json_t *summarise(const inquiry *in, const json_t *given, clr_space *space)
{
    json_t *summary = clr_space_summary(space);
    json_t *shape = clr_must(json_copy(in->spec.op->default_shape));
    if (given)
        json_object_update(shape, (json_t *)given);
    json_object_set_new(summary, "shape", shape);
    const char *why = clr_json_string(summary, "emptied_by", NULL);
    if (why)
        clr_cli_warn("no variant is valid: %s", why);
    else if (clr_space_domain(space)->estimated)
        clr_cli_warn("\"valid\" is estimated from a sample; %s",
                     has(in, "exact") ? "constraints on fewer parameters each could be counted"
                                      : "--exact tries harder");
    return summary;
}

static clrec_status count_shapes(inquiry *in, clrec_error *error)
{
    const json_t *shapes = json_object_get(in->options, "shape");
    CLR_TRY(create(in, json_array_get(shapes, 0), &in->space, error));
    in->summary = summarise(in, json_array_get(shapes, 0), in->space);
    if (json_array_size(shapes) > 1)
        json_object_set_new(in->summary, "shapes", json_pack("[o]", json_copy(in->summary)));
    for (size_t s = 1; s < json_array_size(shapes); s++) {
        clr_space *space;
        CLR_TRY(create(in, json_array_get(shapes, s), &space, error));
        json_array_append_new(json_object_get(in->summary, "shapes"),
                              summarise(in, json_array_get(shapes, s), space));
        clr_space_destroy(space);
    }
    const clr_domain *domain = clr_space_domain(in->space);
    if (has(in, "list") && domain->valid > 0 && !domain->indexable)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "about %.3g variants cannot be listed; use --sample", domain->valid);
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
static void print_with_variants(const inquiry *in)
{
    char *head = clr_must(json_dumps(in->summary, JSON_INDENT(2)));
    printf("%.*s,\n  \"variants\": [", (int)(strlen(head) - strlen("\n}")), head);
    free(head);
    const clr_domain *domain = clr_space_domain(in->space);
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    uint64_t wanted = (uint64_t)clr_json_int(in->options, "sample", INT64_MAX);
    if (domain->indexable && domain->indexable <= wanted) {
        for (uint64_t i = 0; i < domain->indexable && !ferror(stdout); i++) {
            domain->at(domain->context, i, point);
            print_variant(domain, point, i == 0);
        }
    } else if (has(in, "sample")) {
        clr_random random = {(uint64_t)clr_json_int(in->options, "seed", 0)};
        print_sample(domain, (size_t)wanted, random, point);
    }
    puts("\n  ]\n}");
    free(point);
}

static clrec_status inquire(inquiry *in, const char *name, clrec_error *error)
{
    CLR_TRY(check_options(in, error));
    CLR_TRY(clr_spec_load(name, &in->spec, error));
    CLR_TRY(find_hw(in, error));
    return count_shapes(in, error);
}

static int run(const clr_arguments *arguments)
{
    inquiry in = {.options = arguments->options};
    clrec_error error;
    clrec_status status = inquire(&in, arguments->operands[0], &error);
    if (status == CLREC_OK && (has(&in, "list") || has(&in, "sample")))
        print_with_variants(&in);
    else if (status == CLREC_OK)
        clr_cli_print_json(in.summary);
    json_decref(in.summary);
    clr_space_destroy(in.space);
    json_decref(in.hw);
    clr_spec_clear(&in.spec);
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
