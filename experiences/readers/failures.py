"""Whether a tool's result tells of a failure, and its cause.

Only what an agent program puts around the output counts, so output that mentions an error is no failure.
"""

import re

from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_text, parse_json_text
from experiences.readers.records import Limits, ReadError

UNEXPLAINED = "The action failed."
_TIMED_OUT = "The command timed out."
_LONGEST_CAUSE = 4_000

_CODE = r"(-?\d{1,10})\b"
# Codex writes some of these lines above a command's output.
_HEADER = r"(?:(?:Chunk ID|Wall time|Original token count|Total output lines): [^\n]*\n){0,4}"
_LEADING_CODE = re.compile(
    rf"(?:<exception>(?P<exception>.{{0,4000}}?)</exception>\s*)?{_HEADER}"
    r"(?:<returncode>|(?:error: )?exit[ _]?code:? ?|(?:process exited|command failed) with (?:exit )?code )"
    rf"(?P<code>{_CODE})(?! (?-i:[a-z]))(?:</returncode>)?\s*{_HEADER}(?:Output:)?",
    re.IGNORECASE | re.DOTALL,
)
_TRAILING_CODE = re.compile(rf"\[(?:The c|C)ommand (?:completed|finished) with exit code {_CODE}\.?\]\Z")
# The OpenAI Agents SDK ends the part of each failed command with one of these lines.
_SHELL_TOOL_END = re.compile(rf"^(?:exit code: {_CODE}|status: timeout)(?=\Z|\n\n\$ |\nstatus: )", re.M)
_OUTPUT_LABELS = re.compile(r"</?output(?:_head|_tail)?>|^std(?:out|err):", re.MULTILINE | re.IGNORECASE)
_HARBOR_MARK = "[error] tool reported failure"
_ERROR_TAG = re.compile(r"<(tool_use_error|error)>(.*)</\1>", re.DOTALL)
# A file or a page that was read well can begin like this too.
_PLAIN_ERROR = re.compile(
    r"(?:error|failed|错误)\s?[:：](?!\s*(?:0|none|null|false)\s*(?:$|[,;\n]))|Traceback \(most recent",
    re.IGNORECASE,
)
_ERROR_START = re.compile(
    "|".join(
        [
            _PLAIN_ERROR.pattern,
            r"error (?:executing|(?:invoking|calling|running) tool)|MCP error -?\d",
            # The OpenAI Agents SDK
            r"An error occurred while (?:running the tool|parsing tool arguments)",
            r"Tool execution was not approved|(?:Tool '[^'\n]+'|command) timed out after \d",
            # Codex
            r"apply_patch verification failed|(?:exec command|patch) rejected|failed in sandbox",
            r"failed to parse function arguments|unsupported (?:custom tool )?call: |execution error: ",
            r"(?:exec_command|write_stdin) failed|aborted(?: by user.{0,30})?\Z",
            r"Wall time: [^\n]*\naborted by user",
            # Claude Code
            r"The user doesn't want to (?:proceed with this tool use|take this action)",
            r"\[Request interrupted by user for tool use\]",
            # LangChain, mini-swe-agent and tau-bench
            r"\S+ is not a valid tool, try one of|Tool input validation error\Z",
            r"The last command <command>(?s:.{0,4000}?)</command> timed out|Unknown action \S+\Z",
        ]
    ),
    re.IGNORECASE,
)
_ADVICE = re.compile(r"\s*Please fix (?:your mistakes|the error and try again)\.\Z")
_ERROR_LINE = re.compile(
    r"error|^E: |fatal|fail|denied|not found|no such|cannot|unable|not recognized|not permitted|timed out"
    r"|错误|失败|找不到|未找到|拒绝|无法|没有那个|不是内部|\.\w{1,5}:\d+:\d+: (?!warning|note)",
    re.IGNORECASE,
)
# Test runners, linters and build tools end by summing up. These lines, and quoted code, name no cause.
_NO_CAUSE = re.compile(
    r"^(?:\[[^\]]{1,40}\] |\w{1,20} (?=ERR))?(?:FAIL(?:\t.*|ED \(.*)?$|ERROR (?:task failed|Run with)"
    r"|ERR! A complete log|make(?:\[\d+\])?: \*\*\* \[|(?:[=_-]{3,} |Found )?\d+ (?:failed|errors?)\b"
    r"|--- PASS|=== [A-Z]+ )|\{$"
)
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,40}[A-Za-z]")
_CODE_KEYS = ("exit_code", "exitcode", "returncode", "return_code")
_OUTPUT_KEYS = ("stderr", "output", "output_tail", "stdout", "error")


def failure_in(result: str, is_said_to_work: bool = False) -> str:
    """The cause of the failure that a result tells of, or "" if it tells of none."""
    result = result.strip()
    if result.endswith(_HARBOR_MARK):
        result = result.removesuffix(_HARBOR_MARK).strip()
        return _failure(result) or result[:_LONGEST_CAUSE] or UNEXPLAINED
    if is_said_to_work and _PLAIN_ERROR.match(result) and not _LEADING_CODE.match(result):
        return ""
    return _failure(result)


def _failure(result: str) -> str:
    if (value := _parsed(result)) is not None:
        return _field_failure(value) if isinstance(value, dict) else _list_failure(as_list(value))
    if tagged := _ERROR_TAG.fullmatch(result):
        return tagged[2].strip()[:_LONGEST_CAUSE] or UNEXPLAINED
    if match := _LEADING_CODE.match(result):
        return _exit_failure(int(match["code"]), result[match.end() :], match["exception"] or "")
    if match := _TRAILING_CODE.search(result[-100:]):
        return _exit_failure(int(match[1]), result.removesuffix(match[0]))
    is_shell_tool = result.startswith(("$ ", "stderr:\n")) or "\n\nstderr:\n" in result
    if is_shell_tool and (match := _SHELL_TOOL_END.search(result)):
        output = result[: match.start()].rpartition("\n\n$ ")[2]
        output = output.partition("\n")[2] if result.startswith("$ ") else output
        return _exit_failure(int(match[1]), output) if match[1] else _TIMED_OUT
    return _ADVICE.sub("", result[:_LONGEST_CAUSE]) if _ERROR_START.match(result) else ""


def _parsed(text: str) -> object:
    try:
        return parse_json_text(text, Limits()) if re.match(r"(?:\[\s*)?\{", text) else None
    except ReadError:
        return None


def _list_failure(items: list[object]) -> str:
    """A list is data, unless it holds the results of a shell call's commands or the text of an MCP tool."""
    rows = [as_dict(item) for item in items]
    if len(rows) == 1 and rows[0].get("type") == "text":
        return _field_failure(rows[0])
    commands = [row for row in rows if isinstance(row.get("outcome"), dict) and "stdout" in row]
    return next(filter(None, map(_field_failure, commands)), "")


def _field_failure(written: Row) -> str:
    fields = {key.lower(): value for key, value in written.items()}
    text = as_text(fields.get("text"))
    if fields.get("type") == "text" and _ERROR_START.match(text):
        return text[:_LONGEST_CAUSE]
    outcome = as_dict(fields.get("outcome"))
    if outcome.get("type") == "timeout" and "stdout" in fields:
        return _TIMED_OUT
    output = next(filter(None, (as_text(fields.get(key)) for key in _OUTPUT_KEYS)), "")
    holders = (fields, outcome, as_dict(fields.get("metadata")))
    codes = [code for each in holders for key in _CODE_KEYS if (code := as_int(each.get(key))) is not None]
    if codes:
        return _exit_failure(codes[0], output, as_text(fields.get("exception_info")))
    # A record that was looked up, such as a failed job, has an error of its own.
    is_record = "id" in fields and "jsonrpc" not in fields
    is_flagged = fields.get("iserror") is True or fields.get("is_error") is True
    verdict = fields.get("success", fields.get("ok"))
    has_error = fields.get("error") or fields.get("status") == "error"
    if not (is_flagged or (not is_record and (verdict is False or (has_error and verdict is not True)))):
        return ""
    causes = (fields.get(key) for key in ("error", "error_message", "message", "content", *_OUTPUT_KEYS))
    return next(filter(None, map(message_of, causes)), UNEXPLAINED)[:1_000]


def message_of(error: object) -> str:
    """The words of an error that is a text, an object with a message, or a list of those."""
    texts = []
    for item in as_list(error):
        fields = as_dict(item)
        words = next((fields[key] for key in ("message", "text", "content") if fields.get(key)), None)
        texts.append(message_of(words) if words else "" if isinstance(item, bool) else as_text(item))
    return "\n".join(filter(None, texts))


def _exit_failure(code: int, output: str, exception: str = "") -> str:
    output, exception = _OUTPUT_LABELS.sub("", output).strip(), exception.strip()
    if code == 0 or (code == 1 and not output and not exception):  # A search that finds nothing exits with 1.
        return ""
    cause = exception[:500] or cause_in(output)
    return f"Exit code {code}: {cause}" if cause else f"Exit code {code}"


def cause_in(output: str) -> str:
    """The line of a failed command's output that best says why, or "" if none does."""
    lines = [line.strip() for line in _COLOUR.sub("", output).splitlines() if line.strip()]
    telling = [line for line in lines if _ERROR_LINE.search(line) or len(lines) == 1]
    causes = [line for line in telling if not _NO_CAUSE.search(line)] or telling
    return causes[-1][:500] if causes else ""
