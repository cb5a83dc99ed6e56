/*
 * Builds source files and does nothing else, in several processes that share one queue.
 * Prints how many it built. No tuner that compiles each variant can be faster.
 */
#include <CL/cl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PLATFORM = 1, DEVICE, PROCESSES, OPTIONS, FIRST_FILE };
enum { MAX_ENTRIES = 64, MAX_SOURCE_BYTES = 1 << 20 };

typedef struct tally {
    atomic_int taken, built;
} tally;

static cl_device_id find_device(unsigned long platform, unsigned long device)
{
    cl_platform_id platforms[MAX_ENTRIES] = {0};
    cl_device_id devices[MAX_ENTRIES] = {0};
    if (platform >= MAX_ENTRIES || device >= MAX_ENTRIES ||
        clGetPlatformIDs(MAX_ENTRIES, platforms, NULL) != CL_SUCCESS || !platforms[platform] ||
        clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_ENTRIES, devices, NULL) !=
            CL_SUCCESS)
        return NULL;
    return devices[device];
}

static int build(cl_context context, const char *path, const char *options)
{
    static char text[MAX_SOURCE_BYTES];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return 0;
    }
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    const char *source = text;
    cl_program program = clCreateProgramWithSource(context, 1, &source, &size, NULL);
    if (!program)
        return 0;
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    clReleaseProgram(program);
    return status == CL_SUCCESS;
}

static int work(int argc, char **argv, tally *shared)
{
    cl_device_id device =
        find_device(strtoul(argv[PLATFORM], NULL, 10), strtoul(argv[DEVICE], NULL, 10));
    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : NULL;
    if (!context) {
        fprintf(stderr, "cannot open device %s:%s\n", argv[PLATFORM], argv[DEVICE]);
        return 1;
    }
    for (int i; (i = FIRST_FILE + atomic_fetch_add(&shared->taken, 1)) < argc;)
        atomic_fetch_add(&shared->built, build(context, argv[i], argv[OPTIONS]));
    return 0;
}

int main(int argc, char **argv)
{
    if (argc <= FIRST_FILE) {
        fputs("usage: bench_ceiling PLATFORM DEVICE PROCESSES OPTIONS FILE...\n", stderr);
        return 2;
    }
    tally *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        perror("mmap");
        return 1;
    }
    int failed = 0;
    for (long left = strtol(argv[PROCESSES], NULL, 10); left > 0; left--) {
        pid_t child = fork();
        if (child == 0)
            _exit(work(argc, argv, shared));
        failed |= child < 0;
    }
    for (int status; wait(&status) > 0;)
        failed |= status != 0;
    printf("%d\n", atomic_load(&shared->built));
    return failed;
}
