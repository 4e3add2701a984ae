"""Small inputs that claim to be large, or that grow when they are read."""

import json
import struct
import zlib

from faults.meter import MIB
from support.manifests import AvroFile

SYNC = b"S" * 16


def varint(number):
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def zigzag(number):
    return varint(number << 1 if number >= 0 else ~(number << 1))


def sized(content):
    return zigzag(len(content)) + content


def deflated(unit, size, head=b"", tail=b""):
    """About `size` bytes of `unit` over and over. A full flush makes a piece that can repeat."""

    def piece(content, flush=zlib.Z_FULL_FLUSH):
        packer = zlib.compressobj(9, wbits=-15)
        return packer.compress(content) + packer.flush(flush)

    return (
        piece(head) + piece(unit * (MIB // len(unit))) * (size // MIB) + piece(tail, zlib.Z_FINISH)
    )


def gzipped(unit, size, head=b"", tail=b"", stated_size=None):
    chunk, count = unit * (MIB // len(unit)), size // MIB
    checksum = zlib.crc32(head)
    for _ in range(count):
        checksum = zlib.crc32(chunk, checksum)
    stated_size = stated_size or len(head) + len(chunk) * count + len(tail)
    trailer = struct.pack("<II", zlib.crc32(tail, checksum), stated_size)
    return b"\x1f\x8b\x08\0\0\0\0\0\0\xff" + deflated(unit, size, head, tail) + trailer


def zstd_zeros(size):
    """A frame that does not state its size, of blocks that each repeat one byte 128 Ki times."""

    def block(is_last):
        return (2**17 << 3 | 2 | is_last).to_bytes(3, "little") + b"\0"

    return b"\x28\xb5\x2f\xfd\x00\x38" + block(False) * (size // 2**17 - 1) + block(True)


def snappy_zeros(size, stated_size=None):
    """One literal byte and then copies of 64, with the four bytes of Avro's checksum."""
    return varint(stated_size or size + 1) + b"\0\0" + b"\xfe\x01\x00" * (size // 64) + bytes(4)


def avro_like(sample, codec, *blocks):
    """A container with the header of the file `sample`, and blocks from `avro_block`."""
    parsed = AvroFile(sample)
    header = parsed.metadata | {"avro.schema": json.dumps(parsed.schema), "avro.codec": codec}
    pairs = b"".join(sized(key.encode()) + sized(text.encode()) for key, text in header.items())
    return b"Obj\1" + zigzag(len(header)) + pairs + b"\0" + SYNC + b"".join(blocks)


def avro_block(content, count=1, stated_size=None):
    return zigzag(count) + zigzag(stated_size or len(content)) + content + SYNC


def parquet_with(footer, stated_size=None):
    return b"PAR1" + footer + struct.pack("<I", stated_size or len(footer)) + b"PAR1"


def thrift_schema_list(count, elements=b""):
    """The start of a footer: its version, and a list of `count` elements of the schema."""
    return b"\x15\x02\x19\xfc" + varint(count) + elements
