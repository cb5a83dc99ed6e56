/* Puts the preprocessor's questions to a compiler, in a program that need never run. */
#include "tuner/share/preprocess.h"

#include <stdio.h>
#include <string.h>

void clr_questions_source(json_t *questions, clr_text *out)
{
    const char *question;
    json_t *unused;
    size_t index = 0;
    /* Some drivers refuse a program with no kernel. */
    clr_text_add(out, "kernel void asked(global int *out) { *out = 0; }\n");
    json_object_foreach (questions, question, unused)
        clr_text_printf(out, "#if %s\nkernel void yes_%zu(global int *out) { *out = 0; }\n#endif\n",
                        question, index++);
}

static bool has_name(const char *names, const char *name)
{
    for (const char *at = names; (at = strstr(at, name)); at++)
        if (strchr("; ", at[strlen(name)]))
            return true;
    return false;
}

void clr_questions_answer(json_t *questions, const char *names, json_t *answers)
{
    const char *question;
    json_t *unused;
    size_t index = 0;
    bool answered = names && has_name(names, "asked");
    json_object_foreach (questions, question, unused) {
        char name[32];
        snprintf(name, sizeof name, "yes_%zu", index++);
        json_object_set_new_nocheck(answers, question,
                                    answered ? json_boolean(has_name(names, name)) : json_null());
    }
}
