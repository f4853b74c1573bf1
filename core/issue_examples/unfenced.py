"""This module tells Python code from prose where no markup does, as in a ticket that was copied from a web page."""

import ast
import re
from functools import lru_cache

from core.issue_examples.python_syntax import parsed

MAX_CONTINUATION_LINES = 60
MIN_OUTPUT_CHARACTERS = 20

_PROMPT = re.compile(r"\s*(>>>( |$)|In ?\[\d*\]:|\$ \w)")
_TRACEBACK = re.compile(r'\s*(Traceback \(most recent call last\)|File "[^"]+", line \d)')
_ERROR = re.compile(r"\s*[\w.]*(Error|Exception|Warning|DoesNotExist)\b(:|$)")
"""This matches the last line of a traceback, such as `KeyError: 'id'`."""
_DEFINITION = re.compile(r"\s*((async )?def \w+\(|class \w+(\(.*|:)$|@[\w.]+\(|@[\w.]+$)")
_OPEN_STATEMENT = re.compile(r"\s*([\w.]+ ?= ?\S|[\w.]+\(|from [\w.]+ import \()")
"""This matches the start of `rows = [` and of `Book.objects.filter(`."""
_WORDS = re.compile(r"(?<![\w'\"])[A-Za-z][a-z']*,? [a-z']+,? [a-z']+,? [a-z']+\b")
"""This finds four words in a row, as in "which gives this result"."""
_STRING = re.compile(r"\"[^\"]*\"|(?<!\w)[rbfu]?'[^']*'")


def end_of_unfenced_code(lines: list[str], start: int) -> int:
    """Returns the position after the code, session or traceback that starts at this line, or else `start`."""
    if not _starts_code(lines, start):
        return start
    end = start
    shows_output = False
    position = start
    while position < len(lines) and "```" not in lines[position]:
        line = lines[position]
        follows_directly = position == end
        if not line:
            position += 1
            continue
        is_output = (shows_output and not is_prose(line)) or is_printed_by(lines[position - 1], line)
        if _PROMPT.match(line) or _TRACEBACK.match(line):
            shows_output = True
            position += 1
        elif statement_end := _end_of_statement(lines, position):
            position = statement_end
        elif _continues_code(line, follows_directly) or (follows_directly and is_output):
            position += 1
        else:
            break
        end = position
    return end


def is_prose(line: str) -> bool:
    """Says whether a line reads like a sentence, or like the words that introduce a block."""
    if _ERROR.match(line) or line.startswith((" ", "\t", "<", "Out[")):
        return False
    is_lead_in = re.fullmatch(r"[A-Za-z][\w ,'.()-]*:|[A-Z][a-z]+( [A-Za-z]+){1,3}\.?", line)
    return bool(is_lead_in or _WORDS.search(_STRING.sub("", line)))


def is_printed_by(code: str, line: str) -> bool:
    """Says whether a line below a call of `print` is its output. It must be neither words nor code, as SQL is."""
    if not code.startswith("print(") or len(line) < MIN_OUTPUT_CHARACTERS or line.startswith((" ", "\t", "#")):
        return False
    has_signs = len(set(line) & set("\"'()[]{}<>=")) >= 2
    is_code = bool(parsed(line) or brackets_opened_by(line)) or line.endswith((":", "\\"))
    return has_signs and not is_code and not is_prose(line)


def _starts_code(lines: list[str], position: int) -> bool:
    line = lines[position]
    is_title = position == 0 and len(lines) > 1 and not line.startswith(("import ", "from ", ">>>"))
    if is_title:
        return False
    return bool(_PROMPT.match(line) or _TRACEBACK.match(line) or _end_of_statement(lines, position))


def _continues_code(line: str, follows_directly: bool) -> bool:
    if line.startswith((" ", "\t")):
        return True
    # After an empty line, `# Expected` is more likely a heading than a comment.
    return follows_directly and (line.startswith(("#", "...", ")", "]", "}")) or _is_clause(line))


def _is_clause(line: str) -> bool:
    return line in ("else:", "finally:") or (line.startswith(("except", "elif ")) and line.endswith(":"))


def _end_of_statement(lines: list[str], start: int) -> int:
    """Returns the position after the statement or header that starts at this line, or 0 if it is none."""
    line = lines[start].strip()
    if is_telling_statement(line) or (line.endswith(":") and is_telling_statement(f"{line} pass")):
        return start + 1
    is_definition = _DEFINITION.match(line)
    if is_definition or _OPEN_STATEMENT.match(line):
        depth = 0
        for end, following in enumerate(lines[start : start + MAX_CONTINUATION_LINES], start + 1):
            depth += brackets_opened_by(following)
            if depth <= 0 and not following.endswith("\\"):
                is_whole = is_definition or is_telling_statement("\n".join(lines[start:end]).strip())
                return end if is_whole else 0
    return 0


@lru_cache(maxsize=2 * MAX_CONTINUATION_LINES)
def brackets_opened_by(line: str) -> int:
    """Returns how many more brackets the line opens than it closes."""
    code = _STRING.sub("", line).partition("#")[0]
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))


def is_telling_statement(code: str) -> bool:
    """A word such as `Thanks` and a label such as `Version: 2` are valid Python too, but tell nothing."""
    if not any(sign in code for sign in ("(", "=", "import ", ".", "[", ":", "assert ")):
        return False
    module = parsed(code)
    if not module or not module.body:
        return False
    statement = module.body[0]
    if isinstance(statement, ast.Expr):
        is_call = isinstance(
            statement.value, (ast.Call, ast.Attribute, ast.Subscript, ast.Compare, ast.BinOp, ast.Tuple)
        )
        # This matches the start of `f(1)`, `(a + b).f()` and `row.name`, but not of `(see below)` and `v1.2`.
        starts_like_code = re.match(r"[\w.]+[(\[]|\(.*\)\.\w+\(|[a-z_]\w*\.[a-z_]", code)
        return is_call and bool(starts_like_code) and "==" not in code.split()[0]
    return not isinstance(statement, ast.AnnAssign)
