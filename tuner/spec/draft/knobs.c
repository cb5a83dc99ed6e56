/*
 * Finds a kernel's parameters: the numbers that its host must define, and the macros that a live
 * #if finds undefined. Each value is then built. The builds also show how reqd_work_group_size
 * depends on the parameters.
 */
#include "records/base/json.h"
#include "records/op/op.h"
#include "support/base/alloc.h"
#include "tuner/spec/draft/conditions.h"
#include "tuner/spec/draft/study.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BUILDS = 100, MAX_SECONDS = 60, MAX_DEFAULT = 1 << 29 };

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* Whether an expansion has only whole numbers and operators. */
static bool is_arithmetic(const char *text)
{
    for (const char *at = text; *at;) {
        char *end = NULL;
        if (*at >= '0' && *at <= '9' && strtoull(at, &end, 0) <= MAX_DEFAULT)
            at = end + strspn(end, "uUlL");
        else if (!strchr(" ()+-*/%<>=!&|^~?:", *at++))
            return false;
    }
    return strpbrk(text, "0123456789") && text[strlen(text) - 1] == ')';
}

/* Replaces each expansion that is arithmetic with its value. */
static void evaluate(clr_study *study, json_t *defaults)
{
    clr_text statements = {0};
    json_t *names = clr_must(json_array()), *value;
    const char *name;
    json_object_foreach (defaults, name, value) {
        const char *text = json_string_value(value);
        if (!text || !is_arithmetic(text))
            continue;
        char *end = NULL;
        json_int_t number = strtoll(text + strspn(text, "( "), &end, 0);
        if (!end[strspn(end, "uUlL) ")]) {
            json_object_set_new(defaults, name, json_integer(number));
        } else {
            clr_text_printf(&statements, "CLR_SAY_NUMBER(%s);\n", text);
            json_array_append_new(names, json_string(name));
        }
    }
    json_t *answers = clr_prober_ask(&study->prober, NULL, "", clr_text_string(&statements),
                                     json_array_size(names));
    size_t i;
    json_array_foreach (answers, i, value)
        json_object_set_new(defaults, json_string_value(json_array_get(names, i)),
                            json_integer(strtoll(json_string_value(value), NULL, 10)));
    json_decref(answers);
    json_decref(names);
    clr_text_free(&statements);
}

/*
 * Returns an object with each name that a live #if found undefined. Its value is what the source
 * then defined it as: an integer, another text in brackets, or null for nothing.
 */
static json_t *ask_defaults(clr_study *study)
{
    clr_text statements = {0};
    const char *name;
    json_t *test, *defaults = clr_must(json_object());
    json_object_foreach (study->tests, name, test)
        clr_text_printf(
            &statements,
            "#if !defined(" CLR_UNSET_PREFIX "%s)\nCLR_SAY_NUMBER(0);\n"
            "#elif defined(%s)\nCLR_SAY_MACRO(%s);\n#else\nCLR_SAY_NUMBER(-1);\n#endif\n",
            name, name, name);
    size_t count = json_object_size(study->tests), i = 0;
    json_t *answers = clr_prober_ask(&study->prober, study->macros, clr_text_string(&study->traced),
                                     clr_text_string(&statements), count);
    if (json_array_size(answers) != count)
        clr_text_add(study->notes, "The device did not tell which macros the #if lines leave open, "
                                   "so none of them is a parameter.\n");
    json_object_foreach (study->tests, name, test) {
        json_t *answer = json_array_get(answers, i++);
        if (answer && *json_string_value(answer) != '+')
            json_object_set(defaults, name,
                            *json_string_value(answer) == '-' ? json_null() : answer);
    }
    json_decref(answers);
    clr_text_free(&statements);
    evaluate(study, defaults);
    return defaults;
}

static void add_value(json_t *values, json_int_t number)
{
    size_t at = 0;
    while (at < json_array_size(values) && json_integer_value(json_array_get(values, at)) < number)
        at++;
    json_t *there = json_array_get(values, at);
    if (!there || json_integer_value(there) != number)
        json_array_insert_new(values, at, json_integer(number));
}

/* The values to try for a name. `usual` is the one that it has now, or null if it is undefined. */
static json_t *values_for(const clr_study *study, const char *name, const json_t *usual)
{
    const json_t *test = json_object_get(study->tests, name);
    const json_t *compared = json_object_get(test, "values");
    bool is_number = clr_clue_role(&study->clues, name) != CLR_ROLE_SWITCH;
    json_int_t number = json_integer_value(usual);
    json_t *values = clr_must(json_array());
    for (size_t i = 0; i < json_array_size(compared); i++)
        add_value(values, json_integer_value(json_array_get(compared, i)));
    bool has_default = json_is_integer(usual) && !json_object_get(study->guessed, name);
    if (is_number && !has_default && !json_array_size(values)) {
        for (json_int_t power = 1; power <= 8; power *= 2)
            add_value(values, power);
    } else if (number > 1 && (is_number || !json_array_size(values))) {
        add_value(values, number / 2);
        add_value(values, number * 2);
    } else if (number == 1 || !json_array_size(values)) {
        add_value(values, number != 1 ? 1 : is_number ? 2 : 0);
    }
    /* To an #if, a name that is undefined is 0. */
    if (json_is_integer(usual) || (clr_json_flag(test, "by_value") && !is_number))
        add_value(values, number);
    else
        json_array_insert_new(values, 0, json_null());
    return values;
}

/* What the builds have shown so far. */
typedef struct survey {
    clr_study *study;
    const json_t *kernel; /* as it is built with the usual values */
    json_t
        *powers[3]; /* for each axis of the work-group, 1 or -1 by the parameters that scale it */
    json_t *usual;  /* each name's present value */
    clr_text refused, unchecked;
} survey;

static json_int_t side(const json_t *kernel, size_t axis)
{
    return json_integer_value(json_array_get(json_object_get(kernel, "group"), axis));
}

/* Whether each side of the work-group is constant, proportional to the value, or inversely so. */
static bool group_follows(const survey *s, const char *name, json_int_t value, const json_t *kernel,
                          int powers[3], bool known)
{
    json_int_t usual = clr_json_int(s->usual, name, 0);
    int found[3];
    for (size_t axis = 0; axis < 3; axis++) {
        json_int_t before = side(s->kernel, axis), after = side(kernel, axis);
        found[axis] = after == before ? 0 : after * usual == before * value ? 1 : -1;
        if ((found[axis] && (!usual || !value || !before)) ||
            (found[axis] < 0 && after * value != before * usual) ||
            (known && found[axis] != powers[axis]))
            return false;
    }
    memcpy(powers, found, sizeof found);
    return true;
}

/* Returns the build, if the kernel compiles with this value and has the same arguments. */
static json_t *build_with(const survey *s, const char *name, json_int_t value)
{
    clr_study *study = s->study;
    json_t *macros = clr_must(json_copy(study->macros));
    json_object_set_new(macros, name, json_sprintf("%lld", (long long)value));
    json_t *build = clr_prober_build(&study->prober, macros, study->source,
                                     clr_text_string(&study->type_checks));
    json_t *kernel = json_object_get(json_object_get(build, "kernels"), study->kernel);
    bool same = json_equal(json_object_get(kernel, "args"), json_object_get(s->kernel, "args"));
    kernel = same ? json_incref(kernel) : NULL;
    json_decref(build);
    json_decref(macros);
    return kernel;
}

static void check_values(survey *s, const char *name, const json_t *usual)
{
    json_t *values = values_for(s->study, name, usual), *kept = clr_must(json_array()), *value;
    int powers[3] = {0};
    bool varies = false;
    size_t i;
    json_array_foreach (values, i, value) {
        json_int_t number = json_integer_value(value);
        if (json_equal(value, usual) || (!number && json_is_null(usual))) {
            json_array_append(kept, value);
            continue;
        }
        json_t *kernel = build_with(s, name, number);
        if (kernel && group_follows(s, name, number, kernel, powers, varies)) {
            json_array_append(kept, value);
            varies = true;
        } else {
            clr_text_printf(&s->refused, " %s=%lld", name, (long long)number);
        }
        json_decref(kernel);
    }
    if (varies)
        json_object_set(s->study->params, name, kept);
    for (size_t axis = 0; axis < 3; axis++)
        if (powers[axis])
            json_object_set_new(s->powers[axis], name, json_integer(powers[axis]));
    json_decref(kept);
    json_decref(values);
}

/* A side of the work-group as `factor * A * B // C // divisor`, without the ones. */
static json_t *side_expression(const survey *s, size_t axis)
{
    json_int_t factor = side(s->kernel, axis), divisor = 1;
    clr_text above = {0}, below = {0};
    const char *name;
    json_t *power;
    json_object_foreach (s->powers[axis], name, power) {
        bool multiplies = json_integer_value(power) > 0;
        clr_text_printf(multiplies ? &above : &below, multiplies ? " * %s" : " // %s", name);
        *(multiplies ? &divisor : &factor) *= clr_json_int(s->usual, name, 1);
    }
    if (factor % divisor == 0)
        factor /= divisor;
    else
        clr_text_printf(&below, " // %lld", (long long)divisor);
    json_t *expression =
        factor == 1 && above.size
            ? json_sprintf("%s%s", above.data + strlen(" * "), clr_text_string(&below))
            : json_sprintf("%lld%s%s", (long long)factor, clr_text_string(&above),
                           clr_text_string(&below));
    clr_text_free(&above);
    clr_text_free(&below);
    return expression;
}

/* The candidates, with the numbers that were guessed first, since they matter most. */
static json_t *usual_values(clr_study *study)
{
    json_t *usual = clr_must(json_object()), *defaults = ask_defaults(study), *value;
    const char *name;
    json_object_foreach (study->guessed, name, value) {
        const char *text = clr_json_string(study->macros, name, "");
        if (is_digits(text))
            json_object_set_new(usual, name, json_integer(strtoll(text, NULL, 10)));
    }
    clr_text others = {0};
    json_object_foreach (defaults, name, value) {
        /* A macro that the source defines, and asks nothing of but whether it is, guards a header.
         */
        bool is_read = json_object_get(study->clues.words, name) ||
                       clr_json_flag(json_object_get(study->tests, name), "by_value");
        if (json_is_null(value) || (json_is_integer(value) && is_read))
            json_object_set(usual, name, value);
        else if (is_read && strcmp(json_string_value(value), "()") != 0)
            clr_text_printf(&others, " %s", name);
    }
    if (others.size)
        clr_text_printf(study->notes, "These keep their defaults, which are no integers:%s.\n",
                        others.data);
    clr_text_free(&others);
    json_decref(defaults);
    return usual;
}

void clr_study_knobs(clr_study *study)
{
    survey s = {.study = study,
                .kernel = json_object_get(json_object_get(study->build, "kernels"), study->kernel),
                .powers = {json_object(), json_object(), json_object()},
                .usual = usual_values(study)};
    clr_prober_allow(&study->prober, MAX_BUILDS, MAX_SECONDS);
    const char *name;
    json_t *usual;
    json_object_foreach (s.usual, name, usual) {
        if (clr_prober_is_spent(&study->prober) || strlen(name) > CLR_MAX_NAME_LENGTH)
            clr_text_printf(&s.unchecked, " %s", name);
        else
            check_values(&s, name, usual);
    }
    if (side(s.kernel, 0))
        study->local = clr_must(json_pack("[ooo]", side_expression(&s, 0), side_expression(&s, 1),
                                          side_expression(&s, 2)));
    if (s.refused.size)
        clr_text_printf(study->notes,
                        "These values do not compile, or change the arguments or the work-group, "
                        "so they are left out:%s.\n",
                        s.refused.data);
    if (s.unchecked.size)
        clr_text_printf(study->notes, "There were too many builds to try these as parameters:%s.\n",
                        s.unchecked.data);
    for (size_t axis = 0; axis < 3; axis++)
        json_decref(s.powers[axis]);
    json_decref(s.usual);
    clr_text_free(&s.refused);
    clr_text_free(&s.unchecked);
}
