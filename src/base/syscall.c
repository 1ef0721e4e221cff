#include "base/syscall.h"

uint64_t raw_bytes_read, raw_bytes_written;
