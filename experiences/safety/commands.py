"""Passwords on command lines. An option such as -p means one only after certain programs."""

import re
from dataclasses import replace

from experiences.safety.passwords import is_not_prose, is_value
from experiences.safety.rules import rule

# The rest of the same command. Another program's options, as in `docker run -p 80:80`, are not its own.
_REST = r"(?:\.exe)?(?=\ )(?:[^\n|;&]|(?<=\\)\n){0,200}?"
_ARGUMENT = r"""(?:\\?(?P<quote>["']))?
    (?P<value>(?(quote)(?:(?!\\?(?P=quote))[^\n]){1,128}
    |(?!-)(?:(?![;,]\ |\\n)[!\#-&(-_a-{}~]){1,128}(?<![.,;\\])))"""
_NAME = r"""[^\s:%"']{1,100}"""

# What stands before the password.
_BEFORE = [
    rf"\b(?:mysql[a-z]{{0,8}}|mariadb(?:-[a-z]{{1,8}})?|7z[ar]?|(?:un)?rar){_REST}\ -p",
    r"\bsshpass\ -p\ ?",
    rf"\b(?:(?:docker|podman|az|oc|cf|registry)\ login|mongo[a-z]{{0,7}}){_REST}\ -p\ ?",
    rf"\b(?i:psexec)(?:64)?{_REST}\ -p\ ",
    rf"\b(?:sqlcmd|bcp|osql|(?:un)?zip|ipmitool|mosquitto_[ps]ub){_REST}\ -P\ ?",
    rf"\bredis-cli{_REST}\ (?:-a|AUTH|auth)\ ",
    rf"\bldap[a-z]{{3,6}}{_REST}\ -w\ ?",
    rf"\bhtpasswd\ -[A-Za-z]{{0,3}}b[A-Za-z]{{0,3}}\ \S{{1,200}}\ {_NAME}\ ",
    rf"\b(?i:net\ user)\ {_NAME}\ (?![/*])(?!(?:to|and|command)\ )",
    rf"\b(?i:net\ use){_REST}\ /(?i:u(?:ser)?):{_NAME}\ (?![/*])",
    r"(?i:\ /pass:|\ -pass(?:in|out)?\ pass:|\ -(?:store|key)pass\ )",
    r"""(?i:\bConvertTo-SecureString\ (?:-String\ )?|\bidentified\ (?:with\ \w{1,40}\ )?by\ (?=\\?["']))""",
]
_WITH_A_NAME = [
    rf"\b(?:curl|https?){_REST}\ (?:-[A-Za-z]{{0,4}}[uU]\ ?|--(?:proxy-)?user[\ =]|(?:-a|--auth)\ )"
    rf"(?P<quote>[\"'])?{_NAME}:",
    rf"\b(?:smbclient|rpcclient){_REST}\ -U\ ?(?P<quote>[\"'])?{_NAME}%",
]
_AFTER_NAME = r"""(?P<value>(?(quote)(?:(?!(?P=quote))[^\n]){1,128}|[!\#-&(-_a-{}~]{1,128}(?<![.,;\\])))"""
_OPTION = r"(?<![\w-])--?(?:[a-z]{1,12}-){0,2}(?i:pass(?:word|wd|phrase)?|pwd?|token|secret|api-?key)[\ =]"
_CUE = re.compile(r" -|mysql|net use|/pass|securestring|identified|sqlplus|chpasswd|redis-cli|auth ?=|^-")


def _is_given(text: str) -> bool:
    return is_value(text) and not re.fullmatch(r"\$\w+", text)


_COMMANDS = [
    *(rule("password", before + _ARGUMENT, _is_given) for before in _BEFORE),
    *(rule("password", before + _AFTER_NAME, _is_given) for before in _WITH_A_NAME),
    rule(
        "password",
        _OPTION + _ARGUMENT,
        lambda text: _is_given(text) and is_not_prose(text) and text not in ("option", "flag", "argument"),
    ),
    rule(
        "password",
        rf"""\becho\ {_ARGUMENT}\\?["']?\ ?\|\ ?(?:sudo\ -k?S|passwd\ --stdin|docker\ login)""",
        _is_given,
    ),
    rule(
        "password",
        rf"""\becho\ (?P<quote>["'])?{_NAME}:{_AFTER_NAME}["']?\ ?\|\ ?(?:sudo\ )?chpasswd""",
        _is_given,
    ),
    rule("password", r"""\bsqlplus\ (?:-\w\ )?[^\s/]{1,64}/(?P<value>[^\s@"']{1,128})""", _is_given),
    rule(
        "password",
        r"""\bauth\ ?=\ ?\w{0,20}\(["'][^"'\n]{1,64}["'],\ ?["'](?P<value>[^"'\n]{1,128})["']""",
        _is_given,
    ),
]
COMMANDS = [replace(each, cue=_CUE) for each in _COMMANDS]
