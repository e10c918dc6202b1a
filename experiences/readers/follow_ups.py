"""Tells a new request from an answer, a confirmation or a correction, in English and Chinese."""

import re
from dataclasses import dataclass

# A message shows what it is at its start, and a reply asks its question at its end.
_ENOUGH = 1_500


def _pattern(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})(?![a-z0-9_'/-]|\.\w)|{chinese}", re.ASCII)


_GREETING = _pattern(
    r"(?:hi|hello|hey|hiya|yo)(?: there| claude| codex| again)?|good (?:morning|afternoon|evening)"
    r"|are you there|how are you(?: today| doing)?|who are you|what can you do|(?:test|testing|ping)(?=\W*$)"
    r"|(?:i need|i'd like|can i get|i could use) (?:some |your )?(?:help|assistance)(?=\s*(?:[.!?,]|$))"
    r"|(?:can|could) you help(?: me)?(?=\s*(?:[.!?,]|$))|i have a question(?=\s*(?:[.!?,:]|$))",
    "你好啊?|您好|嗨|哈喽|在吗|在不在|早上好|下午好|晚上好|你是谁|你能做什么",
)
_PLEASANTRY = _pattern(
    r"thanks?(?: you)?(?: a lot| so much| very much)?(?: for [a-z ]{1,30}(?=[.!,]|$))?|thx|great|perfect|nice"
    r"|cool|good(?: job| work)?|awesome|excellent|ok(?:ay)?|alright|all right|got it|i see|hm+|oh|ah|well|so"
    r"|(?:that|it) work(?:s|ed)(?: now)?|looks good|lgtm|bye|goodbye|please|pls|and|then|just",
    "谢谢你?|多谢|感谢|好的|好了|很好|不错|太好了|辛苦了|明白了?|收到|嗯+|哦|可以了"
    "|那么|然后|好(?=[，。！,.! ]|$)",
)
_ASSENT = _pattern(
    r"y|yes|yeah|yep|yup|sure|of course|correct|exactly|agreed|approved|confirm(?:ed)?(?=\W*$)|i confirm"
    r"|sounds good|that's (?:right|correct|fine|all|it)|go ahead|go for it|(?:let's )?do (?:it|that|so|both)"
    r"|option \w|the (?:first|second|third|last|former|latter)|both|implement the (?:following )?plan",
    "是的|对的|没错|没问题|同意|就这样|就按|按你|第[一二三四1-4][个种]|方案|都要"
    "|(?:是|对|行|要|可以|确认|确定|执行|开始|做)吧?(?=[，。！,.!]|$)",
)
_RESUMING = _pattern(
    r"continue|go on|carry on|keep going|proceed(?! to )|resume(?=\W*$)"
    r"|retry|try (?:it |that )?again|next(?=\W*$)",
    "请?继续|接着(?:做|来|干)|重试|再试|再来一次|下一步",
)
_CORRECTION = _pattern(
    r"n|no|nope|not|wait|stop(?=\s*(?:[.!,]|$))|hold on|actually|sorry|oops|but|don't|do not|never ?mind"
    r"|i meant?|i said|i told you|you (?:forgot|missed|didn't|did not|should|broke|haven't)|wrong|still"
    r"|(?:that|this|it)(?:'s| is| was) (?:not|wrong|incorrect)|undo|revert (?:it|that|this)"
    r"|make sure|remember to|skip|error|traceback|same (?:error|problem|issue)|nothing",
    "不对|不是|不要|不用|不行|不[，,]|别(?!的)|错了|等等|等一下|停[，,。下]|还是|仍然|依然|我是说|我的意思|应该|改用|换成"
    "|用另|撤销|你[忘漏没]|但是?|报错|注意|记得|只要|没有",
)
# These open a correction or a request alike.
_METHOD = _pattern(r"use|try|only", "用|试试")
_AMENDMENT = _pattern(
    r"instead(?! of)|the other (?:one|file)|again(?=\W*$)|(?<=, )not \S+(?=\W*$)"
    r"|fix (?:the|these|those|this|that) (?:error|failure|problem|issue|bug)s?(?=\W*$)",
    "而不是|^改[成为]|^重新",
)
_COMPLAINT = _pattern(
    r"[a-z]{1,30}(?:error|exception)(?=:)|i(?:'m)? (?:get|got|getting)(?= an? error| this| the following)"
    r"|still (?:fail|not|does|get|see|the same|broken|show|has|is)\w*"
    r"|(?:it|that|this) (?:didn't|doesn't|did not|does not|isn't|failed|fails)|now (?:it|i get|i see)",
    "还是(?:不|没|报错|失败|一样)|仍然(?:不|没|报错)|没有?生效|又报错",
)
_PASTED_FAULT = re.compile(
    r"^[ \t]*(?:(?:error|fatal|panic|错误)[:：]|traceback \(most recent|--- fail: )", re.MULTILINE
)
_CHANGE_OF_SUBJECT = _pattern(
    r"(?:different|new|another|next|second|separate|unrelated) (?:job|task|request|question|topic|thing)"
    r"(?=\s*[:.,;—-])|one more thing|unrelated(?=[:,])|separately(?=[:,])|something else(?=[:.,])|moving on"
    r"|not related(?=[:,])|forget (?:about )?(?:that|it)(?=[.,;] \w)",
    "别的事|换个(?:任务|话题|问题|事)|(?:新的?|下一个|另一个|第二个)(?:任务|问题|需求)[：:，,。]|另一件事|还有一件事",
)
_LEAD_IN = _pattern(r"now|next|also|finally|after that|by the way|btw", "现在|接下来|另外|顺便|最后|下面|再")
_WISH = _pattern(
    r"(?:can|could|would|will) (?:you|we)|i(?:'d| would)(?: also)? like|(?:i|we)(?: also)? (?:want|need)"
    r"|let's|help me",
    "请(?!问)|帮我|帮忙|麻烦|给我|我还?[想要]|我还?需要|能不能|能否|可以帮",
)
_ORDER = _pattern(
    r"add|analy[sz]e|archive|back up|book|build|bump|calculate|cancel|change|check|clean|clear|close|commit"
    r"|compare|compress|configure|convert|copy|count|create|debug|delete|deploy|describe|disable|document"
    r"|download|draft|draw|edit|email|empty|enable|exchange|explain|export|extract|fetch|fill|find|fix|format"
    r"|generate|get|give|go to|implement|import|improve|insert|install|investigate|list|look|make|merge"
    r"|migrate|modify|move|open|optimi[sz]e|plot|print|publish|pull|push|put|read|rebase|refactor|remove"
    r"|rename|replace|reset|restart|restore|return|review|rewrite|run|save|schedule|search|send|set|show|sort"
    r"|split|start|stop|summari[sz]e|switch|tell|test|translate|turn|uninstall|unpack|unzip|update|upgrade"
    r"|upload|verify|write|zip",
    "给|对(?![，。,.了的])|把|将"
    "|写|创建|新建|删|添加|增加|加[一个上]|修改|修复|查|列出|统计|生成|运行|安装|卸载|打开|关闭|清[空理除]|压缩"
    "|解压|解释|分析|总结|翻译|导[出入]|[下上][载传]|发送|提交|推送|部署|重命名|重构|重启|复制|移动|更新|升级|检查|搜索"
    "|找|取消|预订|退|实现|优化|整理|备份|转换|计算|设置|配置|看[看一下]",
)
_QUESTION = _pattern(
    r"what(?:'s)?|why|how|where|which|who|when|is|are|does|do you", "请问|为什么|怎么|如何|什么"
)
_POINTS_BACK = _pattern(
    r"it|them|that(?! the| an? )|those|these|this(?=\W*$)|again", "它|这个|那个|这些|那些|刚才"
)
_OPEN_QUESTION = _pattern(
    r"anything else|(?:how|what) (?:else )?(?:can|may) i|what (?:else )?would you like (?:me )?to (?:do|work)"
    r"|what's next|what next|let me know if|(?:any )?(?:other|further|more) questions",
    "还有(?:什么|其他|别的)|有什么(?:可以|能|需要)|如有|如果.{0,12}需要",
)
_OFFER = _pattern(
    r"would you like|do you want|want me to|shall (?:i|we)|should (?:i|we)"
    r"|what do you think|(?:does|how does) (?:that|this|it) (?:look|work|sound|help)",
    "要不要|需要我|要我|是否(?:需要|要|继续)|需不需要",
)
_ASKS_FOR_DETAILS = _pattern(
    r"(?:please|(?:can|could) you) (?:provide|confirm|tell|give|share|specify|choose"
    r"|let me know (?!if)\w+|reply)"
    r"|i(?:'ll| will)? need (?:your|the following|to verify)|let me know (?:which|what|your|how)|yes/no",
    "请您?(?:提供|确认|告诉|告知|选择|输入|回复)",
)
_OWN_WISH = _pattern(r"i(?:'d| would) (?:like|prefer|rather)|i (?:want|need)", "我[想要]")
_LIST_ITEM = re.compile(r"[-*•(]|\d")
_SENTENCE_END = re.compile(r"(?<=[.!?;:])\s+|(?<=[。！？；：])|\n")
_FILLER = " \t\n,.!?;:~…—-，。！？；：、～"
_WORD = re.compile(r"[^\W\u4e00-\u9fff]+|[\u4e00-\u9fff]{1,2}")
_TOPIC_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([a-z0-9_]{4,})")
_COMMON = re.compile(
    r"that|this|with|from|have|would|like|want|should|shall|please|your|they|them|there|what|when|also|into"
    r"|files?|folder|一下|文件|帮我|需要|可以|这个"
)


@dataclass(frozen=True)
class Guess:
    is_new_request: bool
    is_sure: bool = True


def is_small_talk(message: str) -> bool:
    return len(message) < _ENOUGH and not _skip(_plain(message), _GREETING, _PLEASANTRY)


def only_urges_on(message: str) -> bool:
    return len(message) < _ENOUGH and not _skip(_plain(message), _PLEASANTRY, _RESUMING)


def is_question(message: str) -> bool:
    """Whether it asks for knowledge. "Can you ...?" asks for work."""
    text = _skip(_plain(message), _GREETING, _PLEASANTRY, _LEAD_IN)
    is_asked = _QUESTION.match(text) or message.endswith(("?", "？"))
    return bool(is_asked) and not any(map(_asks_for_work, _SENTENCE_END.split(text)))


def weigh(message: str, request: str, reply: str, *, is_mid_turn: bool, has_acted: bool) -> Guess:
    """Whether `message` leaves `request` for another. `reply` is what the agent said just before it."""
    text, reply = _skip(_plain(message), _GREETING, _PLEASANTRY), _plain(reply[-_ENOUGH:])
    if _CHANGE_OF_SUBJECT.search(text[:80]):
        return Guess(True)
    if not text or _RESUMING.match(text) or _finds_fault(text):
        return Guess(False)
    asked, wants_details = _question_in(reply)
    is_related = bool(_topics(text) & (_topics(_plain(request)) | _topics(reply)))
    if _ASSENT.match(text) or _CORRECTION.match(text):
        return Guess(False) if wants_details else _after_yes_or_no(text, reply, asked, is_related)
    if wants_details:
        ignores_it = not is_related and _ORDER.match(_skip(text, _LEAD_IN)) and _length(text) > 3
        return Guess(True, is_sure=False) if ignores_it and _stands_alone(text) else Guess(False)
    was_only_talk = not has_acted and is_question(request)
    if asked and not was_only_talk:
        if _length(text) <= 2 or _topics(text) & _topics(asked):
            return Guess(False)
        if _OWN_WISH.match(text):
            offers_choice = re.search(r" or |instead|还是", asked)
            return Guess(False) if is_related else Guess(not offers_choice, is_sure=False)
    if _is_pasted_output(text):
        return Guess(False, is_sure=is_related)
    if _METHOD.match(text):
        return Guess(False) if is_related or is_mid_turn or _length(text) < 6 else Guess(True, is_sure=False)
    if any(map(_asks_for_work, _SENTENCE_END.split(text))):
        is_new = any(map(_stands_alone, _SENTENCE_END.split(text)))
        may_steer = is_mid_turn and is_related and not _LEAD_IN.match(text)
        return Guess(False, is_sure=False) if is_new and may_steer else Guess(is_new)
    if is_mid_turn or _length(text) <= 3 or _leans_on_earlier(text):
        return Guess(False)
    if is_question(message) or _LEAD_IN.match(text) or was_only_talk:
        return Guess(True)
    return Guess(not asked and not is_related, is_sure=False)


def _finds_fault(text: str) -> bool:
    """A long order may describe a fault without being about the last turn."""
    is_long_order = _asks_for_work(text) and _length(text) > 10
    return bool(_AMENDMENT.search(text[:200]) or (_COMPLAINT.search(text[:200]) and not is_long_order))


def _is_pasted_output(text: str) -> bool:
    """Lines of a log often begin like orders. A person's own words would stand before or after them."""
    first, *rest = text.splitlines()
    own_words = _SENTENCE_END.split("\n".join([first, *rest[-1:]]))
    return bool(rest and _PASTED_FAULT.search(text)) and not any(map(_asks_for_work, own_words))


def _after_yes_or_no(text: str, reply: str, asked: str, is_related: bool) -> Guess:
    """A new request can follow, as when "Anything else?" gets "Yes, I'd also like to ..."."""
    rest = _skip(text, _ASSENT, _PLEASANTRY, _CORRECTION, _LEAD_IN)
    orders = [_skip(later, _PLEASANTRY) for later in _SENTENCE_END.split(text)[1:] if _stands_alone(later)]
    is_invited = _OPEN_QUESTION.search(reply) and _WISH.match(rest)
    if not asked and (is_invited or any(map(_LEAD_IN.match, orders))):
        return Guess(True)
    return Guess(False, is_sure=is_related or not orders)


def _question_in(reply: str) -> tuple[str, bool]:
    """What the agent asked about this task, and whether it cannot go on without the answer."""
    sentences = [part.strip(" *_") for part in _SENTENCE_END.split(reply)]
    sentences = [sentence for sentence in sentences if sentence and not _OPEN_QUESTION.search(sentence)]
    starts, wants_details = [], False
    for index, sentence in enumerate(sentences):
        # An agent answers its own questions, unless it stops there or goes on to list choices.
        is_left_open = len(sentences) - index <= 2 or _LIST_ITEM.match(sentences[index + 1])
        is_offer, is_need = _OFFER.search(sentence), _ASKS_FOR_DETAILS.search(sentence)
        if is_offer or is_need or (sentence.endswith(("?", "？")) and is_left_open):
            starts.append(index)
            wants_details = wants_details or bool(is_need) or not is_offer
    return " ".join(sentences[starts[0] :]) if starts else "", wants_details


def _asks_for_work(sentence: str) -> bool:
    sentence = _skip(sentence, _PLEASANTRY, _LEAD_IN)
    return bool(_WISH.match(sentence) or _ORDER.match(sentence))


def _stands_alone(sentence: str) -> bool:
    return _asks_for_work(sentence) and _length(sentence) > 1 and not _leans_on_earlier(sentence)


def _leans_on_earlier(sentence: str) -> bool:
    """In "Make it blue" the object is named elsewhere, so it is no request by itself."""
    sentence = _skip(sentence, _PLEASANTRY, _LEAD_IN, _WISH)
    found = _POINTS_BACK.search(sentence)
    return bool(found and _length(sentence[: found.start()]) <= 2 and _length(sentence) <= 8)


def _plain(text: str) -> str:
    return text[:_ENOUGH].lower().replace("’", "'")


def _skip(text: str, *openings: re.Pattern[str]) -> str:
    """The text from its first word that belongs to none of the openings."""
    text = text.lstrip(_FILLER)
    while match := next(filter(None, (opening.match(text) for opening in openings)), None):
        text = text[match.end() :].lstrip(_FILLER)
    return text


def _length(text: str) -> int:
    """In words, of which a Chinese one has about two characters."""
    return len(_WORD.findall(text))


def _topics(text: str) -> set[str]:
    words = (chinese or latin for chinese, latin in _TOPIC_WORD.findall(text))
    return {word.removesuffix("s") for word in words if not _COMMON.fullmatch(word)}
