/*
 * What a look-up needs to know about a device: its identity, limits and type. The library gets
 * these from plain OpenCL queries and never runs a benchmark. `clrecords explain` can take them
 * from an hw.json instead.
 */
#ifndef CLR_RECORDS_LOAD_DEVICE_INFO_H
#define CLR_RECORDS_LOAD_DEVICE_INFO_H

#include "records/device/target.h"
#include "records/op/launch.h"

typedef struct clr_device_info {
    clr_identity identity;
    clr_limits limits;
    clr_target architecture;
    const char *type; /* hw.json's device.type, or NULL if it is unknown */
} clr_device_info;

CLR_CHECKED clrec_status clr_device_info_of(cl_device_id device, clr_device_info *target,
                                            clrec_error *error);

/* The target borrows from `hw`, which is hw.json. */
CLR_CHECKED clrec_status clr_device_info_from_hw(const json_t *hw, clr_device_info *target,
                                                 clrec_error *error);

#endif
