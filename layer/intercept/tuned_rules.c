#include "layer/intercept/tuned_rules.h"

#include "layer/intercept/layer_store.h"
#include "layer/intercept/log.h"
#include "layer/intercept/spec_writer.h"
#include "records/device/same_card.h"
#include "records/load/serving.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct model_rules {
    struct model_rules *next;
    clr_digest model_key;
    clr_tuned_rule *rules;
} model_rules;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static model_rules *models;
static _Atomic pid_t counting_process;

static json_t *local_json(const clr_launch_step *step)
{
    return clr_sizes_json(step->has_local ? step->local : NULL, step->step->dims);
}

/* The counts are totals, so the summary takes each process's largest. */
static void log_rule(const clr_tuned_rule *rule, const char *reason)
{
    const clr_launch_step *step = rule->original->steps;
    clr_layer_log("tuned",
                  json_pack("{ss ss sb so so so sI sI so}", "record", rule->record.name, "kernel",
                            step->step->kernel, "replaced", rule->op->is_replacement, "global",
                            clr_sizes_json(step->global, step->step->dims), "local",
                            local_json(step), "tuned_local", local_json(rule->tuned->steps),
                            "launches", (json_int_t)rule->launches, "unchanged",
                            (json_int_t)rule->unchanged, "reason", clr_json_text(reason)));
}

static void log_all(void)
{
    /* A forked child has the handler too, and a copy of its parent's counts. */
    if (getpid() != counting_process)
        return;
    pthread_mutex_lock(&lock);
    for (const model_rules *model = models; model; model = model->next)
        for (const clr_tuned_rule *rule = model->rules; rule; rule = rule->next)
            if (rule->launches || rule->unchanged)
                log_rule(rule, NULL);
    pthread_mutex_unlock(&lock);
}

void clr_tuned_rule_count(clr_tuned_rule *rule, bool changed)
{
    uint64_t count = changed ? ++rule->launches : ++rule->unchanged;
    /* Powers of two cost little, and a program that is killed still shows half of its launches. */
    if ((count & (count - 1)) == 0)
        log_rule(rule, NULL);
}

void clr_tuned_rule_fail(clr_tuned_rule *rule, const char *reason)
{
    if (!atomic_exchange(&rule->has_failed, true))
        log_rule(rule, reason);
}

static bool differ_only_in_local(const clr_launch *a, const clr_launch *b)
{
    if (a->step_count != 1 || b->step_count != 1 || a->steps->step != b->steps->step ||
        !clr_digest_equal(&a->build_key, &b->build_key) ||
        memcmp(a->steps->global, b->steps->global, sizeof a->steps->global) != 0 ||
        memcmp(a->steps->offset, b->steps->offset, sizeof a->steps->offset) != 0)
        return false;
    for (size_t i = 0; i < a->op->arg_count; i++) {
        const clr_launch_arg *x = &a->args[i], *y = &b->args[i];
        if (x->bytes != y->bytes || (x->value && memcmp(x->value, y->value, x->bytes) != 0))
            return false;
    }
    return a->steps->has_local != b->steps->has_local ||
           memcmp(a->steps->local, b->steps->local, sizeof a->steps->local) != 0;
}

/*
 * A replacement's reference is the captured launch. A search of local sizes starts from it, so
 * there it is the first variant of `start`.
 */
static bool find_original(clr_tuned_rule *rule, clr_env *env)
{
    const clr_op *op = rule->op;
    if (op->is_replacement) {
        rule->build_key = clr_build_key(&op->reference.key, "");
        return clr_launch_create_reference(env, &rule->original, NULL) == CLREC_OK &&
               rule->original->step_count == 1;
    }
    rule->build_key = rule->tuned->build_key;
    return json_array_size(op->start) && op->reference_kind != CLR_REFERENCE_EACH_OTHER &&
           clr_env_set_params(env, json_array_get(op->start, 0), NULL) == CLREC_OK &&
           clr_launch_create(env, &rule->original, NULL) == CLREC_OK &&
           differ_only_in_local(rule->original, rule->tuned);
}

static bool fill_rule(clr_store *store, const clr_record *record, const clr_digest *model_key,
                      clr_tuned_rule *rule)
{
    clr_env *env = NULL;
    clrec_error why;
    bool usable = clr_store_get_op(store, &record->document, &rule->op, NULL) == CLREC_OK &&
                  clr_env_create(rule->op, record->shape, record->hw, &env, NULL) == CLREC_OK &&
                  clr_env_set_params(env, record->params, NULL) == CLREC_OK &&
                  clr_may_serve(record, model_key, env, NULL, &why) == CLREC_OK &&
                  clr_launch_create(env, &rule->tuned, NULL) == CLREC_OK &&
                  rule->tuned->step_count && find_original(rule, env);
    clr_env_destroy(env);
    return usable;
}

static void add_rule(clr_store *store, const clr_record *record, const clr_digest *model_key,
                     clr_tuned_rule **list)
{
    if (record->withdrawn || strcmp(record->checked_against, "nothing") == 0)
        return;
    clr_tuned_rule *rule = calloc(1, sizeof *rule);
    if (!rule)
        return;
    if (!fill_rule(store, record, model_key, rule)) {
        clr_launch_destroy(rule->original);
        clr_launch_destroy(rule->tuned);
        clr_op_destroy(rule->op);
        free(rule);
        return;
    }
    rule->record = clr_record_copy(record);
    while (*list && (*list)->record.time_ns <= record->time_ns)
        list = &(*list)->next;
    rule->next = *list;
    *list = rule;
}

static bool has_name(const clr_record_list *records, const char *name)
{
    for (size_t i = 0; i < records->count; i++)
        if (strcmp(records->items[i].name, name) == 0)
            return true;
    return false;
}

/* Adds what this card has only under another name. Another model's damage is no concern here. */
static void add_renamed(clr_store *store, cl_device_id device, const clr_identity *identity,
                        const clr_record_list *own, clr_tuned_rule **list)
{
    cl_device_type type = 0;
    clr_record_list all = {0};
    if (clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL) != CL_SUCCESS ||
        clr_store_list_records(store, NULL, NULL, NULL, &all, NULL) != CLREC_OK)
        return;
    for (size_t i = 0; i < all.count; i++)
        if (clr_same_card(&all.items[i].identity, identity, type & CL_DEVICE_TYPE_CPU) &&
            !has_name(own, all.items[i].name))
            add_rule(store, &all.items[i], &identity->model_key, list);
    clr_record_list_clear(&all);
}

static model_rules *read_model(cl_device_id device, const clr_identity *identity)
{
    const clr_digest *model_key = &identity->model_key;
    model_rules *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    *model = (model_rules){.next = models, .model_key = *model_key};
    clr_store *store = NULL;
    clr_record_list records = {0};
    clrec_error error;
    if (clr_layer_store(&store, &error) != CLREC_OK ||
        clr_store_list_records(store, NULL, model_key, NULL, &records, &error) != CLREC_OK)
        clr_layer_log("hint", json_pack("{so}", "text", clr_json_text(error.message)));
    else
        add_renamed(store, device, identity, &records, &model->rules);
    for (size_t i = 0; i < records.count; i++)
        add_rule(store, &records.items[i], model_key, &model->rules);
    clr_record_list_clear(&records);
    if (!models) {
        counting_process = getpid();
        (void)atexit(log_all);
    }
    models = model;
    return model;
}

clr_tuned_rule *clr_tuned_rules_of(cl_device_id device)
{
    clr_identity identity;
    if (clr_identity_of(device, &identity, NULL) != CLREC_OK)
        return NULL;
    pthread_mutex_lock(&lock);
    model_rules *model = models;
    while (model && !clr_digest_equal(&model->model_key, &identity.model_key))
        model = model->next;
    if (!model)
        model = read_model(device, &identity);
    pthread_mutex_unlock(&lock);
    return model ? model->rules : NULL;
}
