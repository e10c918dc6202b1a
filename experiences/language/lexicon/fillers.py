"""Words that hold a request together. Lines read as in `verbs`."""

FILLERS = """
the: the, a, an, this, that, these, those, my, our, your, his, her, their, its, some, any, another, s | 这
    那 这个 那个 这些 那些 该 此 一个 个 一张 一份 一条 一封 一首 这张 这份 这条 这封 那封 这首 我的 我们的
it: it, them, him, me, us, myself, one, something, there, here | 它 它们 他 她 他们
i: i, we, you, u, he, she, they, im, ive, id, ill, youre | 我 我们 你 您
please: please, pls, plz, kindly, just, now, also, thanks, thank you, hey, hi, hello, ok, okay, quickly,
    simply, again, really, for me, right now, right away, go ahead and, asap, actually, maybe, always, only,
    currently, too, anymore | 请 请你 麻烦 麻烦你 帮我 帮忙 给我 替我 为我 一下 吧 吗 呢 啊 了 谢谢 现在
    马上 立即 都 也 就 掉 起来 出来 一点 一些 好 先 首先
want: can, could, would, will, should, shall, must, may, might, want, wants, wanna, need, needs, would like,
    id like, wish, help, help me, have to, has to, lets, do, does, did, how do i, how can i, how to,
    how should i, how would i, how do you, how can you, how about, is it possible, is there a way, able,
    mind, would love, going to, gotta, try to, be sure, time to, cannot, cant | 想 想要 要 需要 能 能否 可以
    能不能 可不可以 希望 如何 怎么 怎样 应该 要不要
be: be, is, are, am, was, were, been, being, has, have, had | 是 被 有 已 已经
what: what, whats, which, who, whos, whom, when, where, wheres, why, how, hows, how many, how much, whether
    | 什么 哪些 哪个 哪里 多少 几 谁 是否 有没有 是不是 怎么样
not: not, dont, do not, never, no longer, doesnt, does not, shouldnt, wont, no more, isnt, arent | 不 不要
    别 勿 请勿 不再 不用 无需 不必 不想 不需要 别再 不要再
without: without, no, except, excluding, non | 不带 不含 没有 无 除了
to: to, into, onto, toward, towards | 到 成 为 至 给 向 往 转
as: as | 作为
from: from, out of | 从 自 来自
with: with, using, via | 用 通过 跟
of: of | 的
in: in, on, at, inside, within, under, over, across, through, throughout, during, around, between, near,
    out, back, away, along | 在 中 里 上 内 下 里面
for: for, by, about, per, regarding, than | 对 按 按照 根据 关于
object: | 把 将
named: named, called, titled, labeled, labelled, saying, entitled | 名为 叫 叫做 名叫
and: and, plus, as well as | 和 与 及 以及 并 并且 且 同时
or: or | 或 或者
then: then, after that, afterwards, afterward, finally, lastly, and then, followed by | 然后 再 接着 随后
    最后再
if: if, so, because, since, so that, while, until, unless, but, once, in order to | 如果 因为 以便 但是 所以
    时 的时候
"""

IRREGULAR = """
send sent, write wrote written, make made, get got gotten, give gave given, take took taken, find found,
show shown, hide hid hidden, choose chose chosen, freeze froze frozen, build built, draw drew drawn,
throw threw thrown, buy bought, sell sold, pay paid, tell told, say said, see saw seen, bring brought,
keep kept, begin began begun, run ran, go went, shrink shrank shrunk, undo undid undone, hang hung,
hold held, know knew known, forbid forbade forbidden
"""
