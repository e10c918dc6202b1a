"""Words that exclude each other. A paragraph is one set, and its lines read as in `verbs`."""

# Chinese words are made of such characters, so these tell words apart that the lists lack.
OPPOSITE_CHARACTERS = """
升降 快慢 高低 大小 开关 加减 增减 增删 宽窄 亮暗 入出 进出 进退 买卖 长短 多少 强弱 粗细
冷热 深浅 远近 紧松 存取 借还 启停 显隐 正反 收发 顺逆 涨跌
"""

CHOICES = """
on: on
off: off

ascending: ascending, a to z, a z, smallest to largest, lowest to highest, low to high, oldest to newest,
    increasing, small to large, least to most, alphabetical, alphabetically, oldest first, smallest first,
    lowest first, cheapest first | 升序 从小到大 从低到高 由小到大 由低到高 正序 递增
descending: descending, z to a, z a, largest to smallest, highest to lowest, high to low, newest to oldest,
    decreasing, large to small, most to least, reverse alphabetical, newest first, latest first,
    largest first, biggest first, highest first | 降序 从大到小 从高到低 由大到小 由高到低 倒序 递减

row: row, rows | 行
column: column, columns | 列

upper case: uppercase, upper case, capitals, capital letters, all caps, caps | 大写
lower case: lowercase, lower case, small letters | 小写
title case: title case | 首字母大写

first: first, top, beginning, topmost | 第一 首 顶部 开头 顶端 最前面
last: last, bottom, end, final | 最后 底部 末尾 结尾 底端 最后一

next: next | 下一
previous: previous, prior, preceding | 上一 前一

newest: newest, latest, most recent | 最新 最近
oldest: oldest, earliest | 最早 最旧

highest: highest, largest, biggest, most, maximum, max, best, longest, most expensive, greatest | 最大 最高
    最多 最贵 最好 最长
lowest: lowest, smallest, least, minimum, min, worst, shortest, cheapest, fewest, least expensive | 最小
    最低 最少 最便宜 最差 最短

more than: more than, greater than, larger than, higher than, bigger than, at least, exceeding | 大于 超过
    高于 多于
less than: less than, fewer than, smaller than, lower than, at most | 小于 低于 少于 不足

above: above | 上方 上面
below: below, beneath, underneath | 下方 下面

before: before | 之前 前面
after: after | 之后 后面

up: up, upward, upwards | 向上 往上 上移
down: down, downward, downwards | 向下 往下 下移

left: left | 左 左侧 左边
right: right | 右 右侧 右边
centre: center, centre, centered, centred, middle | 居中 中间

front: front, foreground | 顶层 前景
behind: behind, the back | 底层

horizontal: horizontal, horizontally, landscape | 横向 水平 横屏
vertical: vertical, vertically, portrait | 纵向 垂直 竖屏 竖向

clockwise: clockwise | 顺时针
anticlockwise: anticlockwise, counterclockwise, counter clockwise, anti clockwise | 逆时针

bold: bold | 粗体
italic: italic, italics | 斜体
underline: underline, underlined | 下划线
strike: strikethrough | 删除线

superscript: superscript | 上标
subscript: subscript | 下标

header: header, headers | 页眉 表头
footer: footer, footers | 页脚

width: width | 宽度 宽
height: height | 高度

dark: dark | 深色 暗色 暗黑 夜间
light: light | 浅色 亮色 日间

public: public, publicly, everyone, anyone, everybody | 公开 所有人
private: private, privately, only me | 私密 私有 私人 仅自己 只有自己

read: read | 已读
unread: unread | 未读

online: online | 在线
offline: offline | 离线

automatic: automatic, automatically, auto | 自动
manual: manual, manually | 手动

single-sided: single sided, one sided, one side | 单面
double-sided: double sided, two sided, duplex, both sides | 双面

read-only: read only, readonly | 只读
writable: writable, writeable, editable | 可写 可编辑

absolute: absolute | 绝对
relative: relative | 相对

internal: internal | 内部
external: external | 外部

incoming: incoming, inbound | 入站 来电
outgoing: outgoing, outbound | 出站 去电

high: high | 高
low: low | 低

large: large, big | 大号 大图标
small: small, tiny | 小号 小图标

positive: positive | 正数 正面
negative: negative | 负数 负面

busy: busy | 忙碌
free: available | 空闲

in stock: in stock | 有货
out of stock: out of stock, sold out | 缺货

required: required, mandatory | 必填
optional: optional | 选填 可选

one-way: one way | 单程
return trip: round trip | 往返

celsius: celsius | 摄氏
fahrenheit: fahrenheit | 华氏

earlier: earlier, sooner | 提前
later: later | 推后

odd: odd | 奇数
even: even | 偶数

one: only one, just one, a single, single | 单个
both: both | 两个都
all: all, every, each, everything | 所有 全部 每个
"""
