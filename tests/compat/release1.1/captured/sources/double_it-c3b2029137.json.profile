{"format": 1, "device_ns": 8758016}
