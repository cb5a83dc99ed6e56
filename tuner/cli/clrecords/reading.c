#include "tuner/cli/clrecords/reading.h"

#include "records/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

clr_selection clr_cli_selection(const clr_arguments *arguments)
{
    return (clr_selection){
        .name = clr_json_string(arguments->options, "name", NULL),
        .shapes = json_object_get(arguments->options, "shape"),
        .model = clr_json_string(arguments->options, "model", NULL),
    };
}

static void warn_of_damage(void *context, const clrec_error *damage)
{
    enum { MOST_WARNINGS = 10 };
    size_t *count = context;
    if (++*count <= MOST_WARNINGS)
        clr_cli_warn("%s", damage->message);
    else if (*count == MOST_WARNINGS + 1)
        clr_cli_warn("there is more damage: `clrecords verify` lists all of it");
}

clr_damage_sink clr_cli_damage_sink(size_t *count)
{
    *count = 0;
    return (clr_damage_sink){warn_of_damage, count};
}

void clr_cli_print_text(const clr_text *text)
{
    for (size_t i = 0; i < text->size; i++) {
        unsigned char c = (unsigned char)text->data[i];
        putchar(c < ' ' && c != '\n' ? '?' : c);
    }
}

clrec_status clr_cli_deliver(const char *path, const clr_text *text, clrec_error *error)
{
    struct stat info;
    if (path && (lstat(path, &info) != 0 || S_ISREG(info.st_mode)))
        return clr_file_publish(path, text->data, text->size, error);
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDOUT_FILENO;
    clrec_status status = CLREC_OK;
    if (fd < 0 || !clr_write_all(fd, text->data, text->size))
        status = clr_fail_errno(error, "cannot write %s", path ? path : "to stdout");
    if (path && fd >= 0)
        close(fd);
    return status;
}
