/*
 * How libclrecords reports failure. A function that can fail returns a status, and fills an error
 * that the caller owns. Decide by the status: the message is for people, and its words may change.
 */
#ifndef CLRECORDS_ERROR_H
#define CLRECORDS_ERROR_H

typedef enum clrec_status {
    CLREC_OK = 0,
    CLREC_FAILED = 1,        /* none of the causes below */
    CLREC_BAD_INPUT = 2,     /* an argument or a file's content is not valid */
    CLREC_NOT_FOUND = 3,     /* no such file, device or record */
    CLREC_NO_MEMORY = 4,     /* a host allocation failed */
    CLREC_IO = 5,            /* the system refused a read or a write */
    CLREC_DAMAGED = 6,       /* a length or a checksum is wrong */
    CLREC_NEWER_FORMAT = 7,  /* a later release wrote the file */
    CLREC_OPENCL = 8,        /* an OpenCL call failed: see cl_code */
    CLREC_WOULD_COMPILE = 9, /* only compiling would do, and the caller forbade it */
    CLREC_WRONG_RESULT = 10  /* the code failed its self-test */
} clrec_status;

/* Owned by the caller and filled on failure. Every function accepts NULL in its place. */
typedef struct clrec_error {
    clrec_status status;
    int cl_code; /* the OpenCL error, or 0 */
    char message[2048];
} clrec_error;

#endif
