/*
 * Finds the macros without which a source does not compile. The compiler names one that is missing,
 * a clue says which meaning to try first, and other meanings are tried while errors remain.
 */
#include "records/base/json.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "tuner/spec/draft/study.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BUILDS = 150, MAX_SECONDS = 90, MAX_MEANINGS = 9, MAX_NAME_BYTES = 64 };

/* The likeliest comes first. The number is 4 because it is a vector's width too. */
static const char *const MEANINGS[][MAX_MEANINGS] = {
    [CLR_ROLE_NUMBER] = {"4", "1", "16", "float", "int", ""},
    [CLR_ROLE_SWITCH] = {"1", "4", "float"},
    [CLR_ROLE_CALLED] = {"", "max"},
    [CLR_ROLE_TYPE] = {"float", "int", "float4", "int4", "float2", "image2d_t", "sampler_t", ""},
    [CLR_ROLE_IMAGE] = {"image2d_t", "image3d_t", "image2d_array_t", "image1d_buffer_t"},
    [CLR_ROLE_SPACE] = {"__global", "__local", "__constant", ""},
    [CLR_ROLE_DECORATION] = {"", "__kernel", "__constant", "__local", "__read_only", "__write_only",
                             "float"},
};

static const char *first_meaning(const char *name, clr_role role)
{
    static const struct {
        clr_role role;
        const char *part, *meaning;
    } by_name[] = {{CLR_ROLE_SPACE, "local", "__local"},
                   {CLR_ROLE_SPACE, "shared", "__local"},
                   {CLR_ROLE_SPACE, "constant", "__constant"},
                   {CLR_ROLE_DECORATION, "local", "__local"},
                   {CLR_ROLE_DECORATION, "kernel", "__kernel"},
                   {CLR_ROLE_DECORATION, "write", "__write_only"},
                   {CLR_ROLE_TYPE, "sampler", "sampler_t"},
                   {CLR_ROLE_TYPE, "index", "int"},
                   {CLR_ROLE_TYPE, "int", "int"},
                   {CLR_ROLE_TYPE, "size", "int"}};
    for (size_t i = 0; i < CLR_COUNT(by_name); i++)
        if (by_name[i].role == role && strcasestr(name, by_name[i].part))
            return by_name[i].meaning;
    return MEANINGS[role][0];
}

/* The next line of a log that reports an error, which ends at *end; or NULL. */
static const char *next_error(const char *log, const char **end)
{
    for (; *log; log = *end + (**end != '\0')) {
        *end = log + strcspn(log, "\n");
        if (memmem(log, (size_t)(*end - log), "error:", strlen("error:")))
            return log;
    }
    return NULL;
}

void clr_study_first_error(const clr_study *study, clr_text *out)
{
    const char *log = clr_json_string(study->build, "log", ""), *end = NULL;
    const char *line = next_error(log, &end);
    line = line ? line : log + strspn(log, " \r\n");
    clr_text_append(out, line, strcspn(line, "\r\n"));
}

/*
 * Whether the error is about an unknown name, which is then copied. OpenCL reports this only in the
 * log. The wordings are those of Clang, on which today's drivers are built, and of EDG.
 */
static bool names_unknown(const char *line, const char *end, char name[MAX_NAME_BYTES])
{
    static const char *const wordings[] = {"unknown type name '", "undeclared identifier '",
                                           "declaration of function '", "undeclared function '",
                                           "error: identifier \""};
    for (size_t i = 0; i < CLR_COUNT(wordings); i++) {
        const char *at = memmem(line, (size_t)(end - line), wordings[i], strlen(wordings[i]));
        if (!at)
            continue;
        at += strlen(wordings[i]);
        size_t length = strcspn(at, "'\"\n");
        if (length >= MAX_NAME_BYTES)
            return false;
        memcpy(name, at, length);
        name[length] = '\0';
        return clr_is_identifier(name);
    }
    return false;
}

static bool has_lower_case(const char *name)
{
    return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") != NULL;
}

/* The macro to define for an unknown name, or NULL if none would help. */
static const char *macro_for(const clr_study *study, const char *name)
{
    /* A name that the source does not spell was pasted together, as floatWIDTH is. */
    const char *part = name;
    while (*part && !json_object_get(study->clues.words, part))
        part++;
    if (!*part || (part != name && has_lower_case(part)) || json_object_get(study->macros, part))
        return NULL;
    /* These are the language's own, and this device lacks them. */
    bool is_function =
        has_lower_case(part) && clr_clue_role(&study->clues, part) == CLR_ROLE_CALLED;
    bool is_type = clr_word_among(part, " half2 half3 half4 half8 half16 double2 double3 double4"
                                        " double8 double16 pipe queue_t ");
    return is_function || is_type || strncmp(part, "CLK_", 4) == 0 ? NULL : part;
}

typedef struct verdict {
    unsigned faults; /* errors that defining one more macro will not mend; 0 if it compiles */
    char missing[MAX_NAME_BYTES]; /* the macro that the first error asks for, or "" */
    bool done, lacks_kernel;      /* it compiles, with the kernel or without it */
} verdict;

static verdict judge(const clr_study *study, const json_t *build)
{
    const json_t *kernels = json_object_get(build, "kernels");
    verdict found = {.done = study->kernel ? json_object_get(kernels, study->kernel) != NULL
                                           : json_object_size(kernels) > 0};
    const char *line = clr_json_string(build, "log", ""), *end = NULL;
    for (bool first = true; (line = next_error(line, &end)) != NULL; line = end, first = false) {
        char name[MAX_NAME_BYTES];
        const char *macro = names_unknown(line, end, name) ? macro_for(study, name) : NULL;
        if (macro && first)
            memcpy(found.missing, macro, strlen(macro) + 1);
        found.faults += !macro;
    }
    /* A log that names no error, as after a crash, is worse than any that does. */
    if (!kernels && !found.faults && !*found.missing)
        found.faults = UINT32_MAX;
    found.lacks_kernel = kernels && !found.done;
    return found;
}

static void rebuild(clr_study *study)
{
    json_decref(study->build);
    study->build = clr_prober_build(&study->prober, study->macros, study->source, "");
}

/* Keeps the meaning if the compiler likes it better than the present one. */
static bool try_meaning(clr_study *study, const char *name, clr_role role, const char *meaning)
{
    if (clr_prober_is_spent(&study->prober) || clr_json_has_string(study->macros, name, meaning))
        return false;
    json_t *macros = clr_must(json_copy(study->macros));
    json_object_set_new(macros, name, json_string(meaning));
    json_t *build = clr_prober_build(&study->prober, macros, study->source, "");
    verdict before = judge(study, study->build), after = judge(study, build);
    /* A macro that an #if tests can end the errors by hiding the kernel, which is no gain. */
    bool hides = after.lacks_kernel && json_object_get(study->tests, name);
    bool shows_more = *after.missing && (before.lacks_kernel || after.faults <= before.faults);
    bool better = after.done || shows_more || (after.faults < before.faults && !hides);
    if (better) {
        json_object_set_new(study->macros, name, json_string(meaning));
        json_object_set_new(study->guessed, name, json_integer(role));
        json_decref(study->build);
        study->build = json_incref(build);
    }
    json_decref(build);
    json_decref(macros);
    return better;
}

static bool is_users(const clr_study *study, const char *name)
{
    return json_object_get(study->macros, name) && !json_object_get(study->guessed, name);
}

/* Tries the names that an #error hangs on, or with `all` every name that an #if tests. */
static bool try_conditions(clr_study *study, bool all)
{
    const char *name;
    json_t *test;
    json_object_foreach (study->tests, name, test) {
        if (is_users(study, name) || !(all || clr_json_flag(test, "demanded")))
            continue;
        const json_t *values = json_object_get(test, "values");
        clr_role role = clr_clue_role(&study->clues, name);
        for (size_t i = 0; i <= json_array_size(values); i++) {
            json_t *value = json_array_get(values, i);
            char *meaning = clr_must(value ? json_dumps(value, JSON_ENCODE_ANY)
                                           : strdup(first_meaning(name, role)));
            bool better = try_meaning(study, name, role, meaning);
            free(meaning);
            if (better)
                return true;
        }
    }
    return false;
}

/* The newest guess is the likeliest cause of a new error. */
static bool try_other_meanings(clr_study *study)
{
    json_t *names = clr_must(json_array()), *value;
    const char *name;
    json_object_foreach (study->guessed, name, value)
        json_array_insert_new(names, 0, json_string(name));
    bool better = false;
    for (size_t i = 0; i < MAX_MEANINGS && !better; i++)
        for (size_t n = 0; n < json_array_size(names) && !better; n++) {
            name = json_string_value(json_array_get(names, n));
            clr_role role = (clr_role)clr_json_int(study->guessed, name, 0);
            better = MEANINGS[role][i] && try_meaning(study, name, role, MEANINGS[role][i]);
        }
    json_decref(names);
    return better;
}

/* The compiler takes the RESTRICT of `float *RESTRICT x` for the name, so it reports no unknown
 * one. */
static bool try_decorations(clr_study *study)
{
    const char *name;
    json_t *value;
    json_object_foreach (study->clues.words, name, value)
        if ((!has_lower_case(name) || strcasestr(name, "restrict")) &&
            !clr_word_among(name, " restrict __restrict __restrict__ ") &&
            !json_object_get(study->clues.defined, name) && !json_object_get(study->macros, name) &&
            clr_clue_role(&study->clues, name) >= CLR_ROLE_SPACE &&
            try_meaning(study, name, CLR_ROLE_DECORATION, ""))
            return true;
    return false;
}

/* Whether some macro could bring out a kernel that the compiler did not see. */
static bool may_hide_kernel(const clr_study *study)
{
    return study->kernel ? json_object_get(study->clues.words, study->kernel) != NULL
                         : clr_clue_first_kernel(&study->clues) != NULL;
}

void clr_study_host_macros(clr_study *study)
{
    clr_prober_allow(&study->prober, MAX_BUILDS, MAX_SECONDS);
    rebuild(study);
    while (!clr_prober_is_spent(&study->prober)) {
        verdict now = judge(study, study->build);
        if (now.done || (now.lacks_kernel && !may_hide_kernel(study)))
            return;
        /* One at a time: after an unknown type, the variables of that type look unknown too. */
        if (*now.missing) {
            clr_role role = clr_clue_role(&study->clues, now.missing);
            json_object_set_new(study->guessed, now.missing, json_integer(role));
            json_object_set_new(study->macros, now.missing,
                                json_string(first_meaning(now.missing, role)));
            rebuild(study);
        } else if ((now.lacks_kernel || !try_decorations(study)) &&
                   !try_conditions(study, now.lacks_kernel) && !try_other_meanings(study)) {
            return;
        }
    }
}
