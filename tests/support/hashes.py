"""The hash of a winner's code, for tests that write their own rows."""

import re

INERT = r'(?:\s|//[^\n]*|#line [^\n]*|/\*.*?\*/)+|("(?:\\.|[^"\n])*"?)'


def hash_of(capability, plan, source):
    """As anyone who has read docs/database.md could work it out."""
    code = f"sm_{capability}\n{plan}\n{source}"
    value = 0xCBF29CE484222325
    for byte in re.sub(INERT, lambda it: it[1] or " ", code, flags=re.S).strip().encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{value:016x}"
