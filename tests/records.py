"""The profile format, written from docs/internals/format/ with none of sonde's code."""

import struct

MILLISECOND = 1_000_000
HEADER = b"\x89SONDE\r\n" + struct.pack("<I", 1)


def remainder(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


REMAINDERS = [remainder(byte) for byte in range(256)]


def crc32c(data):
    value = 0xFFFFFFFF
    for byte in data:
        value = value >> 8 ^ REMAINDERS[(value ^ byte) & 0xFF]
    return value ^ 0xFFFFFFFF


class Signed(int):
    """A field that the format calls signed."""


def encode(field):
    if isinstance(field, Signed):
        if -0x40 <= field < 0x40:
            return bytes([field & 0x7F])
        return bytes([field & 0x7F | 0x80]) + encode(Signed(field >> 7))
    if isinstance(field, str):
        return encode(field.encode())
    if isinstance(field, bytes):
        return encode(len(field)) + field
    return bytes([field]) if field < 0x80 else bytes([field & 0x7F | 0x80]) + encode(field >> 7)


def framed(body):
    return struct.pack("<II", len(body), crc32c(body)) + body


def record(*fields):
    return framed(b"".join(map(encode, fields)))


def split_records(contents):
    """The body of each record of a file: its type, then its fields."""
    offset = len(HEADER)
    while offset < len(contents):
        (size,) = struct.unpack_from("<I", contents, offset)
        offset += 8 + size
        yield contents[offset - size : offset]


def numbers(body):
    """Goes through the fields for as long as they are numbers."""
    value = shift = 0
    for byte in body:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0
