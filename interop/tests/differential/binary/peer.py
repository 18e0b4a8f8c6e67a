"""Usage: peer.py msgpack|cbor2 write|check

Writes a record and a stream of values, or checks the copies that rtype has made of them.
"""
import datetime
import decimal
import io
import sys
import uuid

library, step = sys.argv[1:]

record = {
    "name": "\u00e9\U0001f600",
    "sizes": [2**64 - 1, -(2**63), 1.5, 0.1],
    "seal": b"\x00\xff",
    "by_number": {-300: None, 1: True},
    "type": "Circle",
    "radius": 2.0,
}
values = [None, True, -0.0, 1e300, float("inf"), float("nan"), {1: 2, None: [], b"k": {}, 0.5: ""}]
values += [sign * 2**bit + near for bit in range(63) for sign in (1, -1) for near in (-1, 0)]
for size in (0, 15, 16, 23, 24, 31, 32, 255, 256, 65536):
    values += ["x" * size, b"y" * size, [1] * size, {str(key): key for key in range(size % 999)}]

if library == "msgpack":
    import msgpack

    record["own"] = [msgpack.Timestamp(*parts) for parts in [(1, 0), (1, 2), (-1, 3)]]
    values += record["own"] + [msgpack.ExtType(size, b"z" * size) for size in range(18)]
    dump = msgpack.packb

    def load_all(data):
        return list(msgpack.Unpacker(io.BytesIO(data), strict_map_key=False))

else:
    import cbor2

    record["own"] = [2**128 - 1, -(2**127)]
    values += [2**64, -(2**64) - 1, 2**200, -(2**200), {(1, 2): 3}, {7}]
    values += [cbor2.undefined, cbor2.CBORSimpleValue(99), cbor2.CBORTag(4000, "tagged")]
    values += [datetime.datetime(2024, 2, 29, tzinfo=datetime.timezone.utc)]
    values += [decimal.Decimal("1.50"), uuid.UUID(int=5)]
    dump = cbor2.dumps

    def load_all(data):
        file, found = io.BytesIO(data), []
        while file.tell() < len(data):
            found.append(cbor2.load(file))
        return found


for name, expected in [("record", [record]), ("values", values)]:
    if step == "write":
        with open(name, "wb") as file:
            file.writelines(map(dump, expected))
        continue
    with open(name + "-back", "rb") as file:
        # Unlike `==`, the text tells 1 from 1.0 and from True, and a NaN equals itself.
        for ours, theirs in zip(expected, load_all(file.read()), strict=True):
            if repr(ours) != repr(theirs):
                sys.exit(f"{name}: {ours!r:.300} came back as {theirs!r:.300}")
