/*
 * An operation with every kind of argument, in two steps:
 *     scaled[i] = gain * x[i] + pixel(0, 0);   y[i] = scaled[n - 1 - i] + x[64]
 */
#ifndef CLR_TESTS_UNIT_LIBRARY_PIPELINE_H
#define CLR_TESTS_UNIT_LIBRARY_PIPELINE_H

static const char PIPELINE_SPEC[] =
    "{'name': 'pipeline', 'shape': {'n': 256}, 'params': {'WX': [4, 8]},"
    " 'constraints': ['n >= 128'], 'args': ["
    "  {'name': 'y', 'type': 'float', 'size': 'n', 'access': 'out'},"
    "  {'name': 'x', 'type': 'float', 'size': 'n'},"
    "  {'name': 'tail', 'alias': 'x', 'offset': 64},"
    "  {'name': 'scaled', 'type': 'float', 'size': 'n', 'access': 'temp'},"
    "  {'name': 'tile', 'type': 'float', 'size': 'WX', 'memory': 'local'},"
    "  {'name': 'gain', 'type': 'float', 'value': 2},"
    "  {'name': 'count', 'type': 'int', 'value': 'n'},"
    "  {'name': 'bias', 'type': 'image2d', 'width': 2, 'height': 1,"
    "   'channel_order': 'RGBA', 'channel_type': 'float'},"
    "  {'name': 'nearest', 'type': 'sampler'},"
    "  {'name': 'nothing', 'null': true}],"
    " 'steps': ["
    "  {'kernel': 'scale', 'global': ['round_up(n, WX)'], 'local': ['WX'],"
    "   'args': ['scaled', 'x', 'tile', 'gain', 'count', 'bias', 'nearest']},"
    "  {'kernel': 'reverse', 'global': ['n'], 'args': ['y', 'scaled', 'tail', 'count', "
    "'nothing']}]}";

static const char PIPELINE_SOURCE[] =
    "kernel void scale(global float *scaled, global const float *x, local float *tile, float "
    "gain,\n"
    "                  int n, read_only image2d_t bias, sampler_t nearest) {\n"
    "    int i = get_global_id(0);\n"
    "    if (i >= n) return;\n"
    "    tile[i % WX] = gain * x[i];\n"
    "    scaled[i] = tile[i % WX] + read_imagef(bias, nearest, (int2)(0, 0)).x;\n"
    "}\n"
    "kernel void reverse(global float *y, global const float *scaled, global const float *tail,\n"
    "                    int n, global float *nothing) {\n"
    "    int i = get_global_id(0);\n"
    "    y[i] = nothing ? -1 : scaled[n - 1 - i] + tail[0];\n"
    "}\n";

#endif
