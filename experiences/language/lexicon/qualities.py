"""Words that describe a thing in contrary ways. Folding reads them, and search does not."""

# Each word before a slash is contrary to each word after it. They may also begin or end a longer word, as in
# "upstream" and "downstream".
CONTRARIES = """
in inner interior inward/out outer exterior outward, in im/ex, up upper over/down lower under,
pre/post suf, fore forward forwards front/back backward backwards rear, north/south, east/west, near/far,
head/tail, leading/trailing, source origin/target destination, local/remote global, parent/child,
major/minor, primary/secondary, super/sub, max/min, plus/minus, more most/less least fewer, ful y/less,
yes/no, white/black, thick/thin, wide broad/narrow, long tall/short, deep/shallow, heavy/light, big/little,
fast quick/slow, loud/quiet soft, hard difficult/soft easy, strong/weak, strict tight/loose,
bright/dim dark, hot heat warm/cold cool, wet/dry, full/empty partial, sharp/blurry, smooth/rough,
solid/dashed dotted hollow, transparent/opaque, colour color/grayscale greyscale monochrome,
wired/wireless, static fixed/dynamic variable, permanent/temporary, normal/reverse reversed inverted,
same similar/different, new young/old, early/late, past/future upcoming, day/night, am/pm, morning/evening,
sunrise/sunset, arrival arriving/departure departing, good better/bad worse, cheap/expensive,
safe/dangerous, correct right/wrong, real/fake, simple basic/advanced,
pass success successful succeeded/fail failure failed, win won/lose lost loss, profit gain/loss,
income revenue/expense spending, credit/debit, gross/net, asset/liability, payable/receivable, free/paid,
send sent sender/receive received receiver recipient, buy/sell, read/write, male men/female women,
like love/hate, for/against, request question/response answer, singular/plural,
前/后, 左/右, 上/下, 内/外, 东/西, 南/北, 首 头/尾 末, 始 起/终 止, 主/次 副, 公/私, 黑/白, 明 亮/暗,
新/旧 老, 好 优/差 坏 劣, 真/假, 对/错, 是/否 非, 已/未, 有/无, 实/虚, 正/负 反 倒, 单/双, 奇/偶, 横/竖 纵,
早/晚, 厚/薄, 轻/重, 软/硬, 干/湿, 动/静, 冷/热 暖, 难/易, 简/繁, 男/女, 胜 赢/负 败 输, 盈/亏, 借/贷,
收/支 付 发, 入 进/出, 读/写, 成功 通过/失败, 收入/支出, 本地/远程 云端, 永久/临时, 免费/付费 收费,
出发/到达, 彩色/黑白, 赞成 支持/反对
"""

# These turn the word that follows into its contrary.
NEGATING = "un in im il ir non dis de anti counter 不 未 无 非 没 免 反"
