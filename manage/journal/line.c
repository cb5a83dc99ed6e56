#include "manage/journal/line.h"

#include "records/base/json.h"
#include "records/store/content.h"
#include "records/store/parse.h"
#include "support/base/alloc.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { CHECKSUM_DIGITS = 16 };

static const char *const head_keys[] = {"format", "name", "op_key", "device", "shape"};
static const char tail_start[] = ",\"params\":{";

/* Left out of the line when they are 0. */
static const struct {
    const char *key;
    size_t offset;
} counters[] = {
    {"time_ns", offsetof(clr_trial, time_ns)},
    {"spread_ns", offsetof(clr_trial, spread_ns)},
    {"launches", offsetof(clr_trial, launches)},
    {"build_ns", offsetof(clr_trial, build_ns)},
    {"limit_ns", offsetof(clr_trial, limit_ns)},
    {"ended_ns", offsetof(clr_trial, ended_ns)},
    {"elapsed_ns", offsetof(clr_trial, elapsed_ns)},
    {"measured_ns", offsetof(clr_trial, measured_ns)},
};

/* Shortens a long log to its start, which has the first error, and its end, which sums up. */
static json_t *capped_message(const char *message)
{
    size_t size = strlen(message), end = CLR_MAX_MESSAGE_BYTES / 4;
    if (size <= CLR_MAX_MESSAGE_BYTES)
        return clr_json_text(message);
    char *capped = clr_must(clr_format("%.*s\n[...]\n%s", CLR_MAX_MESSAGE_BYTES * 3 / 4 - 16,
                                       message, message + size - end));
    json_t *string = clr_json_text(capped);
    free(capped);
    return string;
}

static void set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        clr_must(NULL);
}

static json_t *object_or_empty(const json_t *object)
{
    return json_is_object(object) ? json_incref((json_t *)object) : json_object();
}

static json_t *tail_of(const clr_trial *trial, int64_t number)
{
    json_t *tail = json_object();
    set(tail, "params", object_or_empty(trial->params));
    set(tail, "outcome", json_string(clr_outcome_name(trial->outcome)));
    if (trial->cause != CLR_CAUSE_NONE)
        set(tail, "cause", json_string(clr_cause_name(trial->cause)));
    for (size_t i = 0; i < CLR_COUNT(counters); i++) {
        int64_t value;
        memcpy(&value, (const char *)trial + counters[i].offset, sizeof value);
        if (value)
            set(tail, counters[i].key, json_integer(value));
    }
    if (trial->message)
        set(tail, "message", capped_message(trial->message));
    if (json_object_size(trial->resources))
        set(tail, "resources", json_incref((json_t *)trial->resources));
    if (trial->kernel_key.hex[0])
        set(tail, "kernel_key", json_string(trial->kernel_key.hex));
    if (trial->every_shape)
        set(tail, "every_shape", json_true());
    if (trial->simulated)
        set(tail, "simulated", json_true());
    if (trial->overrules)
        set(tail, "overrules", json_true());
    set(tail, "line", json_integer(number));
    return tail;
}

static clr_hasher hash_head(const json_t *head)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "trial");
    clr_hash_json(&hasher, head);
    return hasher;
}

static clr_digest checksum_of(clr_hasher after_head, const json_t *tail)
{
    clr_hash_json(&after_head, tail);
    clr_digest checksum = clr_hash_end(&after_head);
    checksum.hex[CHECKSUM_DIGITS] = '\0';
    return checksum;
}

clrec_status clr_line_write(const char *name, const clr_trial *trial, int64_t number, clr_text *out,
                            clrec_error *error)
{
    const clr_identity *id = trial->identity;
    json_t *line =
        json_pack("{si ss ss s[ssIIsss] so}", "format", CLR_STORE_FORMAT, "name", name, "op_key",
                  trial->op_key.hex, "device", id->vendor, id->name, (json_int_t)id->compute_units,
                  (json_int_t)id->adreno_model, id->platform_version, id->device_version,
                  id->driver_version, "shape", object_or_empty(trial->shape));
    if (!line || !trial->op_key.hex[0]) {
        json_decref(line);
        return clr_fail(error, CLREC_BAD_INPUT, "a trial of %s has no valid name or key", name);
    }
    json_t *tail = tail_of(trial, number);
    set(tail, "checksum", json_string(checksum_of(hash_head(line), tail).hex));
    if (json_object_update(line, tail) != 0)
        clr_must(NULL);
    char *text = clr_must(json_dumps(line, JSON_COMPACT));
    bool fits = strlen(text) < CLR_MAX_LINE_BYTES / 2 && clr_json_is_hashable(line);
    if (fits)
        clr_text_printf(out, "%s\n", text);
    free(text);
    json_decref(tail);
    json_decref(line);
    if (!fits)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the shape and parameters of %s are too long for a journal", name);
    return out->failed ? clr_fail_memory(error) : CLREC_OK;
}

static bool identity_from_array(const json_t *device, clr_identity *identity)
{
    json_t *full = json_pack(
        "{s{sO sO sO sO} s{sO sO sO}}", "model", "vendor", json_array_get(device, 0), "name",
        json_array_get(device, 1), "compute_units", json_array_get(device, 2), "adreno_model",
        json_array_get(device, 3), "driver", "platform_version", json_array_get(device, 4),
        "device_version", json_array_get(device, 5), "driver_version", json_array_get(device, 6));
    bool valid = full && clr_identity_from_json(full, identity, NULL) == CLREC_OK;
    json_decref(full);
    return valid;
}

/* Takes the reference to `members`. NULL if they are no head of this format. */
static clr_line_head *add_head(clr_line_parser *parser, json_t *members)
{
    clr_line_head *head = &parser->heads[parser->next_head++ % CLR_CACHED_HEADS];
    clr_text_free(&head->text);
    json_decref(head->members);
    head->members = members;
    if (clr_json_int(members, "format", 0) != CLR_STORE_FORMAT ||
        !clr_json_string(members, "name", NULL) ||
        !json_is_object(json_object_get(members, "shape")) || !clr_json_is_hashable(members) ||
        !clr_digest_parse(clr_json_string(members, "op_key", NULL), &head->op_key) ||
        !identity_from_array(json_object_get(members, "device"), &head->identity))
        return NULL;
    head->hasher = hash_head(members);
    return head;
}

/*
 * Journals from release 1 have no "cause", so their lines are classed by their messages. The
 * phrases are what that release wrote: they must not follow changes to today's messages.
 */
static clr_cause infer_cause(const clr_trial *trial)
{
    static const struct {
        clr_outcome outcome;
        const char *phrase;
        bool at_start;
        clr_cause cause;
    } phrases[] = {
        {CLR_TRIAL_REJECTED, "as built, ", true, CLR_CAUSE_BUILT_LIMIT},
        {CLR_TRIAL_LAUNCH_FAILED, "the spec does not match the kernel", false,
         CLR_CAUSE_SIGNATURE_MISMATCH},
        {CLR_TRIAL_LAUNCH_FAILED, "launching", true, CLR_CAUSE_LAUNCH_REFUSED},
    };
    for (size_t i = 0; trial->message && i < CLR_COUNT(phrases); i++) {
        if (trial->outcome != phrases[i].outcome)
            continue;
        const char *at = strstr(trial->message, phrases[i].phrase);
        if (at && (at == trial->message || !phrases[i].at_start))
            return phrases[i].cause;
    }
    return clr_usual_cause(trial->outcome);
}

/* Takes the reference to `tail`. False if the line is damaged. */
static bool read_tail(clr_line_parser *parser, const clr_line_head *head, json_t *tail,
                      clr_line *line)
{
    json_decref(parser->tail);
    parser->tail = tail;
    const char *checksum = clr_json_string(tail, "checksum", "");
    if (!head || strlen(checksum) != CHECKSUM_DIGITS || !clr_json_is_hashable(tail))
        return false;
    char stated[CHECKSUM_DIGITS];
    memcpy(stated, checksum, sizeof stated);
    json_object_del(tail, "checksum");
    if (memcmp(stated, checksum_of(head->hasher, tail).hex, sizeof stated) != 0)
        return false;
    line->name = clr_json_string(head->members, "name", "");
    line->number = clr_json_int(tail, "line", 0);
    line->trial = (clr_trial){
        .op_key = head->op_key,
        .identity = &head->identity,
        .shape = json_object_get(head->members, "shape"),
        .params = json_object_get(tail, "params"),
        .message = clr_json_string(tail, "message", NULL),
        .resources = json_object_get(tail, "resources"),
        .every_shape = clr_json_flag(tail, "every_shape"),
        .simulated = clr_json_flag(tail, "simulated"),
        .overrules = clr_json_flag(tail, "overrules"),
    };
    clr_digest_parse(clr_json_string(tail, "kernel_key", NULL), &line->trial.kernel_key);
    for (size_t i = 0; i < CLR_COUNT(counters); i++) {
        int64_t value = clr_json_int(tail, counters[i].key, 0);
        memcpy((char *)&line->trial + counters[i].offset, &value, sizeof value);
    }
    if (!json_is_object(line->trial.params) ||
        !clr_outcome_parse(clr_json_string(tail, "outcome", NULL), &line->trial.outcome))
        return false;
    /* A cause that a later release added is no damage either. */
    if (!clr_cause_parse(clr_json_string(tail, "cause", NULL), &line->trial.cause))
        line->trial.cause = infer_cause(&line->trial);
    return true;
}

static json_t *parse(const char *text, size_t size)
{
    json_t *value;
    return clr_json_parse(text, size, &value, NULL) == CLREC_DAMAGED ? NULL : clr_must(value);
}

static json_t *parse_between(clr_line_parser *parser, const char *before, const char *text,
                             size_t size, const char *after)
{
    clr_text *scratch = &parser->scratch;
    clr_text_consume(scratch, scratch->size);
    clr_text_add(scratch, before);
    clr_text_append(scratch, text, size);
    clr_text_add(scratch, after);
    return parse(clr_must(scratch->failed ? NULL : scratch->data), scratch->size);
}

/*
 * The fast path, for lines in the form that clr_line_write gives them. It reuses a cached head.
 */
static bool parse_quickly(clr_line_parser *parser, clr_line *line)
{
    const char *tail = memmem(line->text, line->size, tail_start, sizeof tail_start - 1);
    if (!tail || tail == line->text)
        return false;
    size_t head_size = (size_t)(tail - line->text);
    clr_line_head *head = NULL;
    for (size_t i = 0; !head && i < CLR_CACHED_HEADS; i++)
        if (parser->heads[i].text.size == head_size &&
            memcmp(parser->heads[i].text.data, line->text, head_size) == 0)
            head = &parser->heads[i];
    if (!head) {
        head = add_head(parser, parse_between(parser, "", line->text, head_size, "}"));
        if (!head)
            return false;
        clr_text_append(&head->text, line->text, head_size);
    }
    return read_tail(parser, head,
                     parse_between(parser, "{", tail + 1, line->size - head_size - 1, ""), line);
}

clrec_status clr_line_parse(clr_line_parser *parser, const char *text, size_t size, clr_line *line)
{
    *line = (clr_line){.text = text, .size = size, .format = CLR_STORE_FORMAT};
    if (parse_quickly(parser, line))
        return CLREC_OK;
    json_t *tail = parse(text, size);
    line->format = clr_json_int(tail, "format", 0);
    json_integer_set(json_object_get(tail, "format"), CLR_STORE_FORMAT);
    json_t *members = clr_must(json_object());
    for (size_t i = 0; i < CLR_COUNT(head_keys); i++) {
        json_object_set(members, head_keys[i], json_object_get(tail, head_keys[i]));
        json_object_del(tail, head_keys[i]);
    }
    bool intact = read_tail(parser, add_head(parser, members), tail, line);
    if (line->format > CLR_STORE_FORMAT &&
        !(intact && clr_format_may_be_flipped(line->format, CLR_STORE_FORMAT)))
        return CLREC_NEWER_FORMAT;
    return intact && line->format == CLR_STORE_FORMAT ? CLREC_OK : CLREC_DAMAGED;
}

void clr_line_parser_clear(clr_line_parser *parser)
{
    for (size_t i = 0; i < CLR_CACHED_HEADS; i++) {
        clr_text_free(&parser->heads[i].text);
        json_decref(parser->heads[i].members);
    }
    clr_text_free(&parser->scratch);
    json_decref(parser->tail);
    memset(parser, 0, sizeof *parser);
}
