"""Compare C++ by its tokens and registrations by their meaning."""

import hashlib
import json
import re
import struct

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|(R"\(.*?\)"|"(?:\\.|[^"\\])*"|\w+|\S)', re.DOTALL)


def tokens(code):
    return [token for token in _TOKEN.findall(code) if token]


def meaning(registration):
    """A registration without its file, and with floats in 32 bits."""
    if isinstance(registration, dict):
        return {key: meaning(value) for key, value in registration.items() if key != "file"}
    if isinstance(registration, list):
        return [meaning(item) for item in registration]
    return struct.unpack("f", struct.pack("f", registration))[0] if isinstance(registration, float) else registration


def fingerprint(data):
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]
