"""TensorFlow's record files, read without TensorFlow."""

import itertools
import struct
from collections.abc import Iterator
from typing import BinaryIO

import google_crc32c

_HEADER, _FOOTER = struct.Struct("<QI"), struct.Struct("<I")
_MAX_LENGTH = 2**24


def records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each record's number, from 1, and its payload."""
    for number in itertools.count(1):
        header = file.read(_HEADER.size)
        if not header:
            return
        if len(header) < _HEADER.size:
            raise ValueError(f"record {number:,} is cut short")
        length, expected = _HEADER.unpack(header)
        if checksum(header[:8]) != expected or length > _MAX_LENGTH:
            raise ValueError(f"record {number:,} is corrupt, or this is not a TFRecord file")
        payload, footer = file.read(length), file.read(_FOOTER.size)
        if len(footer) < _FOOTER.size:
            raise ValueError(f"record {number:,} is cut short")
        if checksum(payload) != _FOOTER.unpack(footer)[0]:
            raise ValueError(f"record {number:,} is corrupt: its checksum is wrong")
        yield number, payload


def checksum(data: bytes) -> int:
    """The format's masked CRC-32C."""
    crc = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF
