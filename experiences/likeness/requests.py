"""Whether two requests ask for the same task, perhaps with other names and values."""

import re
from itertools import pairwise

# docs/review.md says how these were chosen.
WORDING_SHARE = 0.7
THRESHOLD = 0.74
# Where the actions agree too.
LENIENT_THRESHOLD = 0.6
VALUE = "#"

_CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{_CJK}]|[^\\W{_CJK}]+|{VALUE}")
_QUOTED = r""""[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」|《[^》]*》|(?<![A-Za-z])'[^']*'(?![A-Za-z])"""
_ADDRESS = r"(?<![\w.:~-])[\w.:~-]*[/\\@][!-~]+|<[a-z ]+>"
# In English, a capital inside a sentence marks a name. In German it marks any noun.
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w-]*")
_ENGLISH = re.compile(r"\b(the|of|to|my|for|and|on|with|from|is|are|did|me)\b")
_VALUES = re.compile(f"{_QUOTED}|{_ADDRESS}", re.ASCII)

# Embeddings put these side by side. Each line is a set of choices that exclude each other.
_CHOICES = [
    [choice.split() for choice in line.split("|")]
    for line in """\
on enable activate start resume | off disable deactivate stop pause
allow accept approve | block deny decline reject
show display expand | hide collapse
open | close quit exit
add insert create | remove delete clear
increase raise up larger bigger more maximize | decrease lower reduce down smaller less minimize
ascending | descending
highest most largest max maximum best | lowest least smallest min minimum worst
first top above before previous oldest | last bottom below after next newest
left | right | center centre
row rows | column columns
horizontal horizontally landscape | vertical vertically portrait
import upload | export download
in | out
copy | cut move
undo | redo
save keep | discard
dark | light
public | private
encrypt | decrypt
uppercase | lowercase
打开 开启 启用 允许 接受 开始 | 关闭 禁用 停用 禁止 拒绝 停止 暂停
显示 展开 | 隐藏 折叠
添加 插入 新建 | 删除 移除 清除
增加 增大 调高 调大 放大 提高 最大 最高 | 减少 减小 调低 调小 缩小 降低 最小 最低
升序 | 降序
向上 上方 顶部 上一 | 向下 下方 底部 下一
左 | 右 | 居中
横向 水平 | 纵向 垂直
导入 上传 | 导出 下载
复制 | 剪切 移动
深色 | 浅色
加密 锁定 | 解密 解锁
登录 | 退出 注销""".splitlines()
]
_NEGATION = re.compile(r"\b(not|no|never|without|dont|cannot|cancel)\b|n['’]t\b|取消|不|别|勿|无需")
_DIRECTION = {"to", "into", "with", "from", "as", "成", "为", "到"}


def skeleton(text: str) -> list[str]:
    """The words of a text, with each quoted text, address and number as one mark."""
    words: list[str] = []
    for word in WORD.findall(_VALUES.sub(f" {VALUE} ", text[:2000]).casefold()):
        word = VALUE if any(character.isdigit() for character in word) else word
        if word != VALUE or words[-1:] != [VALUE]:
            words.append(word)
    return words


def likeness(first: str, second: str, meaning: float) -> float:
    """From 0 to 1. `meaning` is the cosine of their embeddings."""
    ours, theirs = _pieces(first), _pieces(second)
    wording = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    return WORDING_SHARE * wording + (1 - WORDING_SHARE) * meaning


def same_task(first: str, second: str, meaning: float, *, lenient: bool = False) -> bool:
    threshold = LENIENT_THRESHOLD if lenient else THRESHOLD
    return likeness(first, second, meaning) >= threshold and not are_opposed(first, second)


def are_opposed(first: str, second: str) -> bool:
    """Also inside quotes: "Save" and "Don't Save" may be all that tells two requests apart."""
    first, second = first.casefold(), second.casefold()
    if bool(_NEGATION.search(first)) != bool(_NEGATION.search(second)):
        return True
    ours, theirs = WORD.findall(first), WORD.findall(second)
    differing = set(ours) ^ set(theirs)
    if any(f"{prefix}{word}" in differing for word in differing for prefix in ("un", "de", "dis")):
        return True
    if set(ours) == set(theirs) and _sides(ours) != _sides(theirs):
        return True  # "PDF to Word" and "Word to PDF".
    for choices in _CHOICES:
        made, other = _chosen(choices, first, ours), _chosen(choices, second, theirs)
        if made - other and other - made:
            return True
    return False


def _pieces(text: str) -> set[object]:
    words = skeleton(_NAME.sub(VALUE, text) if _ENGLISH.search(text) else text)
    return {*words, *pairwise(["^", *words, "$"])}


def _sides(words: list[str]) -> set[str]:
    """The words after the last "to" or the like."""
    turns = [place for place, word in enumerate(words) if word in _DIRECTION]
    return set(words[turns[-1] :]) if turns else set()


def _chosen(choices: list[list[str]], text: str, words: list[str]) -> set[int]:
    return {
        number
        for number, choice in enumerate(choices)
        if any(word in (words if word.isascii() else text) for word in choice)
    }
