#include "tuner/spec/t1/translator.h"

#include "records/base/json.h"
#include "support/base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void clr_t1_origin(clr_t1 *t1, const clr_json_node *origin, const char *format, ...)
{
    char place[256];
    va_list args;
    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);
    clr_text path = {0};
    clr_json_node_print_path(&path, origin);
    json_object_set_new(t1->file->origins, place, clr_json_text(clr_text_string(&path)));
    clr_text_free(&path);
}

void clr_t1_cannot_run(clr_t1 *t1, const clr_json_node *place, const char *format, ...)
{
    if (t1->result->not_runnable)
        return;
    clrec_error reason = {.status = CLREC_BAD_INPUT};
    va_list args;
    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    clr_json_node_prefix_error(place, &reason);
    clr_user_json_locate(t1->file, &reason);
    t1->result->not_runnable = clr_must(strdup(reason.message));
}

/* In the wrong object, these keys would be ignored and the search would quietly be another. */
static clrec_status check_place(clr_t1 *t1, const clr_json_node *member, const char *const *keys)
{
    static const char *const homes[][2] = {{"ReferenceArguments", "in KernelSpecification"},
                                           {"Arguments", "in KernelSpecification"},
                                           {"CompilerOptions", "in KernelSpecification"},
                                           {"Conditions", "in ConfigurationSpace"},
                                           {"ValidationMethod", "in one of ReferenceArguments"},
                                           {"ValidationThreshold", "in one of ReferenceArguments"},
                                           {"Budget", "at the top of the file"}};
    for (; *keys; keys++)
        if (strcmp(*keys, member->key) == 0)
            return CLREC_OK;
    for (size_t i = 0; member->json && i < CLR_COUNT(homes); i++)
        if (strcmp(member->key, homes[i][0]) == 0)
            return clr_json_node_fail(member, t1->error, "belongs %s", homes[i][1]);
    return CLREC_OK;
}

clrec_status clr_t1_keys(clr_t1 *t1, const clr_json_node *place, const char *const *keys)
{
    if (!json_is_object(place->json))
        return clr_json_node_expected(place, "an object", t1->error);
    size_t count = 0;
    while (keys[count])
        count++;
    const char *key;
    json_t *value;
    json_object_foreach (place->json, key, value) {
        const char *meant = clr_closest_word(key, keys, count);
        clr_json_node member = clr_json_node_member(place, key);
        CLR_TRY(check_place(t1, &member, keys));
        if (meant && !json_object_get(place->json, meant))
            return clr_json_node_fail(&member, t1->error, "unknown key; did you mean \"%s\"?",
                                      meant);
    }
    return CLREC_OK;
}
