#include "support/driver/ptx_rewrite.h"

#include <stdlib.h>
#include <string.h>

static const char TARGET[] = "sm_90a";

/* The value of a directive that starts a line, or NULL. */
static const char *find_directive(const char *ptx, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(ptx, name); at; at = strstr(at + 1, name))
        if ((at == ptx || at[-1] == '\n') && (at[length] == ' ' || at[length] == '\t'))
            return at + length + strspn(at + length, " \t");
    return NULL;
}

static size_t value_length(const char *value)
{
    return strcspn(value, ", \t\r\n/");
}

/*
 * clang declares an older version of PTX than these instructions need. The version is raised no
 * further than it must be, because an assembler refuses one that is newer than itself.
 */
static void add_version(const char *ptx, const char *version, clr_text *out)
{
    long needed_minor = strstr(ptx, "tensormap") ? 3 : 0;
    char *end;
    long major = strtol(version, &end, 10), minor = *end == '.' ? strtol(end + 1, NULL, 10) : 0;
    if (major > 8 || (major == 8 && minor >= needed_minor))
        clr_text_append(out, version, value_length(version));
    else
        clr_text_printf(out, "8.%ld", needed_minor);
}

/* The opening brace of the last kernel that starts before `end`, or NULL. */
static const char *last_kernel_body(const char *text, const char *end)
{
    const char *entry = NULL;
    for (const char *at = text; at < end; at++)
        if (strncmp(at, ".entry", strlen(".entry")) == 0)
            entry = at;
    return entry ? memchr(entry, '{', (size_t)(end - entry)) : NULL;
}

/*
 * setmaxnreg is ignored unless its kernel declares a register limit, and OpenCL C cannot. So the
 * first marked .maxnreg line in a kernel moves ahead of its body, and any others are dropped.
 */
static void move_register_limits(const char *text, clr_text *out)
{
    for (const char *marker; (marker = strstr(text, CLR_PTX_MARKER ".maxnreg "));) {
        const char *limit = marker + strlen(CLR_PTX_MARKER), *body = last_kernel_body(text, marker);
        size_t length = strcspn(limit, "\n");
        if (body) {
            clr_text_append(out, text, (size_t)(body - text));
            clr_text_append(out, limit, length);
            clr_text_add(out, "\n");
            text = body;
        }
        clr_text_append(out, text, (size_t)(marker - text));
        text = limit + length;
    }
    clr_text_add(out, text);
}

static void add_without_markers(const char *text, clr_text *out)
{
    for (const char *marker; (marker = strstr(text, CLR_PTX_MARKER));) {
        clr_text_append(out, text, (size_t)(marker - text));
        text = marker + strlen(CLR_PTX_MARKER);
    }
    clr_text_add(out, text);
}

clrec_status clr_ptx_rewrite(const char *ptx, clr_text *out, clrec_error *error)
{
    const char *version = find_directive(ptx, ".version");
    const char *after_version = version ? version + value_length(version) : NULL;
    const char *target = version ? find_directive(after_version, ".target") : NULL;
    if (!target)
        return clr_fail(error, CLREC_FAILED, "the compiler's output is not PTX");
    clr_text_append(out, ptx, (size_t)(version - ptx));
    add_version(ptx, version, out);
    clr_text_append(out, after_version, (size_t)(target - after_version));
    clr_text_add(out, TARGET);
    clr_text code = {0};
    move_register_limits(target + value_length(target), &code);
    add_without_markers(clr_text_string(&code), out);
    bool failed = code.failed || out->failed;
    clr_text_free(&code);
    return failed ? clr_fail_memory(error) : CLREC_OK;
}

clrec_status clr_ptx_check_unmarked(const char *ptx, clrec_error *error)
{
    if (!strstr(ptx, CLR_PTX_MARKER))
        return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT,
                    "the kernel has instructions marked \"" CLR_PTX_MARKER "\", which would stay "
                    "comments; give the spec \"compiler\": \"" CLR_PTX_REWRITER "\"");
}
