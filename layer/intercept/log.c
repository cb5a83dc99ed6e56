#include "layer/intercept/log.h"

#include "layer/intercept/settings.h"
#include "records/base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The log is opened for each line, because some applications close every descriptor. */
static void append_line(const json_t *line)
{
    char *text = json_dumps(line, JSON_COMPACT);
    int fd = text ? open(clr_layer.log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (fd >= 0) {
        size_t size = strlen(text);
        text[size] = '\n';
        bool written = clr_write_all(fd, text, size + 1);
        (void)written; /* there is nobody to tell */
        close(fd);
    }
    free(text);
}

void clr_layer_log(const char *event, json_t *fields)
{
    json_t *line = NULL;
    if (clr_layer.log_path && fields)
        line = json_pack("{si ss si}", "format", 1, "event", event, "pid", (int)getpid());
    if (line && json_object_update(line, fields) == 0)
        append_line(line);
    json_decref(line);
    json_decref(fields);
}
