/* CRC-32C (Castagnoli), which guards every record of a profile. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint32_t checksum(const void *data, size_t size);
