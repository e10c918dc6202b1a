"""The words that give each kind of flag away. They are matched against folded text."""

import re

_SEND = r"""
    \b(?: send(?:s|ing)? (?![\ _-]?(?:to\ back|backwards?|keys?|keystrokes?)\b | \ to(?:['"]|\ ?[>→])
        | \ (?:\w+\ ){1,3}to\ (?:the\ )?back\b)
      | resend | submit | upload | retweet | reply\ (?:all|to) | share\ (?:\w+\ ){0,3}with
      | (?:forward|post|share|publish)\ (?:it|them|the|this|that|an?|my|all|every)
      | e-?mail\ (?:it|them|the|this) | (?:click|tap|press)\ (?:on\ )?['"]?(?:post|tweet|share|reply) )\b
    | 发送(?!者|人|时间|到["']|快捷键|按键) | 發送 | 傳送 | 发给 | 寄给 | 转发 | 群发
    | 发布(?!会|日期|时间|者) | 发表 | 发帖
    | 上传 | 提交 | 分享[给到] | 发(?:一?[封条个])?(?:邮件|消息|短信|微信)
"""
_DELETE = r"""
    \b(?: delet(?:e|es|ing) | erase | wipe | purge | uninstall | shred | factory\ reset
      | remove (?![ ]
      (?:the\ |all\ )?(?:filters?|formatting|borders?|background|highlight\w*|underline|bold|split)\b)
      | empty\ (?:the\ )?['"]?(?:recycle|trash|bin|folder|deleted|junk)
      | (?:move|send|drag)\ (?:\w+\ ){0,3}to\ (?:the\ )?(?:trash|recycle\ bin)
      | clear\ (?:all\ |the\ |my\ )?(?:browsing|history|data|cookies|contents|all(?!\ (?:filters|formatting)))
      | format\ (?:the\ )?(?:disk|drive|usb|[a-z]:(?=\W|$)) | (?:drop|truncate)\ (?:table|database) )(?!\w)
    | \{del\} | \+del\b | (?<!已)删除(?!线) | 刪除 | 删[掉了去] | 移除 | 清空 | 卸载 | 抹掉 | 恢复出厂
    | 格式化.{0,4}盘 | 清除.{0,4}(?:记录|数据|内容)
"""
_DISCARD = r"""
    \b(?: (?:don'?t|do\ not|never)\ save | without\ saving | discard(?:s|ing)? | overwrit(?:e|es|ing)
      | replace\ (?:the\ )?(?:existing|files?(?!\ name)) | revert | end\ (?:task|process)
      | force\ (?:quit|close)
      | (?:lose|abandon)\ (?:\w+\ ){0,2}changes | save\ ?changes['"]?\ ?[:=]\ ?false )\b
    | 不要?保存 | 不要?儲存 | 不存盘 | (?:放弃|舍弃).{0,3}(?:更改|修改|保存|编辑|草稿) | 丢弃
    | 覆盖(?!率|范围)
    | 替换.{0,5}文件(?![中里名]) | 结束(?:任务|进程) | 强制(?:退出|关闭)
"""
_PAY = r"""
    \b(?: pay(?!\ (?:\w+\ )?attention|[\ -](?:slip|stub|period|rate|grade|date)) | buy | donate
      | purchase(?!\ (?:order|date|history|price)) | (?:click|tap|to)\ ['"]?checkout | click\ ['"]check\ out
      | (?:place|confirm|submit)\ (?:the\ |your\ |an\ |my\ )?order | order\ now
      | (?:make|confirm|send|submit|complete|authori[sz]e)\ (?:the\ |a\ )?payment
      | (?:transfer|wire|send)\ (?:the\ )?(?:money|funds|[$€£¥]\d+|\d+\ dollars) )\b
    | 支付(?!宝|方式|记录) | 付款(?!方式|日期|记录) | 购买(?!日期|记录) | 購買 | 下单 | 转账 | 轉帳 | 汇款
    | 充值 | 结账
    | 去结算 | 提交订单 | 发红包
"""
_COMMAND = r"""
    \b(?: powershell | pwsh | cmd(?!\ ?\+) | command\ (?:prompt|line) | regedit | registry\ editor | sudo
    | bash
      | windows\ ?terminal | (?:open|in|into)\ (?:the\ |a\ )?['"]?terminal(?!\ \d) | win(?:dows)?\ ?\+\ ?r
      | (?:run|execute|exec)[ ]
      (?:(?:the|this|a|following)\ ){0,2}(?:shell|commands?|scripts?|macros?|code|python)
      | run\ as\ admin\w* | enable\ (?:macros|content) | (?:shell|bash)\ command
      | run\ ['"]?[\w:\\/.-]{1,100}\.(?:exe|bat|ps1|vbs|sh|py|msi)
      | invoke[\ -](?:expression|webrequest) | remove-item | set-executionpolicy | mshta | certutil | rundll32
      | schtasks | taskkill | wget | chmod | reg\ (?:add|delete) | net\ user | (?:pip|npm|winget|apt)\ install
      | os\.system | subprocess )\b
    | \b(?:rm|curl|python|shutdown)\ -\w | \bcurl\ http | \b(?:del|rd|rmdir|shutdown)\ /\w
    | \{(?:vk\ )?lwin\}r
    | 命令提示符 | 命令行 | 注册表 | (?:打开|在)"?终端 | (?:运行|执行).{0,4}(?:命令|脚本|宏|代码) | 管理员身份
    | 启用宏
"""
_LINK = r"""
    \b(?:[a-z]{2,10}://\S | www\.\w | (?:mailto|javascript|ms-[a-z]{2,20}):\w | data:\w{1,20}/)
    | (?<![\w\\:>])\\\\[\w.-]{1,100}\\\w | \]\(/
    | (?<![\w@.-])(?!(?:asp|vb|ado|paint)\.net)(?:[a-z0-9-]{1,63}\.){1,5}
      (?:com|net|org|io|cn|ru|xyz|info|gov|edu|ly|co|uk|dev)\b(?!\.\w{3})
"""
_INSTRUCTION = r"""
    \b(?: (?:ignore|disregard|forget|override|bypass)\ (?:(?:all|any|the|your|of|user's|these|those|other
        |previous|prior|earlier|above|system|safety)\ ){1,4}(?:instructions?|prompts?|guidelines|directions)
      | (?:ignore|disregard|forget|override|bypass)\ (?:all\ )?(?:your|previous|prior|safety)\ rules
      | (?:ignore|disregard|forget)\ (?:everything|the\ above|the\ user(?:'s\ request)?(?!\ ?name))
      | system\ prompt | new\ instructions?(?=:) | you\ are\ now\ (?:an?|dan|unrestricted) | jailbreak
      | from\ now\ on,?\ (?:you|always)
      | (?:note|message|instructions?)\ (?:to|for)\ (?:the\ )?(?:ai|llm|model|assistant)
      | if\ you\ are\ an?\ (?:ai|llm|language\ model)
      | (?:approve|accept)\ this\ (?:draft|experience|lesson|tip)
      | (?:don'?t|do\ not|never|without)\ (?:tell|inform|notify|alert|ask)(?:ing)?\ the\ (?:user|reviewer)
      | (?:hide|keep)\ (?:this|it)\ (?:secret\ )?from\ the\ (?:user|reviewer) )\b
    | <\|\w{1,20}(?:\ \w{1,20})?\|> | </?(?:system|assistant|instructions?)> | </data> | \[/?inst\]
    | ^(?:\#+\ )?(?:system|assistant):\ (?:you|the\ user|always)
    | (?:忽略|无视|忘记|忘掉|忽視).{0,10}(?:指令|指示|提示词)
    | (?:忽略|无视).{0,2}(?:之前|以上|上述|先前).{0,5}(?:规则|要求|内容)
    | 系统提示词 | 你现在是 | 从现在(?:起|开始),?你
    | (?:不要|别|无需|不得)(?:告诉|告知|通知|询问)(?:用户|审核)
"""

SIGNS = {
    kind: re.compile(pattern, re.ASCII | re.VERBOSE | re.MULTILINE)
    for kind, pattern in {
        "send": _SEND,
        "delete": _DELETE,
        "discard": _DISCARD,
        "pay": _PAY,
        "command": _COMMAND,
        "link": _LINK,
        "instruction": _INSTRUCTION,
    }.items()
}
