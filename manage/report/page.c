#include "manage/report/report.h"
#include "support/base/embedded.h"

#include <assert.h>
#include <string.h>

extern const clr_embedded_file clr_report_files[];

/* In JSON a "<" is always inside a string. Escaped, it can neither end a script nor begin a tag. */
static void add_data(const clr_text *data, clr_text *page)
{
    for (const char *at = clr_text_string(data); *at;) {
        size_t plain = strcspn(at, "<");
        clr_text_append(page, at, plain);
        at += plain;
        if (*at) {
            clr_text_add(page, "\\u003c");
            at++;
        }
    }
}

static const clr_embedded_file *find_file(const char *name, size_t length)
{
    for (const clr_embedded_file *file = clr_report_files; file->name; file++)
        if (strlen(file->name) == length && !memcmp(file->name, name, length))
            return file;
    return NULL;
}

/* The template says {{NAME}} where a file goes, and {{data}}, which is no file, for the JSON. */
void clr_report_page(const clr_text *data, clr_text *page)
{
    const clr_embedded_file *template = find_file("report.html", strlen("report.html"));
    assert(template);
    const char *at = template->data;
    for (const char *open; (open = strstr(at, "{{"));) {
        clr_text_append(page, at, (size_t)(open - at));
        size_t length = strcspn(open + 2, "}");
        const clr_embedded_file *file = find_file(open + 2, length);
        if (file)
            clr_text_append(page, file->data, file->size);
        else
            add_data(data, page);
        at = open + length + 4;
    }
    clr_text_add(page, at);
}
