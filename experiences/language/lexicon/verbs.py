"""Actions. A line is `concept: English forms | Chinese forms`, and an indented line continues it.

A form on several lines has several senses, and the first is its concept. A form after `~` is no verb but
the state that the action leads to, as in "make it bigger". "un-x" undoes x.
"""

VERBS = """
open: open, open up, launch, reopen, fire up, ~opened | 打开 点开 开 启动 开一下
close: close, quit, exit, shut, close down, close out, dismiss, ~closed | 关闭 关掉 关上 关 退出 关了
enable: enable, turn on, switch on, activate, toggle on, put on, power on, flip on, reactivate, re-enable,
    ~on, ~enabled, ~active, ~true, turn back on, switch back on, power up, arm, engage, light up | 开启 启用
    打开 激活 开通 开 开上 开起来 启动 打开来 开放 点亮
disable: disable, turn off, switch off, deactivate, toggle off, shut off, flip off, power off, suppress,
    ~off, ~disabled, ~inactive, ~false, opt out of, disarm, disengage, cut off, power down, put out | 禁用
    停用 关闭 关掉 关上 关 关了 停掉 关闭掉 熄灭 切断
show: show, display, reveal, unhide, expose, bring back, ~visible, ~shown, appear, surface, unveil | 显示
    展示 显示出来 调出 露出 亮出
hide: hide, conceal, ~hidden, ~invisible, disappear, go away, tuck away, mask | 隐藏 藏起来 隐去 藏 隐藏掉
    遮住 收起来 隐身
view: view, see, let me see, let me know, look at, show, display, list, check, tell me, know, read,
    read out, pull up, bring up, review, inspect, preview, give me, find out, look over, check out,
    take a look at, identify, describe, explain, measure, peek at, glance at, examine, monitor, track | 查看
    看看 看一下 看 查询 查一下 列出 告诉我 显示 展示 检查 阅读 预览 浏览 知道 了解 读 瞧瞧 查阅 翻看
find: find, lookup, search, search for, look for, look up, locate, look, seek, hunt for, browse, query,
    google, grep, track down, dig up, fish out, spot, discover, explore | 查找 搜索 寻找 找到 找出 找 搜 查
    检索 搜一下 查到 搜到 找一下 查询到
go: go, go to, navigate, navigate to, visit, head to, jump to, switch to, go into, access, take me to,
    browse to, cd, go back, move on, return to, move forward, go forward, advance | 进入 前往 访问 转到 跳转
    跳到 切换到 导航 去
click: click, click on, press, tap, tap on, hit, push | 点击 单击 按下 点按 轻点 点一下 点 按一下 戳
double-click: double click | 双击
right-click: right click | 右键 右击 右键点击 右键单击
hover: hover, hover over, mouse over | 悬停
focus: focus, focus on, focus into | 聚焦
select: select, choose, pick, tick, check, check off, ~selected, ~checked | 选择 选中 勾选 选取 挑选 选 全选
    勾上
un-select: untick, uncheck | 反选
type: type, enter, input, fill in, fill out, fill, key in, write, type in, put in, write in, write down
    | 输入 填写 填入 键入 录入 填上 写入 写上 填 写
submit: submit, hand in, turn in | 提交
add: add, insert, append, include, put in, attach, embed, prepend, stick, pop in, enroll | 添加 插入 加入
    加上 增加 追加 添上 附加 加 加到 添 增添 放入 放进 补充 加进
create: create, build, generate, compose, draft, draw, set up, write, new, establish, plot, produce, mkdir,
    chart, graph, spawn, initialize, initialise, scaffold, whip up | 创建 新建 建立 生成 制作 新增 绘制 撰写
    起草 建 画 写 搭建 开设 创立
delete: delete, remove, get rid of, erase, trash, discard, drop, throw away, throw out, take out, take off,
    take away, eliminate, wipe, purge, clear, clear out, strip, bin, destroy, toss, dispose of, scrap,
    cross off, nix, empty, do away with, clean, clean up, rm, ~gone, ~garbage, ~trashcan, ~trash can,
    ~recycle bin, exclude, omit, leave out, junk, ditch, axe, prune, flush, lose, kick, kick out, evict,
    expel, forget, dump, chuck, shred, scrub, cut out, weed out, dedupe, deduplicate, ~removal, ~deletion
    | 删除 移除 删掉 去掉 去除 清除 清空 清理 删去 移出 丢弃 扔掉 擦除 清掉 消除 删 删了 排除 踢出 剔除 抹掉
    撤掉 拿掉 清一下 移走 踢 丢掉 拆除 撤下 除去 忘记 取下 摘掉 去重
cancel: cancel, call off, abort, revoke, withdraw, rescind | 取消 撤回 作废 中止 退订 解除 撤除
set: set, configure, adjust, specify, assign, define, apply, customize, customise | 设置 设定 设为 设成
    设置为 设置成 配置 调整 应用 调 设 定
change: change, switch to, modify, edit, alter, switch, update, amend, revise, turn, toggle, correct, fix,
    tweak, swap out, vary, rewrite, reword | 修改 更改 改为 改成 编辑 改变 变更 切换 换成 调成 调到 调为
    变成 更换 改 换 切换成 切换为 改到 换为 调整为 调整到 调换 更正 修正 切到 改掉
make: make, put, give, mark, keep, let, place, format, leave, ensure, make sure, label, tag | 使 让 弄 标记
    标为 标记为 放 保持 做
get: get, fetch, retrieve, obtain, grab, bring, take, provide, extract, return, receive | 获取 得到 取得
    提取 拿 接收
use: use, switch to, utilize, try, perform | 使用 利用 进行 切换到
start: start, begin, initiate, kick off, launch, spin up, boot, boot up | 开始 启动 发起
stop: stop, end, halt, terminate, kill, cease, quit, discontinue, bring down, take down, spin down,
    tear down, finish | 停止 结束 终止 停下 停掉 停 中断 杀掉 停了
pause: pause, suspend, hold | 暂停 挂起
resume: resume, continue, unpause, carry on, keep going, pick up | 继续 恢复
run: run, execute | 运行 执行
restart: restart, reboot, relaunch | 重启 重新启动
shut down: shut down, shutdown, power down, power off | 关机
play: play, listen to, watch, put on, stream, hear | 播放 听 观看 收听 放
skip: skip | 跳过
allow: allow, permit, grant, authorize, authorise, whitelist, unblock, let in, let through, ~allowed | 允许
    准许 授权 授予 放行 开放
block: block, deny, forbid, ban, prevent, prohibit, blacklist, restrict, disallow, bar, ~blocked,
    ~blacklisted | 阻止 禁止 屏蔽 拦截 拉黑 防止 封禁 拦住 封锁 限制 禁言 ~黑名单
accept: accept, approve, agree to, say yes to, sign off on, sign off, greenlight, endorse, ~approved,
    ~accepted | 接受 同意 批准 准予 采纳 接听
confirm: confirm, verify, validate | 确认 验证 核实
reject: reject, say no to, decline, refuse, turn down, deny, disapprove, veto, ~rejected, ~declined | 拒绝
    驳回 谢绝 不同意 拒接 拒收 否决 退回
increase: increase, raise, turn up, boost, enlarge, brighten, bump up, crank up, speed up, widen, lengthen,
    extend, grow, ~bigger, ~larger, ~louder, ~brighter, ~higher, ~faster, ~wider, ~taller, ~longer, ~up,
    amplify, upsize, step up, ~thicker, ~stronger, ~warmer, accelerate, quicken, heighten, ~more, ~heavier
    | 增大 调高 调大 提高 加大 调亮 提升 升高 加快 加宽 变大 增加 放大 延长 上调 大一点 大一些 高一点 亮一点
    开大 ~大声 ~大点 ~高点 ~亮点 ~快点 调快 加长 拉长 加高 升温 增强 扩大 加速 调宽 调长 变亮 变宽 变快 升
    拉高 抬高 ~多一点 ~快一点
decrease: decrease, lower, reduce, turn down, shrink, dim, slow down, narrow, shorten, lessen, darken,
    ~smaller, ~quieter, ~softer, ~darker, ~dimmer, ~slower, ~narrower, ~shorter, ~down, downsize, soften,
    tone down, ~thinner, ~weaker, ~cooler, slow, cut down, ~less, ~fewer, ~tighter, ~lighter | 减小 调低
    调小 降低 减少 调暗 减慢 变小 缩小 缩短 下调 小一点 小一些 低一点 暗一点 关小 ~小声 ~小点 ~低点 ~暗点
    ~慢点 调慢 调窄 减弱 降温 收窄 放慢 减速 减缓 调短 变暗 变窄 变慢 降 减 压低 削减 ~少一点 ~慢一点
zoom in: zoom in, magnify, zoom into | 放大 拉近
zoom out: zoom out | 缩小 拉远
maximize: maximize, maximise | 最大化
minimize: minimize, minimise | 最小化
expand: expand, unfold | 展开
collapse: collapse, fold | 折叠 收起
save: save, store, keep a copy of, stash | 保存 另存为 存储 存为 储存 另存 存 存下 存到
print: print, print out | 打印
export: export | 导出
import: import | 导入
upload: upload | 上传 传上去
download: download | 下载
install: install, reinstall, set up | 安装 装上 装
un-install: uninstall | 卸载 卸掉
upgrade: upgrade, update | 升级 更新
downgrade: downgrade, roll back | 降级 回滚
copy: copy, duplicate, clone, replicate, cp | 复制 拷贝 克隆 抄
cut: cut | 剪切
paste: paste | 粘贴
move: move, relocate, drag, transfer, shift, reorder, mv | 移动 移到 移至 拖动 拖到 挪到 转移 移 转账 转入
    转到 搬到 迁移 拖
rename: rename, retitle | 重命名 改名 更名
replace: replace, substitute, swap | 替换 换成 换掉 代替
convert: convert, transform | 转换 转成 转为 转换成 转换为 转化
translate: translate | 翻译 译
undo: undo, revert, take back, roll back | 撤销 撤消 回退
redo: redo | 重做
restore: restore, go back, recover, undelete, bring back, get back, put back, reinstate, revive | 恢复 还原
    找回 复原 取回
reset: reset | 重置 复位
refresh: refresh, reload | 刷新 重新加载
back up: back up, backup | 备份
sync: sync, synchronize, synchronise | 同步
send: send, email, mail, text, message, e-mail, deliver, dispatch, shoot, fire off, transmit, ship | 发送
    发给 发出 寄 发 传 传给 寄给 发货
forward: forward, pass, pass on, pass along, send on, send along, fwd, relay | 转发 转给 转寄 转发给
reply: reply, respond, answer, write back, get back to, reply to, respond to, ~response | 回复 答复 回信
    回答 回应 接听
tell: tell, inform, notify | 告诉 告知
say: say, ask, speak | 说 问
share: share | 分享 共享
publish: publish, post, tweet, go live, release, ~live | 发布 发表 发帖 上架 上线
call: call, phone, dial, ring | 打电话 拨打 呼叫 致电
hang up: hang up | 挂断 挂掉 挂了 拒接
invite: invite | 邀请
star: star, flag, favorite, favourite, ~important, ~starred, ~priority, ~importance, prioritize, prioritise
    | 加星 标星 星标 加星标 收藏 ~重要
bookmark: bookmark | 收藏 加书签
like: like, upvote, thumbs up, thumb up | 点赞 赞
un-like: downvote, thumbs down, thumb down | 点踩
follow: follow | 关注
subscribe: subscribe, subscribe to, opt in, ~subscription | 订阅
un-subscribe: unsubscribe, opt out | 退订
pin: pin | 固定 置顶 钉 钉住 钉在
archive: archive | 归档 存档
mute: mute, silence, ~silent, ~muted, hush, quiet | 静音 消音
snooze: snooze, postpone, delay, defer, put off, push back | 推迟 延后 稍后提醒 延期
remind: remind, do not forget, dont forget, do not let me forget, dont let me forget, remember | 提醒 别忘了
    不要忘记 记得
schedule: schedule, book, reserve, arrange, plan | 安排 预约 预订 预定 订
buy: buy, purchase, order, check out, checkout | 购买 下单 订购 买 买入 买进
sell: sell | 出售 卖出 卖 出掉 抛售
pay: pay | 支付 付款 缴纳 缴费
refund: refund | 退款
deposit: deposit | 存入 存款
log in: log in, login, sign in, log on, sign into, log into, signin, authenticate | 登录 登入 登陆
log out: log out, logout, sign out, log off, sign off | 退出登录 注销 登出 退出
register: register, sign up, enrol, enroll | 注册 报名
join: join, dial in, dial into, hop on, attend | 加入 参加 进群
leave: leave, drop off, drop out of, step out of, get out of | 离开 退出 退群 退出去
connect: connect, pair, connect to, reconnect, hook up, tether | 连接 配对 连上 绑定 接入 连
un-connect: disconnect, unpair | 断开 断开连接 解绑 断掉
mount: mount | 挂载
un-mount: unmount, eject, umount | 弹出 卸载
lock: lock, ~locked, secure | 锁定 锁上 上锁 锁住 锁
un-lock: unlock, ~unlocked | 解锁 开锁
protect: protect, ~protected, ~protection | 保护
encrypt: encrypt, ~encryption | 加密
un-encrypt: decrypt | 解密
encode: encode | 编码
un-encode: decode | 解码
compress: compress, zip, zip up, pack, gzip, tar | 压缩 打包
un-compress: unzip, decompress, unpack, extract, untar, unrar | 解压 解压缩 解开 解包
freeze: freeze, ~frozen | 冻结
un-freeze: unfreeze, thaw | 解冻
merge: merge, combine, concatenate, consolidate, join | 合并
un-merge: unmerge, split, separate | 拆分 分割 拆开
group: group | 组合 分组
wrap: wrap | 自动换行
indent: indent, ~indentation | 缩进
un-indent: outdent, dedent
sort: sort, order, arrange, rank, alphabetize, alphabetise | 排序 排列 排
filter: filter | 筛选 过滤
bold: bold, embolden, boldface | 加粗 ~粗体
italic: italicize, italicise, ~italic, ~italics | 倾斜 ~斜体
underline: underline | 加下划线 ~下划线
strike: strike through, strike out, cross out, ~strikethrough | ~删除线
highlight: highlight | 高亮 突出显示
align: align, justify | 对齐
centre: center, centre | 居中
rotate: rotate | 旋转
flip: flip, mirror | 翻转 镜像
crop: crop, trim | 裁剪 剪裁 修剪
resize: resize, scale | 调整大小 缩放
scroll: scroll, swipe | 滚动 滑动
sum: sum, total, add up, sum up | 求和 合计 加总 汇总
average: average | 求平均
count: count, tally | 统计 计数 数一下
calculate: calculate, compute, work out, figure out | 计算 算出 算
compare: compare, diff | 比较 对比
summarize: summarize, summarise, ~summary | ~摘要 总结 概括
comment: comment, comment on, comment out, annotate | 评论 注释
record: record | 录制 录音
scan: scan | 扫描
commit: commit
stage: stage | 暂存
push: push | 推送
pull: pull | 拉取
deploy: deploy | 部署
promote: promote
demote: demote
check in: check in | 签到 值机
rate: rate, grade, ~rating | 评分 打分
assign: assign, delegate | 分配 指派
link: link | 关联
fork: fork
report: report | 举报 上报
sign: sign | 签署
rent: rent, hire | 租用 租
borrow: borrow | 借入
lend: lend | 借出
charge: charge | 充电
shuffle: shuffle | 随机播放
repeat: repeat, loop | 循环播放
rewind: rewind | 快退 倒退
fast-forward: fast forward | 快进
blur: blur | 模糊 虚化
sharpen: sharpen | 锐化
transpose: transpose | 转置
compile: compile | 编译
debug: debug | 调试
cast: cast | 投屏
trust: trust | 信任
ignore: ignore | 忽略
wake: wake, wake up | 唤醒 叫醒 叫我起床
sleep: sleep, hibernate | 休眠 睡眠
attach: attach | 附上
un-attach: detach | 分离
withdraw: withdraw | 取款 提现 取出
un-follow: unfollow | 取关
un-publish: unpublish, retract, take offline | 下架 下线 撤下
un-complete: reopen, ~incomplete, ~unfinished | ~未完成
mark unread: ~unread | ~未读
mark spam: ~spam | ~垃圾邮件
complete: complete, finish, ~done, tick off, ~completed, ~finished, resolve | 完成
"""
