"""Refuses the MLIR text on which MLIR itself would abort or overflow its stack."""

import re

from fhelium import native
from fhelium.errors import FheliumError
from fhelium.mlir import ir

MAX_NESTING = 200
"""The parser recurses once for each open bracket and each unary minus."""

MAX_OPERATORS = 1000
"""In one affine map. The parser and the simplifier recurse once for each."""

MAX_COEFFICIENT = 1 << 31
"""Linalg's verifier aborts on an index that overflows."""

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|//[^\n\r]*')
# Operators come first, so that the brackets in them do not count.
_BRACKET = re.compile(r"->|[<>]=|([(\[{<])|([)\]}>])")
_MINUS_RUN = re.compile(r"(?:-\s*+)++")
_AFFINE = re.compile(r"\baffine_(?:map|set)\s*<(?:->|[<>]\s*=|[^<>])*+>?")
_OPERATOR = re.compile(r"[-+*]|mod|floordiv|ceildiv")
_BAD_DIVISOR = re.compile(r"\b(?:mod|floordiv|ceildiv) (?:0|-\d+)\b")


def _find_fault(text: str) -> str | None:
    """What is wrong with one affine map or set. Parsing it alone folds its constants, and verifies no op."""
    if len(_OPERATOR.findall(text)) > MAX_OPERATORS:
        return f"has more than {MAX_OPERATORS} operators; simplify it"
    try:
        folded = str(ir.Attribute.parse(text, native.create_context()))
    except ir.MLIRError:
        return None  # Parsing the whole text reports this, with its line.
    if divisor := _BAD_DIVISOR.search(folded):
        return f"has '{divisor[0]}'; a divisor must be positive"
    if any(int(number) > MAX_COEFFICIENT for number in re.findall(r"\b\d+", folded)):
        return f"has a constant above {MAX_COEFFICIENT}, which no index can need"
    return None


def check_text(name: str, text: str) -> None:
    code = _STRING_OR_COMMENT.sub(" ", text)

    def refuse(match: re.Match[str], problem: str) -> FheliumError:
        line = code.count("\n", 0, match.start()) + 1
        return FheliumError(f"{name}:{line}: {problem}")

    depth = 0
    for match in _BRACKET.finditer(code):
        depth = max(depth + bool(match[1]) - bool(match[2]), 0)
        if depth > MAX_NESTING:
            raise refuse(match, f"this nests brackets more than {MAX_NESTING} deep")
    for match in _MINUS_RUN.finditer(code):
        if match[0].count("-") > MAX_NESTING:
            raise refuse(match, f"this has more than {MAX_NESTING} minus signs in a row")
    for match in {match[0]: match for match in _AFFINE.finditer(code)}.values():
        if fault := _find_fault(match[0]):
            raise refuse(match, f"this affine expression {fault}")
