/* Empty, since tile.json is only there to be counted by `cltuner space`. */
kernel void tile(global float *out, local float *row) {}
