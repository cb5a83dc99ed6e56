#include "layer/intercept/settings.h"

#include "records/base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

clr_layer_settings clr_layer;

static clr_capture_state *map_capture_state(const char *path)
{
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct stat info;
    void *capture_state = MAP_FAILED;
    if (fstat(fd, &info) == 0 && info.st_size == (off_t)sizeof(clr_capture_state))
        capture_state =
            mmap(NULL, sizeof(clr_capture_state), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return capture_state == MAP_FAILED ? NULL : capture_state;
}

/* Absolute, since the application may change its working folder later. */
static char *path_setting(const char *name)
{
    const char *path = getenv(name);
    if (!path || !*path)
        return NULL;
    if (*path == '/')
        return strdup(path);
    char *folder = getcwd(NULL, 0);
    char *absolute = folder ? clr_format("%s/%s", folder, path) : NULL;
    free(folder);
    return absolute;
}

static bool flag_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value && strcmp(value, "0") != 0;
}

void clr_layer_read_settings(void)
{
    clr_layer.log_path = path_setting(CLR_ENV_LOG);
    clr_layer.capture_state = map_capture_state(getenv(CLR_ENV_CAPTURE_STATE));
    clr_layer.store_path = clr_layer.capture_state ? NULL : path_setting(CLR_ENV_STORE);
    clr_layer.learn = clr_layer.store_path && flag_setting(CLR_ENV_LEARN);
    clr_layer.tuned = clr_layer.store_path && flag_setting(CLR_ENV_TUNED);
}
