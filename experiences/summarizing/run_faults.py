"""Whose fault an error was: the step's, the agent's own tooling's, or the machine's."""

import re

from experiences.lib.caches import bounded

_TIMEOUT = re.compile(r"TimeoutError|\btimeout\b|\btimed out\b|超时", re.IGNORECASE)
_WAS_DONE = re.compile(
    r"(?:action|was) done|waiting for (?:scheduled )?navigation|已点击|点击已", re.IGNORECASE
)
_NEVER_REACHED = re.compile(
    r"not (?:visible|enabled|found|attached|clickable)|intercepts pointer|scroll_into_view|pywinauto"
    r"|\A(?!.*resolved to).*waiting for (?:the )?(?:locator|selector|get_?by|element|control)"
    r"|找不到|不可[见用]",
    re.IGNORECASE | re.DOTALL,
)
_TOOLING = re.compile(
    r"""
    empty\ action | no\ action\ (?:was\ )?(?:given|found|provided) | (?:invalid|unknown)\ action
    | (?:could\ not|cannot|failed\ to|unable\ to)\ parse\ (?:the\ )?(?:model|llm|reply|response|action|output)
    | (?:invalid|unreadable|malformed)\ (?:model\ |llm\ )?(?:reply|response|output) | JSONDecodeError
    | InputValidationError | element\ (?:with\ )?(?:index|bid)\b | 动作为空 | 无法解析(?:模型|回复|响应|动作)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MACHINE = re.compile(
    r"""
    \bno\ printers?\b(?!\ (?:was|is|had\ been)\ (?:selected|chosen)) | \b(?:have|find)\ (?:a|any)\ printer
    | \b(?:printer|network|internet|server|service|site|device|host)(?:\ connection)?\ (?:(?:is|was|went)\ )?
      (?:temporarily\ )?(?:offline|down|unavailable|unreachable|disconnected|overloaded|timed\ out
        |not\ (?:reachable|available|installed|connected|responding)|did\ not\ respond)
    | \b(?:network|connection|gateway|dns|api)\ (?:time-?out|error|failure|outage)
    | \bconnection\ (?:was\ )?(?:timed\ out|refused|reset|lost|aborted|dropped|failed)
    | \bno\ (?:internet|network)\b(?!\ (?:was|is)\ (?:selected|chosen))
    | \b(?:could\ not|cannot|can't|unable\ to|failed\ to)
      \ (?:resolve\ host|(?:reach|connect\ to)\ the\ (?:server|network|internet|site|host))
    | net::ERR_(?!ABORTED|FILE) | \bE(?:CONNRESET|CONNREFUSED|TIMEDOUT|NOSPC)\b | name\ resolution
    | (?:Connection|APITimeout|Memory|Authentication)Error | (?:Read|Connect)Timeout
    | \brate[\ _-]?limit | too\ many\ requests | quota\ (?:was\ )?exceeded | insufficient[\ _]quota
    | bad\ gateway | internal\ server\ error | \b(?:http|status|error)(?:\ code)?:?\ (?:429|50[0234])\b
    | \b(?:disk|drive|storage)\ (?:is\ |was\ )?full | no\ space\ left | out\ of\ (?:memory|disk\ space|paper)
    | (?:not\ enough|insufficient)\ (?:disk\ space|memory|storage|space\ on)
    | \b(?:agent|browser|page|tab|app|application|program|process|target|emulator)\ (?:has\ )?crashed
    | stopped\ responding | browser\ has\ been\ closed
    | (?:没有?|未|找不到)(?:安装|连接|找到|检测到)?(?:任何|可用的)?打印机
    | 打印机(?:已|处于)?(?:脱机|离线|未连接|不可用|缺纸)
    | (?:网络|服务器?)(?:连接|请求)?已?(?:超时|中断|断开|不可用|不可达|异常|错误|故障|失败|繁忙|无响应)
    | 连接(?:超时|被拒绝|被重置) | 无法连接到?(?:网络|服务器|互联网)
    | 没有网络 | 断网 | 限流 | 速率限制 | 请求过于频繁
    | (?:磁盘|硬盘|存储)(?:空间)?(?:已满|不足) | 内存不足
    | (?:程序|应用|浏览器|智能体|进程)已?(?:崩溃|闪退|无响应)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The start of an error says what it is, and the patterns are slow on a whole log.
_ENOUGH = 4_000


def is_slow_page(error: str) -> bool:
    """Whether the error is a time-out that may have come after the action was done."""
    return _is_slow_page(error[:_ENOUGH])


# Each use of a run's attempts asks this again of every error.
@bounded(256)
def _is_slow_page(error: str) -> bool:
    if not _TIMEOUT.search(error) or _MACHINE.search(error):
        return False
    return says_it_was_done(error) or not _NEVER_REACHED.search(error)


def says_it_was_done(error: str) -> bool:
    return bool(_WAS_DONE.search(error[:_ENOUGH]))


def is_tooling_fault(error: str) -> bool:
    """Whether the agent's reply was empty or unreadable, or pointed at a number that was not on screen."""
    return bool(_TOOLING.search(error[:_ENOUGH]))


def machine_fault(text: str) -> str:
    """The words that blame the machine, the network or a service, or "" if there are none."""
    found = _MACHINE.search(text[:_ENOUGH]) or _MACHINE.search(text[-300:])
    return found[0] if found else ""
