"""Tell commented-out C++ from a comment that is written for people."""

import re

from opgen.cpp.lexer import STRING, without_comments

_NAME = r"[A-Za-z_][\w:]*"
_CODE_LINE = re.compile(
    "|".join(
        [
            r"#\s*(?:include\s*[<\"]|(?:define|ifn?def|pragma) \w+|endif$).*",
            rf"(?:this->|\.){_NAME}(?:\(.*)?",  # a link in a chain of calls
            rf"{_NAME}(?:\.|->){_NAME}\(.*[(),;]",
            r"(?=.*[,})])[{(\s]*(?:(?:ge::|DT_|FORMAT_)\w+\b[,\s]*)+(?:[});][})\s,;]*)?",  # in a list
            r'[-{}(),;\s\d."]*[{},;]',  # brackets and literals
            rf"(?:return\b.*|{_NAME}\(.*\)|[\w:<>,&* ]+ {_NAME}(?:\[\w*\])?(?: ?[={{]|\().*|{_NAME} {_NAME});",
            r"(?:class|struct|namespace|static|const|constexpr|explicit|inline|if|for|else|\})\W.*[{=]",
            r"(?:public|private|protected):",
        ]
    ),
    re.ASCII,
)
_LONGEST_LINE = 400  # characters that are looked at
_MANY_LINES = 10


def code_start(comment: str) -> int | None:
    """The offset of the first line of code, if the comment's text is mostly code or has many lines of it."""
    lines = list(re.finditer(r"\S.*", without_comments(comment)))
    code = [line for line in lines if _is_code(line[0])]
    if code and len(code) >= min(len(lines) / 2, _MANY_LINES):
        return code[0].start()
    return None


def _is_code(line: str) -> bool:
    code = re.sub(STRING, '""', line).rstrip()
    return code.isascii() and bool(_CODE_LINE.fullmatch(code[:_LONGEST_LINE]))
